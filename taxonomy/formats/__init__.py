"""A reader for each format of taxonomy file."""
