"""The image operations that the two published methods are built from."""
