"""One function for each mistake, so that wording stays out of the checker's logic."""
