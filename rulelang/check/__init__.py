"""Syntax trees to one checked program: bases merged, names resolved, types known."""
