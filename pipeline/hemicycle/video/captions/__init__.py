"""Text on screen: finding its lines, reading them, and following them through time."""
