"""Figures, graph formats and the report."""
