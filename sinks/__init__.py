"""What the topics become: the archive, RDF, annotated pages and the search index."""
