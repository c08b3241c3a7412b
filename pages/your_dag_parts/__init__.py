"""The parts of the Your DAG page."""
