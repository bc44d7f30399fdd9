"""Dice as values: building them, rolling them, and their exact weights."""
