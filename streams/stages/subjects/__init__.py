"""What a page is about: the ranking of its concepts."""
