"""The current view, and the questions that readers put to it."""
