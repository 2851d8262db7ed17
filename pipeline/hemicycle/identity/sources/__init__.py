"""The sources of names: assignments, speaker lists and reference clips."""
