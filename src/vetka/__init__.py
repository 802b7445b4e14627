"""Vetka: self-hosted threaded comments."""

__version__ = "0.1.0"
