"""One module per table. Each has a docstring for its title, and measure(workspace)."""
