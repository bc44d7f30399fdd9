"""The intermediate representation: its statements, lowering to it, and what can be asked of it."""
