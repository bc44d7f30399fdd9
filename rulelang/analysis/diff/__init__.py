"""Two rulesets compared.

Whether they differ is decided by their checked programs' `terms`. The `changes` to their `outline`
say how, in the author's words. `effects` has what that does to play; where the defaults show
nothing, `slicing` and `witnesses` look for settings that do.
"""
