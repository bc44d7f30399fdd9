"""An audit, as a document and as data."""
