"""What the pages share: each browser's state, background work and widgets."""
