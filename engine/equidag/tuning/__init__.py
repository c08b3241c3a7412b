"""How a graph depends on its threshold and on the sample."""
