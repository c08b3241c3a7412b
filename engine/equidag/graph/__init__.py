"""Graphs with edge marks, and what can be read from them without data."""
