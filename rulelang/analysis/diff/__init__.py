"""Two rulesets compared: the `changes` to their `outline`, and the `effects` on play."""
