"""The method of Marín-Reyes et al."""
