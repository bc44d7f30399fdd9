"""How source looks: the formatter and the highlighter."""
