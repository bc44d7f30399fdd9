"""Checks a procedure's statements, and places its modifiers among them."""
