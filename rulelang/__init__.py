"""A language for tabletop armor and damage rules."""

from rulelang.diagnostics import Diagnostic, Fix, LimitError, RefusedError, RuleError
from rulelang.engine.fight import Fight
from rulelang.engine.odds import Distribution, Odds
from rulelang.engine.pipeline import Explanation, Pipeline, Step
from rulelang.engine.ruleset import Ruleset
from rulelang.engine.trace import Event, Trace
from rulelang.limits import Limits, Meter
from rulelang.loader import bundled, load, loads

__all__ = [
    "Diagnostic",
    "Distribution",
    "Event",
    "Explanation",
    "Fight",
    "Fix",
    "LimitError",
    "Limits",
    "Meter",
    "Odds",
    "Pipeline",
    "RefusedError",
    "RuleError",
    "Ruleset",
    "Step",
    "Trace",
    "bundled",
    "load",
    "loads",
]
