"""From bytes to a tree, with its visible text, language, source map and fingerprint."""
