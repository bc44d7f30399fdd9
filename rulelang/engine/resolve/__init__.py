"""The driver that rolls each draw."""
