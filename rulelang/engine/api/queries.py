"""Each way to run a `Call` many times: its odds or its fight, exactly or by rolling.

The solvers are imported when they are first needed, so that a single run starts sooner.
"""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from rulelang.check import messages
from rulelang.diagnostics import Fault, RuleError
from rulelang.engine.api.call import Call
from rulelang.engine.api.compiled import CompiledProcedure
from rulelang.engine.api.failures import exact_failure, run_failure
from rulelang.engine.fight.model import Model
from rulelang.engine.fight.result import Fight, Played
from rulelang.engine.fixed_rolls import has_unused_results, refuse_surplus
from rulelang.engine.games.policy import Goal
from rulelang.engine.odds.query import Query
from rulelang.engine.odds.tables import Share
from rulelang.engine.resolve.run import Run
from rulelang.limits import Meter
from rulelang.names import listing
from rulelang.program.nodes import Expr, Var

_TRIES = 200
_NO_EXTRA: Mapping[Var, Any] = {}


class Wanted(NamedTuple):
    """What a caller asks of a fight, beyond its length and its endings."""

    of: tuple[str, ...] = ()
    when: str | None = None
    after: int | None = None


PLAIN = Wanted()


def exact_odds(
    call: Call, query: Query, results: tuple[Expr, ...], extra: Mapping[Var, Any] = _NO_EXTRA
) -> Share:
    """The weight of each row of `results`, read at the end. They may read `extra`."""
    values = (*call.values, *extra.values()) if extra else call.values
    try:
        if call.playing and (goal := call.goal(is_fight=False)):
            from rulelang.engine.games.play import best_odds

            routine = call.compiled.game(call.fixed, results, tuple(extra), tuple(goal.players))
            found, call.policy = best_odds(routine, values, goal, query, call.compiled.optimizer)
            return found
        return call.compiled.odds(call.fixed, results, tuple(extra))(query, *values)
    except (Fault, RecursionError) as error:
        raise exact_failure(call, error, query, results, extra) from None


def solve_fight(
    call: Call, query: Query, rounds: int, wanted: Wanted = PLAIN, exact: bool = True
) -> Fight:
    require_until(call)
    goal = call.goal(is_fight=True)
    if goal and wanted.after is not None:
        message = "Best play is for a whole fight, so it can't be stopped after some rounds."
        hint = "Leave out `after`; or count the rounds in a track, and end on that."
        raise Fault("goal-after", message, hint).at(call.compiled.span)
    if goal or len(wanted.of) < 3:
        return _solved(call, wanted, goal, query, rounds, exact)
    fights, held = [], query.held
    for of in _apart(call.compiled, wanted.of):
        query.held = held
        fights.append(_solved(call, wanted._replace(of=of), None, query, rounds, exact))
    fight = max(fights, key=lambda each: each.error)
    finals = {key: final for each in fights for key, final in each.final.items()}
    fight.final = {key: finals[key] for key in wanted.of}
    return fight


def _solved(
    call: Call, wanted: Wanted, goal: Goal | None, query: Query, rounds: int, exact: bool
) -> Fight:
    model = None
    try:
        model = _model(call, wanted, goal)
        if not goal:
            return _solver(exact)(model, query, rounds)
        from rulelang.engine.games.play import best_fight

        goal = goal._replace(value=model.round.goal)
        fight, call.policy = best_fight(model, goal, query, rounds, exact)
        return fight
    except (Fault, RecursionError) as error:
        raise exact_failure(_failed_round(call, model), error, query, (), {}) from None


@cache
def _solver(exact: bool) -> Callable[[Model, Query, int], Fight]:
    if exact:
        from rulelang.engine.fight.exact.solver import solve
    else:
        from rulelang.engine.fight.floats.solver import solve
    return solve


def _apart(compiled: CompiledProcedure, of: tuple[str, ...]) -> list[tuple[str, ...]]:
    """A track that is asked for keeps its values when it retires, and those of several multiply.

    So past two members, the fight is solved once for each.
    """
    members = {var: own for _, own in compiled.procedure.retired for var in own}
    parts: dict[tuple[Var, ...], tuple[str, ...]] = {}
    for key in of if members else ():
        member = members.get(compiled.plain.result(key).whole.var, ())
        parts[member] = (*parts.get(member, ()), key)
    rest = parts.pop((), ())
    first, *others = parts.values() or [()]
    return [rest + first, *others] if len(others) > 1 else [of]


def sample_runs(
    call: Call, rng: random.Random | None, results: tuple[Expr, ...], meter: Meter
) -> Iterator[tuple[Any, ...]]:
    run, play = Run(call.compiled.limits, rng), call.compiled.sampling(call.fixed, results)
    while True:
        try:
            row = play(run, *call.values)
            run.start_again(meter)
        except Fault as fault:
            raise run_failure(call, fault, run.drawn) from None
        yield (row,) if len(results) == 1 else row


def sample_fights(
    call: Call, rng: random.Random | None, rounds: int, meter: Meter, wanted: Wanted = PLAIN
) -> Iterator[Played | None]:
    from rulelang.engine.fight import sampling

    require_until(call)
    model = None
    try:
        model = _model(call, wanted)
        yield from sampling.play(model, Run(call.compiled.limits, rng), rounds, meter)
    except Fault as fault:
        raise run_failure(_failed_round(call, model), fault, None) from None


def look_for_surplus(call: Call, is_fight: bool = False, payer: Meter | None = None) -> None:
    """For a question that only rolls. Other dice may reach the fixed results that its own don't.

    A few runs usually show that they do. Failing that, it tries every way, if that is quick.
    """
    if not has_unused_results(call.fixed_rolls):
        return
    limits, rng = call.compiled.limits, random.Random(0)
    rolling = Meter(limits, "run_work")
    runs: Iterator[Sequence[Any] | None] = (
        sample_fights(call, rng, _TRIES, rolling)
        if is_fight
        else sample_runs(call, rng, (), rolling)
    )
    # A failure here is on a path that the caller's own dice may never take.
    with suppress(RuleError):
        for _ in islice(runs, _TRIES):
            if not has_unused_results(call.fixed_rolls):
                break
    if payer:
        payer.charge(rolling.spent)
    with suppress(RuleError), Query(limits).under(payer, limits.run_work) as query:
        if has_unused_results(call.fixed_rolls):
            _ = solve_fight(call, query, 0) if is_fight else exact_odds(call, query, ())
    refuse_surplus(call.fixed_rolls)


def require_until(call: Call) -> None:
    compiled = call.compiled
    if not compiled.procedure.endings:
        fault = messages.examples.fight_without_until(compiled.procedure.name.spelling)
        others = compiled.instance.program.procedures
        if fights := [key for key, other in others.items() if other.endings]:
            fault.hint = f"The procedures that have one are {listing(fights)}."
        raise fault.at(compiled.span)


def _model(call: Call, wanted: Wanted, goal: Goal | None = None) -> Model:
    compiled, (of, when, after) = call.compiled, wanted
    asked = compiled.asked_of_fight(of, when, after is not None)
    if goal:
        asked = asked._replace(goal=goal.value, open=tuple(goal.players))
    one_round = compiled.round(call.fixed, compiled.renewed(call.given), asked)
    return Model(one_round, call.values, after or 0)


def _failed_round(call: Call, model: Model | None) -> Call:
    """The call that the round in which a fight failed amounts to."""
    if not model or (model.is_opened and model.current == model.start):
        return call
    tracks = (port.key for port in call.compiled.slots if port.var in model.round.state)
    return call.later(model.values_in(model.current), tracks)
