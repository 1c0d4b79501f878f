"""The filter stage: from a page's bytes to its main text."""
