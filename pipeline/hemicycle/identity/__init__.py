"""From speakers to people: linking, sources of names, decisions and erasure."""
