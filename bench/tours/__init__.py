"""Visits to every route, page and command, with the time of each step."""
