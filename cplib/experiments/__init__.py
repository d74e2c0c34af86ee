"""One module for each experiment: its settings, its trial and its claims."""
