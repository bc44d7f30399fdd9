"""Fights in fractions."""
