"""Trying a grid of settings on recordings that have references, from features that are extracted once."""
