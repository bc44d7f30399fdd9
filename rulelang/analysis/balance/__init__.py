"""Odds and fights over many cases: a `sweep` puts `questions`, and `measures` sum them up."""
