"""Finds `length` where `count` is meant: of a list of tests whose answers nothing looks at."""

from rulelang.check import messages
from rulelang.check.resolution.context import Context
from rulelang.program.nodes import Apply, Const, Expr, Op, Var
from rulelang.program.types import FLAG
from rulelang.syntax import tree


def check_length(context: Context, node: tree.Call, items: Expr) -> None:
    if isinstance(items, Var) and items.type.inner == FLAG:
        context.used.add(("built-in", "length"))  # a lint sees what else reads it
    elif has_tests(context, items):
        context.report(messages.lists.length_of_tests(node))


def has_tests(context: Context, flags: Expr) -> bool:
    if not (isinstance(flags, Op) and flags.type.is_sequence and flags.type.inner == FLAG):
        return False
    context.count_part(flags.span)
    if isinstance(flags, Apply):
        return has_tests(context, flags.formula.body)
    match flags.name, flags.args:
        case "build", (*clauses, Op() as test):
            # A test that also picks the items is yes for them all.
            picks = (clause.span.text for clause in clauses if isinstance(clause, Op))
            return test.span.text not in picks
        case "list", items:
            return not all(isinstance(item, Const) for item in items)
        case (("same" | "join" | "if"), parts):
            return any(has_tests(context, part) for part in parts)
    return False
