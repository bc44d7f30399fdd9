"""Types expressions. Each rule builds on `checker.py`, and `dispatch.py` picks the rule."""
