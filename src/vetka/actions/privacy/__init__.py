"""Erasing personal data: on a person's request, and when retention runs out."""
