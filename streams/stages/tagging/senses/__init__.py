"""Telling a label's sense from its others, with word vectors."""
