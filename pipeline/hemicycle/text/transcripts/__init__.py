"""Transcripts that users already have."""
