"""A ruleset in plain words, as a document."""
