"""The checked program: what the checker makes, and the engine and the analyses read."""
