"""Judgments, what is learned from them and from pages, and evaluation."""
