"""Odds and fights as a `view` to read, JSON `results`, `charts`, and the workbench's `cards`."""
