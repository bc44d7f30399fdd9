"""A program with its options chosen: constant folding, tables, and callers' values."""
