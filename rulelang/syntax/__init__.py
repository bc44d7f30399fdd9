"""Text to a frozen tree with spans."""
