"""Rewrites the syntax tree of a function. Nothing here knows about arrays."""
