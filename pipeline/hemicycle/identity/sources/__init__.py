"""The sources of names: assignments, speaker lists, reference clips, captions, portraits and records."""
