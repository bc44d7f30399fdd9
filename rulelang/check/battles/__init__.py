"""Combatants and battles, checked into ordinary kinds and procedures."""
