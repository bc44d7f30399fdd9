"""The driver that rolls each draw, and records what each statement did."""
