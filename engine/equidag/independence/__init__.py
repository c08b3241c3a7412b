"""The rule for dropping an edge, and the measures of association that it is applied to."""
