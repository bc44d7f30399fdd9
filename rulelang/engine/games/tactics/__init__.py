"""Puts a policy into a few rules that a player can follow, and a formula to paste."""
