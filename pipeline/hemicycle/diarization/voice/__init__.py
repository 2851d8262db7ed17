"""Speakers from the sound. docs/method-voice.md describes the method."""
