"""What every driver shares: each operation's meaning, and the way from statements to Python."""
