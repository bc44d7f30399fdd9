"""Fights: a `Model` of one, and the solvers that make a `Fight` from it."""
