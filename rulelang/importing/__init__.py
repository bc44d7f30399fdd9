"""Turns a table from a spreadsheet or a page into rules."""
