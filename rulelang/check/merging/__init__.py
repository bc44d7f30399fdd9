"""Lays a file's declarations over those of its base, as syntax."""
