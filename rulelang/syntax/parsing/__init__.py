"""Drives the parser over a file's lines, and over the cells of its tables."""
