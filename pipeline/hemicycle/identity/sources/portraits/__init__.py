"""Naming speakers from photographs of their faces."""
