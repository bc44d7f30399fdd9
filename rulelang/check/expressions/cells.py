"""A cell of a table, or a value that a caller typed, read as the type that is wanted."""

import re
from collections.abc import Iterable
from operator import is_

from attrs import evolve

from rulelang.check import messages
from rulelang.check.expressions import notation
from rulelang.check.expressions.checker import Checker
from rulelang.check.expressions.collections import joined, make_list
from rulelang.check.expressions.signed_names import with_reserved_names, with_signed_names
from rulelang.program import types
from rulelang.program.nodes import Expr
from rulelang.program.types import TEXT, Type
from rulelang.syntax import tree
from rulelang.syntax.literals import named
from rulelang.syntax.parsing.cells import read_with_labels


def written_value(
    checker: Checker,
    written: tree.Cell | tree.Expression,
    wanted: Type,
    what: str,
    is_typed: bool = False,
) -> Expr:
    """A field's cell or formula, or what `is_typed` by a host or on the command line."""
    if not isinstance(written, tree.Cell):
        return checker.expect(written, wanted, what)
    cell = with_reserved_names(with_labels(checker, written, wanted), wanted)
    refuse_notation(checker, cell, wanted, is_typed)
    return cell_value(checker, cell, wanted, what)


def refuse_notation(
    checker: Checker, cell: tree.Cell, wanted: Type | None, is_typed: bool = False
) -> None:
    owners = checker.vocabulary.owners
    checker.context.each(checker.fail, notation.problems_in(cell, wanted, owners, is_typed))


def with_labels(checker: Checker, cell: tree.Cell, wanted: Type | None) -> tree.Cell:
    """Finds the names in `[Chain Mail, Hide]`, `Left Arm to Right Leg` and `Chain +1`."""
    return with_signed_names(checker, _with_spaced_names(checker, cell, wanted), wanted)


def _with_spaced_names(checker: Checker, cell: tree.Cell, wanted: Type | None) -> tree.Cell:
    if wanted and not wanted.keys and (not wanted.is_sequence or wanted.leaf == TEXT):
        return cell
    has_names = wanted is not None and wanted.leaf.is_named

    def reread(part: tree.Expression | tree.Binding) -> tree.Expression | tree.Binding:
        if isinstance(part, tree.Name):
            return member_run(checker, part) or part
        is_parsed = isinstance(part, tree.Collection | tree.Binding)
        may_have_labels = part.span.text.startswith("[") or (wanted and wanted.keys)
        if may_have_labels and (isinstance(part, tree.Unreadable) or (is_parsed and has_names)):
            depth = wanted.depth if wanted else 1
            part = read_with_labels(part.span, checker.context.limits, depth)
        if isinstance(part, tree.Collection) and has_names:
            items = tuple(member_run(checker, item) or item for item in part.items)
            return evolve(part, items=items)
        return part

    parts = tuple(map(reread, cell.parts))
    return cell if all(map(is_, parts, cell.parts)) else tree.Cell(cell.span, parts)


def member_run(checker: Checker, part: tree.Node) -> tree.Binary | None:
    """`Left Arm to Right Leg`, unless that is all one name."""
    if not isinstance(part, tree.Name) or "_to_" not in part.key or checker.is_known(part.key):
        return None
    span, owners = part.span, checker.vocabulary.owners
    for word in re.finditer(r"(?<=\S)\s+to\s+", span.text[:200], re.IGNORECASE):
        ends = span.part(0, word.start()), span.part(word.end(), len(span.text))
        low, high = map(named, ends)
        keys = [end.key for end in (low, high) if end.key in owners or end.key.isalpha()]
        if len(keys) == 2 and any(key in owners for key in keys):
            return tree.Binary(span, low, "to", high)
    return None


def has_run(checker: Checker, parts: Iterable[tree.Node]) -> bool:
    formulas = (_formula(checker, part) for part in parts)
    return any(isinstance(each, tree.Binary) and each.operator == "to" for each in formulas)


def cell_value(checker: Checker, cell: tree.Cell, wanted: Type, what: str) -> Expr:
    """A cell read as the type that its column has: lists need no brackets, nor text its quotes."""
    if wanted == TEXT and (cell.span.text[:1] == "[" or not _is_text_formula(checker, cell)):
        return checker.check(tree.Literal(cell.span, "text", cell.text))
    if len(cell.parts) != 1 and not wanted.is_sequence:
        checker.fail(messages.lists.one_value_needed(cell, wanted, what))
    is_flat = wanted.form == "list" and wanted.inner.form in ("whole", "number", "choice", "kind")
    match cell.parts:
        case [tree.Collection(items=inside)] if is_flat and has_run(checker, inside):
            cell = tree.Cell(cell.span, inside)
    is_one = len(cell.parts) == 1 and not (isinstance(cell.parts[0], tree.Binding) and wanted.keys)
    if is_one and (wanted != types.list_of(TEXT) or _is_text_formula(checker, cell)):
        value = cell_part(checker, cell.parts[0], wanted)
        if wanted.form == "list" and not types.fits(value.type, wanted):
            item = checker.convert(value, wanted.inner, cell.span, what)
            value = make_list(checker, [item], cell.span)
        return checker.convert(value, wanted, cell.span, what)
    if wanted.form == "per":
        return checker.expect(tree.Collection(cell.span, cell.parts), wanted, what)
    has_runs = is_flat and has_run(checker, cell.parts)
    each = wanted if has_runs else wanted.inner
    items = checker.context.each(
        lambda part: cell_value(checker, tree.Cell(part.span, (part,)), each, what), cell.parts
    )
    made = joined(items, cell.span) if has_runs else make_list(checker, items, cell.span)
    return checker.convert(made, wanted, cell.span, what)


def cell_part(checker: Checker, part: tree.Node, hint: Type | None) -> Expr:
    """One value of a cell. Rulebooks write things there that only look like formulas."""
    formula = _formula(checker, part)
    if isinstance(formula, tree.Binary):
        leaves = [node for node in tree.walk(formula) if not isinstance(node, tree.Binary)]
        names = [leaf for leaf in leaves if isinstance(leaf, tree.Name)]
        keys = [name.key for name in names]
        wanted, owners = hint.leaf if hint else None, checker.vocabulary.owners
        if len(names) == len(leaves) and not any(map(checker.has_value, keys)):
            if wanted and formula.operator != "to" and set(keys) <= wanted.positions.keys():
                checker.fail(messages.lists.list_without_commas(formula, names, wanted))
            if not any(key in owners for key in keys):
                checker.fail_unknown(named(part.span), wanted)
        if formula.operator == "to":
            return checker.check(formula, hint)
    return checker.check(part, hint)


def _formula(checker: Checker, part: tree.Node) -> tree.Node:
    """`a-b` is a name if there is one, and otherwise a subtraction."""
    if isinstance(part, tree.Name) and part.formula and not checker.is_known(part.key):
        return part.formula
    return part


def _is_text_formula(checker: Checker, cell: tree.Cell) -> bool:
    match cell.parts:
        case (tree.Name(key=key, formula=None),):
            return checker.has_value(key) and checker.holds_text(cell.parts[0])
        case (tree.Name(formula=tree.Conditional()) | tree.Conditional() | tree.Collection(),):
            return True
        case (tree.Call(name=name),):
            return name.key in checker.declared.functions
        case (tree.FieldAccess(owner=tree.Name(key=key)),):
            return checker.is_known(key)
    return False
