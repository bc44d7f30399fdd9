"""Each way to run a `Call` once and keep its outcome: plain, explained, or as a whole fight."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from rulelang.diagnostics import Fault
from rulelang.engine.api.call import Call
from rulelang.engine.api.failures import run_failure
from rulelang.engine.explain.events import build_trace
from rulelang.engine.explain.tracer import Tracer
from rulelang.engine.fixed_rolls import not_offered
from rulelang.engine.resolve.outcome import Explanation, Outcome
from rulelang.engine.resolve.run import Run
from rulelang.engine.values import brief, export
from rulelang.limits import Cost, Meter
from rulelang.names import name_key
from rulelang.program.nodes import Slot


def resolve(call: Call, run: Run) -> Outcome:
    """For the calls that the compiled `resolve` doesn't take."""
    start, results = _played(call, run, False)
    return _outcome(call, start, results)


def explain(call: Call, tracer: Tracer) -> Explanation:
    return _explained(call, tracer, *_played(call, tracer, True))


def explain_fight(call: Call, rng: random.Random | None, meter: Meter) -> Iterator[Explanation]:
    """The start, and then each round until one ends the fight."""
    plain, renewed = call.compiled.plain, call.compiled.renewed(call.given)
    tracer = Tracer(plain.limits, rng)
    values = _start(call, tracer, True)
    results = {port: value for port, value in values.items() if port.role == "track"}
    while True:
        told = _explained(call, tracer, values, results)
        meter.spend(tracer.spent + Cost.EVENT * (5 + len(told.trace)), plain.span)
        yield told
        if told.ending is not None:
            return
        values |= {port: value for port, value in results.items() if port.role == "track"}
        tracer = Tracer(plain.limits, rng)
        args = [value for port, value in values.items() if port.key not in renewed]
        later = call.later([*values.values()], plain.until.tracks)
        results = _results(later, plain.told_round(call.fixed, renewed), tracer, args, not renewed)


def _start(call: Call, run: Run, is_told: bool) -> dict[Slot, Any]:
    compiled, values = call.compiled, call.values
    if compiled is not compiled.plain:
        try:
            values = compiled.opened(is_told)(run, *values[: len(compiled.slots)])
        except Fault as fault:
            raise run_failure(call, fault, run.drawn) from None
    return dict(zip(compiled.plain.slots, values, strict=False))


def _played(call: Call, run: Run, is_told: bool) -> tuple[dict[Slot, Any], dict[Slot, Any]]:
    plain, start = call.compiled.plain, _start(call, run, is_told)
    play = plain.explain(call.fixed) if is_told else plain.sampling(call.fixed, plain.everything)
    return start, _results(call, play, run, [*start.values()])


def _results(
    call: Call, play: Callable[..., Any], run: Run, args: Sequence[Any], replays: bool = True
) -> dict[Slot, Any]:
    try:
        row = play(run, *args, *call.fixed_rolls)
    except Fault as fault:
        raise run_failure(call, fault, run.drawn if replays else None) from None
    ports = call.compiled.outputs.values()
    return dict(zip(ports, (row,) if len(ports) == 1 else row, strict=True))


def _outcome(call: Call, start: dict[Slot, Any], results: dict[Slot, Any]) -> Outcome:
    until, known = call.compiled.plain.until, start | results
    exported = {port.key: export(value, port.type) for port, value in results.items()}
    given = [name_key(name) for name in call.given] if until.is_renewed else ()
    return Outcome.of(exported, until, given, *(known[port] for port in until.ports))


def _explained(
    call: Call, tracer: Tracer, start: dict[Slot, Any], results: dict[Slot, Any]
) -> Explanation:
    texts = (f"{p.name.spelling} = {brief(value, p.type, 400)}" for p, value in results.items())
    outcome, missed = _outcome(call, start, results), not_offered(call.fixed_rolls)
    return Explanation(outcome, tuple(texts), build_trace(tracer), missed)
