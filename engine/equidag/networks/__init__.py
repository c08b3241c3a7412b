"""Gene networks: expression tables, and what is read from a graph of thousands of nodes."""
