"""Finds names with signs in a cell, where `Chain +1` parsed as a sum and `Mail, Elven` as two."""

from collections.abc import Iterator, Sequence
from typing import Any

from attrs import evolve

from rulelang.check.expressions.checker import Checker
from rulelang.names import is_plain_name
from rulelang.program.types import Type
from rulelang.syntax import tree
from rulelang.syntax.fixes import across
from rulelang.syntax.literals import named
from rulelang.syntax.tokens import RESERVED

#: `Crossbow, Heavy, +1` has three.
_MOST_PARTS = 5


def with_signed_names(checker: Checker, cell: tree.Cell, wanted: Type | None) -> tree.Cell:
    """Text that works as a formula or a list stays one. With no type wanted, any name will do."""
    if (wanted and not wanted.leaf.is_named) or _is_list(checker, cell.parts, wanted):
        return cell
    parts = tuple(_joined(checker, cell.parts, wanted))
    return cell if parts == cell.parts else evolve(cell, parts=parts)


def with_reserved_names(cell: tree.Cell, wanted: Type) -> tree.Cell:
    """`Yes` and `Else` are names where the kind or choice that is wanted has them."""

    def reread(part: Any) -> Any:
        if isinstance(part, tree.Binding):
            return evolve(part, value=reread(part.value))
        if isinstance(part, tree.Collection):
            return evolve(part, items=tuple(map(reread, part.items)))
        return named(part.span) if part.span.text.lower() in words else part

    words = [word for word in RESERVED if word in wanted.leaf.positions]
    return evolve(cell, parts=tuple(map(reread, cell.parts))) if words else cell


def _joined(checker: Checker, parts: Sequence[Any], wanted: Type | None) -> Iterator[Any]:
    start = 0
    while start < len(parts):
        part, *rest = parts[start : start + _MOST_PARTS]
        value = part.value if isinstance(part, tree.Binding) else part
        if isinstance(value, tree.Collection):
            value = evolve(value, items=tuple(_joined(checker, value.items, wanted)))
        for more in range(len(rest), -1, -1):
            if name := _as_name(checker, [value, *rest[:more]], wanted):
                value, start = name, start + more
                break
        yield evolve(part, value=value) if isinstance(part, tree.Binding) else value
        start += 1


def _as_name(checker: Checker, parts: Sequence[tree.Node], wanted: Type | None) -> tree.Name | None:
    first = parts[0]
    if len(parts) == 1 and isinstance(first, tree.Name | tree.Literal):
        return None
    name = named(across(first.span, parts[-1].span))
    owners = checker.vocabulary.owners.get(name.key, ())
    members = [o.members[o.positions[name.key]] for o in owners if not wanted or o == wanted.leaf]
    if not members or not all(part.span.text for part in parts):
        return None
    if len(parts) > 1:
        return None if _is_list(checker, parts, wanted) else name
    has_signs = not all(is_plain_name(member.spelling) for member in members)
    return name if has_signs or not _is_formula(checker, first) else None


def _is_list(checker: Checker, parts: Sequence[tree.Node], wanted: Type | None) -> bool:
    """Whether each part is a value by itself, where there may be several."""
    if len(parts) < 2 or (wanted and not wanted.is_sequence):
        return False
    are_known = all(isinstance(part, tree.Name) and checker.is_known(part.key) for part in parts)
    return are_known or all(_is_formula(checker, part) for part in parts)


def _is_formula(checker: Checker, part: tree.Node) -> bool:
    """`bonus + 1` and `max(a, b)` are, though something is called `bonus_plus_1` or `max_a_b`."""
    is_call = isinstance(part, tree.Call)
    is_known = checker.is_known if is_call else checker.has_value
    return not any(
        isinstance(node, tree.Unreadable)
        or (isinstance(node, tree.Name) and not is_known(node.key))
        for node in tree.walk(*tree.children(part)[1:] if is_call else [part])
    )
