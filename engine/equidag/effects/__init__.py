"""What to adjust for, and the effect once adjusted."""
