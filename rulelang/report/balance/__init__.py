"""Odds and fights as `sheets` of figures, as JSON `results`, and as `charts`."""
