"""Finds a named list of tests that is only measured with `length`."""

from collections import Counter
from collections.abc import Iterator

from rulelang.check import messages
from rulelang.check.expressions.lengths import has_tests
from rulelang.check.lints.unit import Unit
from rulelang.diagnostics import Diagnostic
from rulelang.program.nodes import Length, Set
from rulelang.program.traversal import expressions_of, statements_in, walk


def lengths_of_tests(unit: Unit) -> Iterator[Diagnostic]:
    """A list with a name may rightly be measured as well as counted, but not only measured."""
    program = unit.program
    if ("built-in", "length") not in program.used:
        return
    bodies = (statements_in(procedure.body) for procedure in program.procedures.values())
    statements = [statement for body in bodies for statement in body]
    sets = [statement for statement in statements if isinstance(statement, Set)]
    roots = [expr for statement in statements for expr in expressions_of(statement)]
    roots += (expr for example in program.examples for expr in example.expected)
    parts = list(walk(*roots))
    lengths = [part for part in parts if isinstance(part, Length)]
    reads = Counter(parts)
    reads.subtract(length.args[0] for length in lengths)
    reads.subtract(each.var for each in sets for part in walk(each.value) if part is each.var)
    reads.update(port.var for each in program.procedures.values() for port in each.ports.values())
    unread = (each for each in sets if reads[each.var] <= 0)
    ignored = {each.var for each in unread if has_tests(unit.context, each.value)}
    for length in lengths:
        if length.args[0] in ignored:
            yield messages.lists.length_of_tests(length.call)
