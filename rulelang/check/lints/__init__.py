"""Checks of the finished program as a whole. `run.py` lists them."""
