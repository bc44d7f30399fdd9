"""Best play: a run or a fight as a game, and its solvers."""
