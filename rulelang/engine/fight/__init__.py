"""Fights: the odds of one round from each situation, and the sums over them."""
