"""Looks for what is broken in a ruleset, by playing it under many settings."""
