"""`defender chooses blocks usually ...`, which sets a value as an assignment does."""

from rulelang.check import messages
from rulelang.check.expressions import collections
from rulelang.check.statements.procedure import ProcedureChecker
from rulelang.program import types
from rulelang.program.info import Result
from rulelang.program.nodes import Const, Decide, Expr, RandomOp, Var
from rulelang.program.traversal import walk
from rulelang.program.types import FLAG, Type
from rulelang.syntax import tree

#: Keeping so many names that a decision can read adds one to its procedure's size.
_NAMES_A_PART = 8


def decision(
    checker: ProcedureChecker, target: tree.Name, node: tree.Decision, held: Type | None
) -> Decide:
    """`held` is the type that the target already has."""
    if checker.modifier:
        checker.fail(messages.decisions.in_modifier(node))
    options: Expr
    if node.options:
        options, usual = _options(checker, target, node.options, node.usually, held)
    else:
        options, usual = (
            Const(types.list_of(FLAG), (False, True)),
            checker.check(node.usually, held),
        )
        if usual.type != FLAG or held not in (None, FLAG):
            checker.fail(messages.decisions.options_needed(target, held or usual.type))
    for part in walk(options, usual):
        if isinstance(part, RandomOp):
            checker.fail(messages.decisions.rolls(part.span, node))
    chooser = node.chooser.key
    return Decide(usual.type, (options, usual), node.span, chooser, not node.options)


def _options(
    checker: ProcedureChecker,
    target: tree.Name,
    listed: tree.Expression,
    usually: tree.Expression,
    held: Type | None,
) -> tuple[Expr, Expr]:
    if not held and isinstance(listed, tree.Collection) and listed.items[1:]:
        names = [each.key for each in listed.items if isinstance(each, tree.Name)]
        if len(names) == len(listed.items) and not any(map(checker.is_known, names)):
            checker.context.lose(names)
            checker.fail(messages.decisions.options_unknown(target, listed))
    hint = held
    if not held and checker.is_unclear(listed):
        hint = checker.shared_owner([listed])
        hint = hint or (None if checker.is_unclear(usually) else checker.peek(usually))
    options = collections.items_of(checker, listed, hint and types.list_of(hint))
    if not options.type.inner.is_settled and not held:
        checker.fail(messages.lists.always_empty(listed.span))
    usual = checker.check(usually, held or options.type.inner)
    found = held or types.common(options.type.inner, usual.type) or options.type.inner
    what = f"`{target.spelling}`"
    return (
        checker.convert(options, types.list_of(found), listed.span, f"The options for {what}"),
        checker.convert(usual, found, usually.span, what),
    )


def scope(checker: ProcedureChecker) -> tuple[Var, ...]:
    """Every value that a formula can read here."""
    found: list[Var] = []
    for local in filter(checker.is_set, checker.locals.values()):
        held = local.holds
        found += held.fields.values() if isinstance(held, Result) else filter(None, [held])
    checker.size += (len(checker.locals) + len(found)) // _NAMES_A_PART
    return tuple(found)
