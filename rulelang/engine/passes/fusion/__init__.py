"""List fusion: rolled lists are read as they are made, so that the odds never hold them."""
