"""The log of what users and sources of names have decided, and how it is replayed on what the method found."""
