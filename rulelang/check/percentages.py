"""Warns where a percentage meets a whole number, as it does in a rulebook but can't here."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulelang.check.checked import Const, Expr
from rulelang.check.mistakes import percentages as mistakes
from rulelang.check.types import WHOLE
from rulelang.syntax import tree

if TYPE_CHECKING:
    from rulelang.check.session import Session


def note_value(session: Session, name: tree.Name, value: tree.Node) -> None:
    """Remembers a name that is declared with a percentage, as in `input skill = 45%`."""
    if _is_percentage(value):
        session.percentages.add(name.span)


def is_held(session: Session, node: tree.Node) -> bool:
    """Whether what has just been checked is a percentage, or a name for one."""
    if isinstance(node, tree.Name | tree.FieldAccess) and session.percentages and session.uses:
        return session.uses[-1].declared.span in session.percentages
    return _is_percentage(node)


def is_amount(value: Expr) -> bool:
    """A plain number is left out, since `1 + 50%` is a fair way to write a factor."""
    return value.type == WHOLE and not isinstance(value, Const)


def check_sum(session: Session, node: tree.Binary, left: Expr) -> None:
    if node.operator in ("+", "-") and _is_percentage(node.right) and is_amount(left):
        session.warnings.append(mistakes.added_to_whole(node.span, node.left.span, node.right.span))


def _is_percentage(node: tree.Node) -> bool:
    if isinstance(node, tree.Cell) and node.parts:
        node = node.parts[0]
    return isinstance(node, tree.Literal) and node.type == "number" and node.span.text[-1] == "%"
