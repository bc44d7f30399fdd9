"""Questions that take many runs: examples, sweeps and diffs."""
