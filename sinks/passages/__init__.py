"""A page as passages, for search engines and agents."""
