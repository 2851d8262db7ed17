"""Shots, faces, tracks, lips and appearance."""
