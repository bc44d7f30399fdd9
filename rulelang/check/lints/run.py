"""Runs the lints, in order."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from rulelang.check.lints.coverage import missing_keys
from rulelang.check.lints.explosions import bare_explosions
from rulelang.check.lints.lengths import lengths_of_tests
from rulelang.check.lints.lost_effects import lost_effects
from rulelang.check.lints.timing import fixed_untils, untimed_defaults
from rulelang.check.lints.unit import Unit
from rulelang.check.lints.unused import unread_values, unused_declarations
from rulelang.check.resolution.context import Context
from rulelang.diagnostics import Diagnostic
from rulelang.program.declarations import Program
from rulelang.syntax import tree


class _Phase(NamedTuple):
    lints: list[Callable[[Unit], Iterable[Diagnostic]]]
    #: Whether it still runs once there is an error, such as one from an earlier phase.
    despite_errors: bool = False


_PHASES = (
    _Phase([unread_values], despite_errors=True),
    _Phase([untimed_defaults, lost_effects]),
    _Phase([bare_explosions, lengths_of_tests], despite_errors=True),
    _Phase([missing_keys, unused_declarations, fixed_untils]),
)


def run_lints(
    program: Program, document: tree.Document, base: Program | None, context: Context
) -> None:
    for lints, despite_errors in _PHASES:
        is_sound, errors = not (document.problems or context.found), tuple(context.problems)
        unit = Unit(program, document, base, context.limits, context.count_part, is_sound, errors)
        for lint in lints if is_sound or despite_errors else ():
            for problem in lint(unit):
                context.report(problem)
