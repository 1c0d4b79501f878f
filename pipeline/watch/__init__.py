"""A standing watch: the project file, its sources and alerts, and the rounds of `webgloss run`."""
