"""The tabs under the graph on the Explore page."""
