"""Reads. Each takes one snapshot, and a staff read checks permission."""
