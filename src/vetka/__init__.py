"""Vetka: self-hosted threaded comments."""
