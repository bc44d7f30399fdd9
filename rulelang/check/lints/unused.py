"""Finds values and declarations that nothing reads."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from rulelang.check import messages
from rulelang.check.lints.unit import Unit
from rulelang.diagnostics import Diagnostic
from rulelang.program.nodes import Op
from rulelang.program.traversal import expressions_in, walk
from rulelang.syntax import tree


def unread_values(unit: Unit) -> Iterator[Diagnostic]:
    """A value that is set and never read is an error, since it is most often a misspelling."""
    is_sound = unit.is_sound
    excused = set() if is_sound else _names_read(unit.program.declared.examples)
    for problem in unit.context.problems:  # what a line will read once it is mended
        texts = (edit.text for fix in problem.fixes for edit in fix.edits)
        excused.update(word for text in texts for word in re.findall(r"\w+", text))
    for info in unit.program.info.values():
        unread = {
            line.local: line.node.target
            for line in reversed(info.lines)
            if not line.local.is_read
            and line.local.role in ("input", "value")
            and unit.owns(line.node)
        }
        read: set[str] = set()
        if unread and not is_sound:
            # A line with another mistake may be the one that reads it.
            node = info.node
            defaults = [port.default for port in node.ports.values() if port.default]
            modifiers = [modifier.declaration for modifier in node.modifiers.values()]
            read = excused | _names_read([*node.steps, *node.untils, *modifiers, *defaults])
        for name in unread.values():
            if name.key not in read:
                yield messages.procedures.never_read(name, info.locals)


def unused_declarations(unit: Unit) -> Iterator[Diagnostic]:
    declared, used = unit.program.declared, unit.program.used
    for sort, nodes in (("value", declared.values), ("function", declared.functions)):
        for key, node in nodes.items():
            if (sort, key) not in used and unit.owns(node.name):
                yield messages.warnings.unused(node)


def unrolled_inputs(unit: Unit) -> Iterator[Diagnostic]:
    """Two inputs of dice may rightly be compared, but hardly if nothing else reads either."""
    tests = unit.context.dice_tests
    for procedure in unit.program.procedures.values() if tests else ():
        parts = list(walk(*expressions_in(procedure)))
        compared = [p for p in parts if isinstance(p, Op) and p.name in ("==", "!=")]
        compared = [test for test in compared if test.span in tests]
        reads = Counter(parts) - Counter(side for test in compared for side in test.args)
        idle = {port.var for port in procedure.with_role("input") if not reads[port.var]}
        for test in compared:
            if test.args[0].type.form == "dice" and idle.issuperset(test.args):
                yield messages.missing_roll.inputs_only_compared(tests[test.span])


def _names_read(roots: Iterable[tree.Node]) -> set[str]:
    parts = list(tree.walk(*roots))
    targets = {id(part.target) for part in parts if isinstance(part, tree.Assignment)}
    return {part.key for part in parts if isinstance(part, tree.Name) and id(part) not in targets}
