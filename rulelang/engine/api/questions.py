"""Every question that a caller can ask of a procedure."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import cached_property, partial
from types import MethodType
from typing import Any, Protocol, TypeVar

from rulelang.diagnostics import Fault, RuleError, Span
from rulelang.engine.api import asking, queries, runs
from rulelang.engine.api.call import Call, read_fixed_rolls
from rulelang.engine.api.compiled import CompiledProcedure
from rulelang.engine.api.failures import exact_failure, run_failure
from rulelang.engine.api.goals import read_playing
from rulelang.engine.distributions import Answer, Odds
from rulelang.engine.explain.tracer import Tracer
from rulelang.engine.fight.result import Fight, Played
from rulelang.engine.fixed_rolls import FixedRoll, has_unused_results, not_offered, refuse_surplus
from rulelang.engine.odds.query import Query
from rulelang.engine.odds.tables import Share, Table
from rulelang.engine.resolve.binding import Unusual
from rulelang.engine.resolve.outcome import Explanation, Outcome
from rulelang.engine.resolve.run import Run
from rulelang.engine.values import Record, bulk
from rulelang.limits import SHORT, Meter, OverLimit, hinting
from rulelang.names import name_key
from rulelang.program.nodes import Expr, Slot
from rulelang.program.types import Type

T = TypeVar("T")
Values = Mapping[str, Any] | None
Names = str | Sequence[str] | None
DEFAULT_ROUNDS = 50
_USUAL_HINT = nullcontext()
_NOT_SIMULATED = "Best play can't be simulated. Cap any track with no bound, use smaller numbers"


class Resolve(Protocol):
    def __call__(
        self,
        inputs: Values = None,
        rolled: Values = None,
        rng: random.Random | None = None,
        chosen: Values = None,
    ) -> Outcome: ...


class Questions:
    """`inputs` sets inputs and tracks, `rolled` fixes rolls, and `chosen` fixes decisions.

    `when` is a formula that every figure takes as given. Passing one `meter` to several questions
    holds them all to one `work` limit. With `most` or `least`, `player` plays best for that goal,
    and `against` for the opposite.
    """

    def __init__(self, compiled: CompiledProcedure) -> None:
        self.compiled, self.procedure, self._limits = compiled, compiled.procedure, compiled.limits

    @cached_property
    def inputs(self) -> Mapping[str, Slot]:
        """What a caller can set: the inputs and tracks."""
        return Record({port.key: port for port in self.compiled.slots})

    @cached_property
    def outputs(self) -> Mapping[str, Slot]:
        """What a run gives: the outputs and tracks."""
        return Record(self.compiled.outputs)

    def setting(self, name: str) -> Slot | None:
        """What `name=value` would set. If its role is "option", it goes in `options`."""
        reader, key = self.compiled.instance.reader, name_key(name)
        item = reader.port(self.procedure, key)
        return item.slot if item else reader.option(key)

    def result(self, name: str) -> Slot:
        """What this name in `of` stands for."""
        return self.compiled.result(name_key(name)).slot

    @cached_property
    def resolve(self) -> Resolve:
        """Runs it once, and gives a read-only mapping of the outputs and tracks."""
        if self.compiled.has_rolled_defaults:
            return self._resolve_any
        return MethodType(self.compiled.resolve(()), self)

    def explain(
        self,
        inputs: Values = None,
        rolled: Values = None,
        rng: random.Random | None = None,
        chosen: Values = None,
    ) -> Explanation:
        """As `resolve`, with the same result for the same seed, and a trace."""
        tracer = Tracer(self._limits, rng)
        call = self.call(inputs, rolled, tracer, chosen)
        found = runs.explain(call, tracer)
        queries.look_for_surplus(call)
        return found

    def start(
        self,
        inputs: Values = None,
        rolled: Values = None,
        chosen: Values = None,
        *,
        answers: Sequence[Any] = (),
    ) -> asking.Run:
        """As `explain`, but it asks for each die and decision that `answers` doesn't have."""
        call = self.call(inputs, rolled, chosen=chosen)
        restart = partial(_restart, self, *map(_copied, (inputs, rolled, chosen)))
        run = asking.Run(call, answers, restart)
        if not run.needs:
            queries.look_for_surplus(call)
        return run

    def explain_fight(
        self,
        inputs: Values = None,
        rolled: Values = None,
        rng: random.Random | None = None,
        *,
        chosen: Values = None,
        meter: Meter | None = None,
    ) -> Iterator[Explanation]:
        """One rolled fight: its start, and then each round until one has an `ending`."""
        call = self.call(inputs, rolled, chosen=chosen)
        queries.require_until(call)
        queries.look_for_surplus(call, is_fight=True, payer=meter)
        return runs.explain_fight(call, rng, meter or Meter(self._limits))

    def odds(
        self,
        inputs: Values = None,
        of: Names = None,
        rolled: Values = None,
        *,
        when: str | None = None,
        chosen: Values = None,
        most: str | None = None,
        least: str | None = None,
        player: str | None = None,
        against: str | None = None,
        meter: Meter | None = None,
    ) -> Odds:
        """The exact odds of the outputs and tracks named in `of`, or of them all."""
        compiled = self.compiled
        types, results = self._everything if of is None else compiled.results(_keys(of))
        as_usual = most is least is player is against is None
        if as_usual and rolled is chosen is None and when is None and meter is None:
            # With inputs alone, making a `Call` would take as long as small odds do.
            query = Query(self._limits)
            try:
                values = compiled.bind(query, inputs)
            except (Unusual, Fault, RuleError):
                pass  # a `Call` rolls the starts, or says all that is wrong
            else:
                solve = self._solve_everything if of is None else compiled.odds((), results, ())
                try:
                    table, total = solve(query, *values)
                except (Fault, RecursionError) as error:
                    raise exact_failure(self.call(inputs), error, query, results, {}) from None
                if total >= SHORT:
                    _pay_for_fractions(query, table, total, compiled.span)
                return Odds(types, table, total, self._limits)
        if when is not None:
            results = compiled.asked_of_run(tuple(types), _condition(when))
        advice = _USUAL_HINT if as_usual else hinting(_NOT_SIMULATED)
        with advice, Query(self._limits).under(meter) as query:
            call = self.call(inputs, rolled, query, chosen)
            if not as_usual:
                call.playing = read_playing(most, least, player, against)
            table, total = queries.exact_odds(call, query, results)
            _pay_for_fractions(query, table, total, compiled.span)
        if when is None:
            odds = Odds(types, table, total, self._limits)
        else:
            odds = Odds.given(types, table, total, self._limits, compiled.span)
        if call.fixed_rolls or call.policy:
            _finish(odds, call, meter)
        return odds

    def fight(
        self,
        inputs: Values = None,
        rounds: int = DEFAULT_ROUNDS,
        rolled: Values = None,
        *,
        of: Names = None,
        after: int | None = None,
        when: str | None = None,
        chosen: Values = None,
        most: str | None = None,
        least: str | None = None,
        player: str | None = None,
        against: str | None = None,
        exact: bool = True,
        meter: Meter | None = None,
    ) -> Fight:
        """Runs round after round until an `until` holds. It lists `rounds` of them one by one.

        `final` has what is left of each name in `of`. It is called off `after` so many rounds.
        Unless it is `exact`, the figures are floats within its `error`, and it can be far larger.
        """
        is_plain = not of and when is None and after is None
        wanted = queries.PLAIN if is_plain else _wanted(_keys(of or ()), when, after)
        as_usual = most is least is player is against is None
        advice = _USUAL_HINT if as_usual else hinting(_NOT_SIMULATED)
        with advice, Query(self._limits).under(meter) as query:
            call = self.call(inputs, rolled, query, chosen)
            if not as_usual:
                call.playing = read_playing(most, least, player, against)
            fight = queries.solve_fight(call, query, _round_count(rounds), wanted, exact)
        if call.fixed_rolls or call.policy:
            _finish(fight, call, meter)
        fight.meter = meter or fight.meter
        if fight.error:
            fight.exactly = partial(
                self.fight,
                _copied(inputs),
                0,
                _copied(rolled),
                after=after,
                when=when,
                chosen=_copied(chosen),
                most=most,
                least=least,
                player=player,
                against=against,
            )
        return fight

    def sample_odds(
        self,
        inputs: Values = None,
        of: Names = None,
        rolled: Values = None,
        rng: random.Random | None = None,
        *,
        when: str | None = None,
        chosen: Values = None,
        not_offered: list[str] | None = None,
        meter: Meter | None = None,
    ) -> Iterator[tuple[Any, ...] | None]:
        """Rolled rows of `of` as the engine holds them, until the work runs out.

        One for which `when` doesn't hold is None. It keeps `not_offered` up to date.
        """
        keys = _keys(self.outputs if of is None else of)
        results = self.compiled.asked_of_run(keys, _condition(when))
        call = self.call(inputs, rolled, chosen=chosen)
        queries.look_for_surplus(call, payer=meter)
        rows = queries.sample_runs(call, rng, results, meter or Meter(self._limits))
        rows = _noting(rows, call, not_offered)
        return rows if when is None else (row[:-1] if row[-1] else None for row in rows)

    def sample_fights(
        self,
        inputs: Values = None,
        rounds: int = 1000,
        rolled: Values = None,
        rng: random.Random | None = None,
        *,
        of: Names = None,
        after: int | None = None,
        when: str | None = None,
        chosen: Values = None,
        not_offered: list[str] | None = None,
        meter: Meter | None = None,
    ) -> Iterator[Played | None]:
        """Rolled fights, until work runs out: each one's length, its ending or None, and `of`.

        `when` and `not_offered` are as for `sample_odds`.
        """
        call, wanted = (
            self.call(inputs, rolled, chosen=chosen),
            _wanted(_keys(of or ()), when, after),
        )
        queries.look_for_surplus(call, is_fight=True, payer=meter)
        longest = max(_round_count(rounds), after or 0)
        fights = queries.sample_fights(call, rng, longest, meter or Meter(self._limits), wanted)
        return _noting(fights, call, not_offered)

    def filled(self, inputs: Values = None) -> Mapping[str, Any]:
        """The inputs and tracks, checked and with defaults filled in. They give the same answers.

        So it leaves out a default that has no one value: one that is worked out each round or at
        each blow, or that reads a rolled start.
        """
        call = self.call(inputs)
        compiled, most, found = call.compiled, self._limits.file_size, dict[str, Any]()
        renewed = compiled.renewed(call.given)
        for (slot, convert, is_sequence), value in zip(
            compiled.exporters, call.values, strict=True
        ):
            if value is None:
                found |= compiled.default_dice(slot)
            elif slot.key not in renewed:
                if is_sequence and bulk(value, most) > most:
                    raise OverLimit(self._limits, "file_size").at(slot.name.span)
                found[slot.key] = convert(value) if convert else value
        return Record(found)

    def call(
        self,
        inputs: Values,
        rolled: Values = None,
        meter: Meter | None = None,
        chosen: Values = None,
    ) -> Call:
        if not (rolled or chosen):
            return Call(self.compiled, inputs, (), meter)
        fixed = read_fixed_rolls(self.compiled, rolled, meter, chosen, inputs)
        return Call(self.compiled, inputs, fixed, meter)

    @cached_property
    def _everything(self) -> tuple[dict[str, Type], tuple[Expr, ...]]:
        return self.compiled.results(tuple(self.outputs))

    @cached_property
    def _solve_everything(self) -> Callable[..., Share]:
        return self.compiled.odds((), self._everything[1], ())

    def _resolve_any(
        self,
        inputs: Values = None,
        rolled: Values = None,
        rng: random.Random | None = None,
        chosen: Values = None,
    ) -> Outcome:
        fixed_rolls = read_fixed_rolls(self.compiled, rolled, None, chosen, inputs)
        if self.compiled.has_rolled_defaults:
            found = self._resolve_unusual(inputs, fixed_rolls, rng)
        else:
            resolve = self.compiled.resolve(tuple([roll.name for roll in fixed_rolls]))
            found = resolve(self, inputs, fixed_rolls, rng)
        if has_unused_results(fixed_rolls):
            queries.look_for_surplus(Call(self.compiled, inputs, fixed_rolls))
        return found

    # The compiled `resolve` calls the one above, and these two.

    def _resolve_unusual(
        self, inputs: Values, fixed_rolls: tuple[FixedRoll, ...], rng: random.Random | None
    ) -> Outcome:
        run = Run(self._limits, rng)
        return runs.resolve(Call(self.compiled, inputs, fixed_rolls, run), run)

    def _failed(
        self, fault: Fault, inputs: Values, fixed_rolls: tuple[FixedRoll, ...], drawn: Sequence[Any]
    ) -> RuleError:
        return run_failure(Call(self.compiled, inputs, fixed_rolls), fault, drawn)


def _restart(
    questions: Questions, inputs: Values, rolled: Values, chosen: Values, answers: Sequence[Any]
) -> asking.Run:
    return questions.start(inputs, rolled, chosen, answers=answers)


def _pay_for_fractions(query: Query, table: Table, total: int, span: Span) -> None:
    """Putting each chance in its lowest terms is still to come."""
    try:
        query.spend(3 * len(table) * query.weigh(total) ** 2)
    except OverLimit as fault:
        raise fault.at(span) from None


def _finish(answer: Answer, call: Call, meter: Meter | None) -> None:
    refuse_surplus(call.fixed_rolls)
    answer.not_offered = not_offered(call.fixed_rolls)
    if call.policy and call.playing and (goal := call.goal(isinstance(answer, Fight))):
        from rulelang.engine.games.tactics.tactic import Tactic

        compiled = call.compiled
        instance, procedure, sought = compiled.instance, compiled.procedure, call.playing.goal
        answer.tactic = Tactic(call.policy, instance, procedure, goal.players, sought, meter)


def _noting(rows: Iterator[T], call: Call, missed: list[str] | None) -> Iterator[T]:
    def noted(names: list[str], row: T) -> T:
        names[:] = not_offered(call.fixed_rolls)
        return row

    return rows if missed is None or not call.fixed_rolls else map(partial(noted, missed), rows)


def _keys(of: Any) -> tuple[str, ...]:
    try:
        return tuple(dict.fromkeys(map(name_key, (of,) if isinstance(of, str) else of)))
    except (TypeError, AttributeError):
        message = "`of` must be a list of the names of outputs or tracks."
        raise Fault("bad-argument", message).at(None) from None


def _condition(when: Any) -> str | None:
    if when is not None and not isinstance(when, str):
        raise Fault("bad-argument", "`when` must be a formula, as text.").at(None)
    return when


def _wanted(keys: tuple[str, ...], when: Any, after: Any) -> queries.Wanted:
    return queries.Wanted(keys, _condition(when), None if after is None else _round_count(after))


def _copied(given: Any) -> Any:
    """The caller may go on to change what it passed."""
    if given is None or isinstance(given, (int, str)):
        return given
    if isinstance(given, dict) or (isinstance(given, Mapping) and not isinstance(given, Record)):
        return {key: _copied(value) for key, value in given.items()}
    return [_copied(each) for each in given] if isinstance(given, list) else given


def _round_count(rounds: Any) -> int:
    if type(rounds) is not int or rounds < 0:
        message = "The number of rounds must be a whole number, 0 or more."
        raise Fault("bad-argument", message).at(None)
    return rounds
