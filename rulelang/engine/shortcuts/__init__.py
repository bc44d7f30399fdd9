"""Rewrites that leave a routine's odds as they are, and make them much cheaper to work out."""
