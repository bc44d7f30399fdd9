"""A checked program to compiled code, and the drivers that run it: roll, explain, odds, fight."""
