"""Revising speakers by faces and lips. docs/method-picture.md describes the method."""
