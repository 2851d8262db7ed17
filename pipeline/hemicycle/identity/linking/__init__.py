"""Joining the speakers of different sessions into people."""
