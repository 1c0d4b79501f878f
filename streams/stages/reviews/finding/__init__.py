"""Which elements of a page are reviews."""
