"""Record types, topic names, limits and the RDF vocabulary."""
