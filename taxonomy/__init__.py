"""Loading vocabularies; labels and ancestors."""
