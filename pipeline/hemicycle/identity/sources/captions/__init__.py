"""Naming speakers from the text on screen."""
