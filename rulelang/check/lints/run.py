"""Runs the lints, in order."""

from collections.abc import Callable, Iterable

from rulelang.check.lints import coverage, explosions, lengths, lost_effects, timing, unused
from rulelang.check.lints.unit import Unit
from rulelang.diagnostics import Diagnostic


def run_lints(unit: Unit) -> None:
    """Some still run once there is an error, such as one from an earlier lint."""
    _run(unit, unused.unread_values)
    if unit.is_sound:
        _run(unit, timing.untimed_defaults, lost_effects.lost_effects)
    _run(unit, explosions.bare_explosions, lengths.lengths_of_tests)
    if unit.is_sound:
        _run(unit, coverage.missing_keys, timing.fixed_untils)
        _run(unit, unused.unused_declarations, unused.unrolled_inputs)


def _run(unit: Unit, *lints: Callable[[Unit], Iterable[Diagnostic]]) -> None:
    for lint in lints:
        for problem in lint(unit):
            unit.context.report(problem)
