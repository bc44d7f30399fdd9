"""Statements and blocks, and which values are set on every path through them."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import assert_never

from rulelang.check.expressions import collections
from rulelang.check.resolution.context import Abandoned
from rulelang.check.statements.assignments import adjust, assign
from rulelang.check.statements.procedure import UNREACHABLE, ProcedureChecker
from rulelang.program import nodes
from rulelang.program.info import Place
from rulelang.program.nodes import Const, Expr, Op, Statement, Var
from rulelang.program.traversal import unwrapped
from rulelang.program.types import FLAG, WHOLE
from rulelang.syntax import tree


def modifiers(checker: ProcedureChecker, place: Place) -> list[Statement]:
    found: list[Statement] = []
    for together in checker.placement.at.get(place, ()):
        with suppress(Abandoned):
            found += adjust(checker, together)
    return found


def block(checker: ProcedureChecker, written: Sequence[tree.Statement]) -> list[Statement]:
    body: list[Statement] = []
    checker.context.depth += 1
    try:
        for node in written:
            with suppress(Abandoned):
                body += _statement(checker, node)
    finally:
        checker.context.depth -= 1
    return body


def _statement(checker: ProcedureChecker, node: tree.Statement) -> Iterable[Statement]:
    match node:
        case tree.Assignment():
            return assign(checker, node, lambda: modifiers(checker, node.span))
        case tree.If():
            return [_branch(checker, node)]
        case tree.Loop():
            return [_loop(checker, node)]
        case tree.Require():
            when = checker.guarded(node.when)
            condition = checker.count(checker.condition(node.condition), node.span)
            refuse = nodes.Check(nodes.Refuse(FLAG, (), node.span, node.message))
            tested = nodes.Branch(condition, (), (refuse,))
            return [nodes.Branch(when, (tested,)) if when else tested]
        case tree.Stop():
            return [_stop(checker, node)]
        case _:
            assert_never(node)


def _stop(checker: ProcedureChecker, node: tree.Stop) -> Statement:
    when = checker.guarded(node.when)
    checker.end(node.span)
    note = nodes.Note("stop", node.span, "", node.description, reads=(when,) if when else ())
    if when:
        return nodes.Branch(when, (nodes.Stop(note),))
    checker.assigned = UNREACHABLE
    return nodes.Stop(note)


def _branch(checker: ProcedureChecker, node: tree.If) -> Statement:
    condition: Expr = Const(FLAG, True)
    with suppress(Abandoned):
        condition = checker.count(checker.condition(node.condition), node.condition.span)
    before = checker.assigned
    then = block(checker, node.then)
    after_then, checker.assigned = checker.assigned, before
    otherwise = block(checker, node.otherwise)
    checker.assigned &= after_then
    note = nodes.Note("if", node.condition.span, reads=(condition,))
    return nodes.Branch(condition, tuple(then), tuple(otherwise), note)


def _loop(checker: ProcedureChecker, node: tree.Loop) -> Statement:
    name, item = node.name, None
    over: Expr = Const(WHOLE, 1)
    with suppress(Abandoned):
        if name:
            over = collections.items_of(checker, node.over)
            item = Var(checker.item_type(over, node.over.span), name.spelling)
        else:
            over = checker.expect(node.over, WHOLE)
    checker.count(over, node.over.span)
    hidden = checker.locals.get(name.key) if name else None
    if name:
        checker.mark_set(checker.declare(name, "item", item))
    before = checker.assigned
    checker.loops += 1
    checker.context.limit("nesting", checker.loops, node.over.span)
    body = block(checker, node.body)
    checker.loops -= 1
    if not _runs_at_least_once(over):
        checker.assigned = before
    if name:
        del checker.locals[name.key]
        checker.locals.update({name.key: hidden} if hidden else {})
        checker.loop_items[name.key] = name
    note = nodes.Note("pass", node.over.span, name.spelling if name else "", subject=item)
    return nodes.Loop(item, over, tuple(body), node.over.span, note)


def _runs_at_least_once(over: Expr) -> bool:
    match over:
        case Const(value=int(times)):
            return times > 0
        case Op(name="range"):
            low, high = map(unwrapped, over.args)
            return isinstance(low, Const) and isinstance(high, Const) and low.value <= high.value
        case Op(name="list"):
            return bool(over.args)
        case Op(name="members"):
            return bool(over.type.inner.members)
    return False
