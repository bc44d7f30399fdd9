"""The drivers that follow one path: resolve and explain."""
