"""Sinks in other people's systems, which `sync` keeps equal to the current view."""
