"""The verdict on a submission: bans, the built-in filter, a host's own, and Akismet."""
