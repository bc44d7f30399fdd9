"""The rolls and decisions that a name fixes: in an example, or as a caller asks."""

from rulelang.check import messages
from rulelang.program.decisions import CHOSEN, decisions_named, decisions_of
from rulelang.program.nodes import Invoke, Op, Procedure, Roll, Site


def fixed_paths(procedure: Procedure, name: str) -> tuple[Op, list[tuple[Site, ...]]]:
    """The roll or decision that a fixed value stands for, and the calls to each place with it."""
    if not name.startswith(CHOSEN):
        draws = _draws(procedure, name)
        return draws[-1], [tuple(op.site for op in draws)]
    name = name.removeprefix(CHOSEN)
    if not (found := decisions_named(procedure, name)):
        raise messages.decisions.unknown_decision(name, decision_names(procedure))
    first = found[0].op
    for other in (each.op.type for each in found if each.op.type != first.type):
        raise messages.decisions.unlike_decisions(name, first.type, other)
    return first, [each.path for each in found]


def _draws(procedure: Procedure, name: str) -> list[Roll | Invoke]:
    """The calls that a `rolled` name leads through, and last the roll that it fixes."""
    found: list[Roll | Invoke] = []
    inside: Procedure | None = procedure
    path = name.split(".")
    # In a battle, a roll with no combatant's name is everyone's.
    is_everyones = "" in procedure.fixable and path[0] not in procedure.fixable
    for key in ("", *path) if is_everyones else path:
        draw = inside and inside.fixable.get(key)
        if not draw:
            several = inside.unfixable.get(key, 0) if inside else 0
            raise messages.examples.unfixable(name, several, roll_names(procedure))
        found.append(draw)
        inside = draw.procedure if isinstance(draw, Invoke) else None
    if inside:
        raise messages.examples.unfixable(name, 0, roll_names(procedure))
    return found


def decision_names(procedure: Procedure) -> list[str]:
    names = [each.name for each in decisions_of(procedure)]
    return list(dict.fromkeys([*(name.rpartition(".")[2] for name in names), *names]))


def roll_names(procedure: Procedure, most: int = 40) -> list[str]:
    names: list[str] = []
    for key, draw in procedure.fixable.items():
        if len(names) < most:
            called = draw.procedure if isinstance(draw, Invoke) else None
            inner = roll_names(called, most) if called else [""]
            names += [f"{key}.{name}".strip(".") for name in inner]
    return names
