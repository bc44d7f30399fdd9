"""Names and what they refer to. Nothing here knows how an expression is checked."""
