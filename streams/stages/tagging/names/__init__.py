"""What a page says about the names on it."""
