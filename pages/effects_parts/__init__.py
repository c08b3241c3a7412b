"""The sections of the Effects page."""
