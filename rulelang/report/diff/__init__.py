"""A diff as a document, and as JSON data."""
