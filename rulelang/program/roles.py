"""Whose each input and track is, and which field of a combatant fills it."""

from rulelang.syntax import tree

ROLES = ("attacker", "defender")


def role_of(port: tree.Slot) -> str:
    """One of `ROLES`, or "" for an output or for a circumstance that is the same for everyone."""
    return port.combatant or ("defender" if port.role == "track" else "")


def field_of(port: tree.Slot) -> tree.Name:
    """Its name without its role's prefix."""
    name, prefix = port.name, f"{role_of(port)}_"
    if prefix == "_" or not name.key.startswith(prefix) or name.key == prefix:
        return name
    return tree.Name(name.span, name.key[len(prefix) :], name.spelling[len(prefix) :])
