"""Finds `length` where `count` is meant: of a list of tests whose answers nothing looks at."""

from collections import Counter

from rulelang.check.mistakes.lengths import length_of_tests
from rulelang.check.session import Session
from rulelang.program.declarations import Program
from rulelang.program.nodes import Apply, Const, Expr, Length, Op, Set, Var
from rulelang.program.traversal import expressions_of, statements_in, walk
from rulelang.program.types import FLAG
from rulelang.syntax import tree


def check_length(session: Session, node: tree.Call, items: Expr) -> None:
    if isinstance(items, Var) and items.type.inner == FLAG:
        session.afterwards[_report_named_tests] = None
    elif _has_tests(session, items):
        session.report(length_of_tests(node))


def _has_tests(session: Session, flags: Expr) -> bool:
    if not (isinstance(flags, Op) and flags.type.is_sequence and flags.type.inner == FLAG):
        return False
    session.count_part(flags.span)
    if isinstance(flags, Apply):
        return _has_tests(session, flags.formula.body)
    match flags.name, flags.args:
        case "build", (*clauses, Op() as test):
            # A test that also picks the items is yes for them all.
            picks = (clause.span.text for clause in clauses if isinstance(clause, Op))
            return test.span.text not in picks
        case "list", items:
            return not all(isinstance(item, Const) for item in items)
        case (("same" | "join" | "if"), parts):
            return any(_has_tests(session, part) for part in parts)
    return False


def _report_named_tests(program: Program, session: Session) -> None:
    """A list with a name may rightly be measured as well as counted, but not only measured."""
    bodies = (statements_in(procedure.body) for procedure in program.procedures.values())
    statements = [statement for body in bodies for statement in body]
    sets = [statement for statement in statements if isinstance(statement, Set)]
    roots = [expr for statement in statements for expr in expressions_of(statement)]
    for example in program.examples:
        for expected in example.expectations:
            roots += expected.condition, *(probe.subject for probe in expected.probes)
    parts = list(walk(*roots))
    lengths = [part for part in parts if isinstance(part, Length)]
    reads = Counter(parts)
    reads.subtract(length.args[0] for length in lengths)
    reads.subtract(each.var for each in sets for part in walk(each.value) if part is each.var)
    reads.update(port.var for each in program.procedures.values() for port in each.ports.values())
    ignored = {
        each.var for each in sets if reads[each.var] <= 0 and _has_tests(session, each.value)
    }
    for length in lengths:
        if length.args[0] in ignored:
            session.report(length_of_tests(length.call))
