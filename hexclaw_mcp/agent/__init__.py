"""Hand a wake-up to an agent: a command, or the model in a tool loop."""
