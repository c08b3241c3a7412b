"""From an analysis to a manuscript: the report, its files, and the script that reproduces it."""
