"""Solves a fight that only wears its tracks down, in one pass and with no chain."""
