"""How a model is made and stored, and the history of models."""
