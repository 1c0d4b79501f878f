"""Annotations as RDF: their statements, the store and SPARQL."""
