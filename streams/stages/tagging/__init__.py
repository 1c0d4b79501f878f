"""The spot and annotate stages: from text to linked mentions."""
