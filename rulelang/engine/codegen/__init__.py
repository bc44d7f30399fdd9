"""Writes and compiles Python for expressions, and for the statements that all drivers share."""
