"""Says why an expectation failed: what was found, and the inputs and rolls that gave it."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import islice
from typing import Any

from rulelang.diagnostics import Diagnostic
from rulelang.engine.api.call import Call
from rulelang.engine.api.failures import context
from rulelang.engine.fixed_rolls import not_offered
from rulelang.engine.trace import Trace
from rulelang.engine.values import brief, exact_text
from rulelang.names import shorten
from rulelang.program.declarations import Expectation
from rulelang.program.nodes import Const, Constant, Expr, Op, Var
from rulelang.program.opcodes import COMPARISONS
from rulelang.program.traversal import reads, unwrapped, walk
from rulelang.program.types import Type

#: A part of an expectation, with what to call it.
Shown = tuple[str, Expr]
_MOST_TRACE_LINES = 60


def worth_showing(condition: Expr) -> list[Shown]:
    """The sides of a lone comparison, or else each value that is read."""
    if isinstance(condition, Op) and condition.name in COMPARISONS:
        return [
            (side.span.brief if isinstance(side, Op) else getattr(side, "name", ""), side)
            for side in (unwrapped(arg, "known") for arg in condition.args)
            if not _is_written_out(side)
        ]
    return [(var.name, var) for var in list(reads(condition))[:6] if var.name]


def unmet(
    expected: Expectation,
    found: Sequence[tuple[Shown, Any]],
    choices: Sequence[tuple[Var, Any]],
    call: Call,
    trace: Trace | None,
    holds_sometimes: bool,
) -> Diagnostic:
    """`choices` are the values of `every` that aren't among the inputs."""
    actual = [f"`{label}` is {_readable(value, expr.type)}" for (label, expr), value in found]
    message = f"Expected `{shorten(' '.join(expected.span.text.split()), 200)}`, but "
    message += f"{', '.join(actual)}." if actual else "it doesn't hold."
    chosen = ", ".join(f"{var.name} = {brief(value, var.type)}" for var, value in choices)
    notes = [f"For {chosen}"] * bool(chosen) + context(call, trace)
    notes += [
        f"`{name}` couldn't always be chosen so. There it was played as usual."
        for name in not_offered(call.fixed_rolls)
    ]
    if trace:
        lines = list(
            islice((f"  {what}{why}" for _, what, why in trace.lines(76)), _MOST_TRACE_LINES + 1)
        )
        lines[_MOST_TRACE_LINES:] = ["  ..."] * (len(lines) > _MOST_TRACE_LINES)
        notes += ["How it went:", *lines]
    hint = expected.description or _likely_cause(
        expected, [value for _, value in found], holds_sometimes
    )
    return Diagnostic("expectation-failed", message, expected.span, hint, tuple(notes))


def _likely_cause(expected: Expectation, values: list[Any], holds_sometimes: bool) -> str:
    condition = expected.condition
    if not isinstance(condition, Op) or condition.name != "==":
        return ""
    if holds_sometimes:
        return (
            "An `expect` must hold however the dice fall. Fix the rolls with `rolled`, or ask for "
            "`mean(...)` or `odds(...)`."
        )
    sides = (unwrapped(arg, "known") for arg in condition.args)
    written = [side.value for side in sides if isinstance(side, Const)]
    is_pair = len(written) == len(values) == 1 and isinstance(values[0], Fraction)
    if expected.probes and is_pair and abs(written[0] - values[0]) * 100 < 1:
        return "Means and chances are exact. Write the fraction, or compare with `<` and `>`."
    return ""


def _is_written_out(expr: Expr) -> bool:
    """Whether it is a figure such as `5/12`, whose value anyone can see."""
    return not any(
        isinstance(part, Var | Constant)
        or getattr(part, "name", "") in ("apply", "lookup", "average")
        for part in walk(expr)
    )


def _readable(value: Any, found: Type) -> str:
    if value is None:
        return "not set"
    if isinstance(value, Fraction) and value.denominator > 1 and abs(value) < 1e15:
        return f"{shorten(exact_text(value), 80)} (about {float(value):.6g})"
    return brief(value, found, 80)
