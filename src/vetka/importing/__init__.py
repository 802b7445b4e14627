"""Imports from other comment systems.

A profile says where a format keeps each field. A reader streams the file's rows, `mapping` turns them into
records, `staging` holds and orders those in a temporary file, and only then `loader` writes to the site.
"""
