"""Prose and tables as `blocks`, with a writer for each of text, Markdown, HTML and CSV."""
