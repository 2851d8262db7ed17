"""The default method, which clusters voices and revises the result by faces."""
