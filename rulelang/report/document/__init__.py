"""Prose and tables as `blocks`, with a writer for each of text, Markdown and HTML."""
