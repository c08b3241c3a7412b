"""From tests of independence to a graph."""
