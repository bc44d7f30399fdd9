"""The driver that follows every path at once, for exact odds."""
