"""Finding a taxonomy's labels in text."""
