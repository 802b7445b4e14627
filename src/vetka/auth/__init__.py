"""Credentials in, one `Actor` out."""
