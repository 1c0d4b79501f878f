"""Analyses that look across pages."""
