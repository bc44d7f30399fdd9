"""Rewrites that leave a routine's odds as they are, and make them cheaper to work out."""
