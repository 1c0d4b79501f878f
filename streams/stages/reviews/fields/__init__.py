"""A review's author, date, text and item."""
