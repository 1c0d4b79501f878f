"""Terms: their forms in each language, and their signals."""
