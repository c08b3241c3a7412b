"""The DAG that the user draws: editing it, and checking it against the data."""
