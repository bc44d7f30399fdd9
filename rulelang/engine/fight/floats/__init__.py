"""Fights in floating point, within a proven bound."""
