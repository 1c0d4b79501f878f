"""webgloss: a streaming crawler-annotator."""
