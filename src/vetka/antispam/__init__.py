"""Spam filters: the protocol that hosts can implement, the built-in filter, and Akismet."""
