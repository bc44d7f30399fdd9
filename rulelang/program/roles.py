"""Whose each input and track is, and which field of a combatant fills it."""

from rulelang.program import merged
from rulelang.syntax import tree


def role_of(port: tree.Slot) -> str:
    """The attacker or the defender. It is "" for an output, and for an unmarked input."""
    return port.combatant or ("defender" if port.role == "track" else "")


def field_of(port: tree.Slot) -> tree.Name:
    """Its name without its role's prefix."""
    name, prefix = port.name, f"{role_of(port)}_"
    if prefix == "_" or not name.key.startswith(prefix) or name.key == prefix:
        return name
    return tree.Name(name.span, name.key[len(prefix) :], name.spelling[len(prefix) :])


def ports_by_field(procedure: merged.Procedure) -> dict[str, list[tree.Slot]]:
    """The one or two ports that each field fills, a track first."""
    found: dict[str, list[tree.Slot]] = {}
    for port in filter(role_of, procedure.ports.values()):
        found.setdefault(field_of(port).key, []).append(port)
    return {key: sorted(each, key=lambda port: port.role != "track") for key, each in found.items()}


def shared_default(procedure: merged.Procedure, ports: list[tree.Slot]) -> tree.Expression | None:
    """The default of a field's ports, if it means the same from each one's point of view."""

    def seen_by(role: str, part: object) -> object:
        if isinstance(part, tree.Name):
            port = procedure.ports.get(part.key)
            return (role_of(port) == role, field_of(port).key) if port and role_of(port) else part
        if isinstance(part, tree.Node):
            names: tuple[str, ...] = part.__match_args__[1:]
            return type(part), [seen_by(role, getattr(part, name)) for name in names]
        return [seen_by(role, each) for each in part] if isinstance(part, tuple) else part

    first, *others = (seen_by(role_of(port), port.default) for port in ports)
    return ports[0].default if all(other == first for other in others) else None
