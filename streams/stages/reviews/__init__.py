"""Finding and reading the reviews on a page."""
