"""Results as text, Markdown, HTML, CSV, JSON and plots."""
