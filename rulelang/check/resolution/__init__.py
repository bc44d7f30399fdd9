"""The symbol table, and what one check shares. Nothing here knows how an expression is checked."""
