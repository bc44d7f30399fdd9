"""Explains a failure: finds rolls that lead to it, replays them, and puts them in the error."""

import random
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from attrs import evolve

from rulelang.diagnostics import Fault, LimitError, RuleError
from rulelang.engine.api.call import Call
from rulelang.engine.codegen.module import locate
from rulelang.engine.explain.events import build_trace
from rulelang.engine.explain.tracer import Replay
from rulelang.engine.fixed_rolls import FixedRollFault
from rulelang.engine.odds.search import Search, results_along
from rulelang.engine.resolve.run import Run
from rulelang.engine.trace import Trace
from rulelang.engine.values import brief
from rulelang.limits import Cost, Meter, OverLimit
from rulelang.names import name_key
from rulelang.program.nodes import Expr, Var
from rulelang.program.paths import whole_key

_MOST_ROLLS_SHOWN = 20
#: How many times as long a step of a `Search` takes.
_SEARCH_RATE = 3


def witnesses(
    call: Call, meter: Meter, results: tuple[Expr, ...], extra: Mapping[Var, Any]
) -> dict[Any, Any]:
    """For each row of `results`, a `Path` to it; or under `Fault`, a failure and its rolls."""
    limits = call.compiled.limits
    # It only adds detail to a message, so it gets little of what the question has left.
    most = min(limits.run_work, meter.left // 2)
    with Search(limits).under(meter, most, _SEARCH_RATE) as search:
        try:
            witness = call.compiled.witness(call.fixed, results, tuple(extra))
            return witness(search, *call.values, *extra.values())[0]
        except (OverLimit, LimitError, RecursionError):
            return {}
        except Fault as fault:
            return {Fault: (fault, results_along(search.failure))}


def _failing_run(call: Call, meter: Meter) -> tuple[Fault, Sequence[Any]] | None:
    """Where there are too many ways to search, rolls for a failure, with dice loaded at random."""
    limits, fair = call.compiled.limits, random.Random(0).random
    run, play = Run(limits, None), call.compiled.sampling(call.fixed, ())
    run.random = lambda: low + (high - low) * fair()
    try:
        with Meter(limits).under(meter, limits.run_work // 3) as rolling:
            while True:
                low, high = sorted(min(1, max(0, 3 * fair() - 1)) * 0.999999 for _ in range(2))
                play(run, *call.values)
                run.start_again(rolling)
    except OverLimit:
        return None
    except Fault as fault:
        return fault, run.drawn


def replay(call: Call, drawn: Sequence[Any], meter: Meter | None = None) -> Trace:
    """The trace of the run with these results, as far as it gets."""
    run = Replay(call.compiled.limits, drawn)
    with suppress(Fault, StopIteration):
        call.compiled.explain(call.fixed)(run, *call.values)
    if meter:
        meter.charge(run.spent + Cost.EVENT * len(run.told))
    return build_trace(run)


def run_failure(
    call: Call, fault: Fault, drawn: Sequence[Any] | None, meter: Meter | None = None
) -> RuleError:
    """The error for a failed run, with the inputs and the rolls that led to it."""
    span = locate(fault.__traceback__) or call.compiled.span
    if isinstance(fault, OverLimit):
        return fault.at(span)
    if isinstance(fault, FixedRollFault):
        span = call.fixed_at.get(fault.name, span)
    return fault.at(span, context(call, None if drawn is None else replay(call, drawn, meter)))


def exact_failure(
    call: Call,
    error: Fault | RecursionError,
    meter: Meter,
    results: tuple[Expr, ...],
    extra: Mapping[Var, Any],
) -> RuleError:
    """As `run_failure`, for a question that follows every roll, and so has kept none."""
    if isinstance(error, RecursionError):
        # The passes nest calls inside the rules' own, and the caller has a stack too.
        return OverLimit(call.compiled.limits, "depth").at(call.compiled.span)
    if isinstance(error, OverLimit):
        return run_failure(call, error, None)
    found = witnesses(call, meter, results, extra)
    fault, drawn = found.get(Fault) or (not found and _failing_run(call, meter)) or (error, None)
    failure = run_failure(call, fault, drawn, meter)
    if call.playing and drawn is None and fault.code != "endless-goal":
        note = "Best play tries every option, and not just the usual one."
        failure.diagnostics = tuple(evolve(d, notes=(*d.notes, note)) for d in failure.diagnostics)
    return failure


def context(call: Call, trace: Trace | None = None) -> list[str]:
    """A diagnostic's notes on the inputs and rolls."""
    given = {name_key(name) for name in call.given}
    known = zip(call.compiled.slots, call.values, strict=False)
    ports = [(port, value) for port, value in known if value is not None]
    inputs = [
        f"{port.name.spelling} = {brief(value, port.type)}"
        for port, value in ports
        if whole_key(port.key) in given or len(ports) <= 4
    ]
    if len(inputs) < len(ports):
        inputs.append("the rest by default" if inputs else "all by default")
    rolls = [event.text for event in trace or () if event.kind == "roll"]
    if len(rolls) > _MOST_ROLLS_SHOWN:
        rolls[:-_MOST_ROLLS_SHOWN] = ["..."]
    notes = {"Inputs": inputs, "Rolls": rolls}
    return [f"{title}: {', '.join(parts)}" for title, parts in notes.items() if parts]
