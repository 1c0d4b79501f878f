"""The stages: pure functions that know no runner."""
