"""Runs a file's examples."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import product
from math import ceil, prod
from typing import Any

from attrs import evolve, frozen

from rulelang.analysis.example_failures import unmet, worth_showing
from rulelang.diagnostics import Diagnostic, Fault, LimitError, RefusedError, RuleError, Span
from rulelang.dice.sums import exact_mean
from rulelang.engine.api.call import Call
from rulelang.engine.api.compiled import MOST_KEPT
from rulelang.engine.api.failures import context, replay, witnesses
from rulelang.engine.api.queries import exact_odds, solve_fight
from rulelang.engine.api.ruleset import Ruleset
from rulelang.engine.fixed_rolls import FixedRoll, surplus
from rulelang.engine.odds.query import Query
from rulelang.engine.odds.search import results_along
from rulelang.engine.odds.tables import Share
from rulelang.engine.trace import Trace
from rulelang.engine.values import export, to_json
from rulelang.limits import Cost, Meter, OverLimit
from rulelang.names import shorten
from rulelang.program.decisions import CHOSEN
from rulelang.program.declarations import Example, Expectation
from rulelang.program.nodes import Const, Expr, Op, Var
from rulelang.program.paths import whole_key
from rulelang.program.traversal import attributes, reads
from rulelang.program.types import FLAG

#: Bare figures with a `00` among them, which would lose its meaning as a number.
_PERCENTILE_RESULTS = re.compile(r"^[^=]*=(?=.*\b00\b)((?:[0-9 ,\[\]]|then)+)$")


@frozen
class Verdict:
    title: str
    span: Span
    #: Why it failed. There are none if it passed.
    diagnostics: tuple[Diagnostic, ...] = ()

    @property
    def passed(self) -> bool:
        return not self.diagnostics


def run_examples(ruleset: Ruleset, meter: Meter | None = None) -> list[Verdict]:
    """Together they are held to one `work` limit. Going past a limit raises `LimitError`."""
    runner = _Runner(ruleset, meter or Meter(ruleset.limits))
    return [runner.verdict(example) for example in ruleset.program.examples]


class _Runner:
    def __init__(self, ruleset: Ruleset, meter: Meter) -> None:
        self.ruleset, self.meter = ruleset, meter
        self.shapes: dict[Hashable, tuple[Expr, tuple[Var, ...]]] = {}
        self._paid_for: set[Hashable] = set()
        # Exact means and chances are longer than the numbers in a run.
        self._exact_limits = evolve(ruleset.limits, digits=4_000)
        self._switched: dict[str, Ruleset] = {}

    def verdict(self, example: Example) -> Verdict:
        try:
            failures = next(filter(None, self._failures(example)), [])
        except OverLimit as fault:
            raise fault.at(example.span) from None
        except LimitError:
            raise
        except RuleError as error:
            failures = list(error.diagnostics)
        title = f'In the example "{shorten(example.title, 200)}", on line {example.span.line}.'
        located = (
            evolve(d, span=d.span or example.span, notes=(title, *d.notes)) for d in failures
        )
        return Verdict(example.title, example.span, tuple(located))

    def _failures(self, example: Example) -> Iterator[list[Diagnostic]]:
        lists = [
            self.value(self.ruleset, values, example.span, {}) for _, _, values in example.sweeps
        ]
        self.ruleset.limits.check("cases", prod(map(len, lists)))
        if not all(lists):
            message = "An `every` here has no values, so nothing is tested."
            raise Fault("empty-every", message).at(example.span)
        asked = sum(1 + len(expectation.probes) for expectation in example.expectations)
        swept, furthest = [var for _, var, _ in example.sweeps], dict[str, FixedRoll]()
        for values in product(*lists):
            self.meter.spend(Cost.QUESTION * (1 + asked) + len(example.procedure.ports) * 20)
            trial = _Trial(self, example, dict(zip(swept, values, strict=True)))
            yield trial.failures()
            for fixed in trial.call.fixed_rolls:
                if fixed.reached > furthest.setdefault(fixed.name, fixed).reached:
                    furthest[fixed.name] = fixed
        yield [
            diagnostic
            for name, span in _fixed_at(example).items()
            if (fault := _unused(furthest[name], is_cut_short=bool(example.refusal)))
            for diagnostic in fault.at(span).diagnostics
        ]

    def pay_for_code(self, call: Call, asked: Hashable) -> None:
        """Each new sort of question compiles the procedure anew."""
        key = id(call.compiled), call.fixed, call.playing, asked
        if key not in self._paid_for:
            if len(self._paid_for) >= MOST_KEPT // 4:
                self._paid_for.clear()
            self._paid_for.add(key)
            self.meter.spend(
                Cost.COMPILE_PROCEDURE + Cost.COMPILE_PART * call.compiled.procedure.size
            )

    def with_options(self, name: str, options: Mapping[str, Any]) -> Ruleset:
        if (key := repr(to_json(sorted(options.items())))) not in self._switched:
            if len(self._switched) >= 32:
                self._switched.clear()
                self._paid_for.clear()
            self._switched[key] = self.ruleset[name].with_options(options, self.meter).ruleset
        return self._switched[key]

    def value(self, rules: Ruleset, expr: Expr, span: Span, known: Mapping[Var, Any]) -> Any:
        folder = rules.instance.folder(Meter(self._exact_limits, "run_work"))
        try:
            return folder.evaluate(
                expr, span, {var: Const(var.type, v) for var, v in known.items()}
            )
        finally:
            self.meter.spend(folder.meter.spent)


def _fixed_at(example: Example) -> dict[str, Span]:
    chosen = {CHOSEN + name: span for name, _, span in example.chosen}
    return {name: span for name, _, span in example.rolled} | chosen


def _unused(fixed: FixedRoll, is_cut_short: bool) -> Fault | None:
    """A refusal cuts the odds short, so that there is no telling how far a series could go."""
    if fixed.reached:
        return None if is_cut_short else surplus(fixed)
    name = fixed.name.removeprefix(CHOSEN)
    verb, noun = ("rolled", "roll") if name == fixed.name else ("chosen", "decision")
    return Fault(
        "fixed-roll-unused",
        f"`{name}` is fixed, but it is never {verb}.",
        f"The run stops, or takes another branch, before that {noun}. Take it out, or fix the "
        "rolls that lead to it.",
    )


class _Trial:
    """An example with one value chosen for each `every`."""

    def __init__(self, runner: _Runner, example: Example, swept: dict[Var, Any]) -> None:
        self.runner, self.example, self.rules = runner, example, runner.ruleset
        self.known = swept
        options = self.rules.program.options
        self.probes = [probe for expected in example.expectations for probe in expected.probes]
        if switched := {key: v for key, v in self._given().items() if whole_key(key) in options}:
            self.rules = runner.with_options(example.procedure.name.key, switched)
            # Its entries are other objects, with other fields.
            read = self.rules.instance.reader.read_as
            self.known = {
                var: read(var.type, export(v, var.type), var.name, example.span)
                for var, v in swept.items()
            }
        pipeline = self.rules[example.procedure.name.key]
        inputs = {
            key: value
            for key, value in self._given().items()
            if whole_key(key) in pipeline.procedure.settable
        }
        rolled = {name: self._rolled(results, span) for name, results, span in example.rolled}
        chosen = {name: self._results(results, span) for name, results, span in example.chosen}
        self.call: Call = pipeline.call(inputs, rolled, runner.meter, chosen)
        runner.meter.spend(20 * len(repr((inputs, rolled, chosen))))
        self.call.fixed_at, self.call.playing = _fixed_at(example), example.playing

    def failures(self) -> list[Diagnostic]:
        try:
            with Query(self.rules.limits).under(self.runner.meter) as query:
                answers = self._fight_answers(query) if self.example.fight else self._answers(query)
                found = (self._failure(query, each, answers) for each in self.example.expectations)
                failures = list(filter(None, found))
        except RefusedError:
            if not self.example.refusal:
                raise
            return []
        if self.example.refusal:
            fault = Fault("not-refused", "Expected a `require` to refuse this, but none does.")
            failures += fault.at(self.example.refusal, context(self.call)).diagnostics
        return failures

    def _given(self) -> dict[str, Any]:
        example = self.example
        swept = {key: export(self.known[var], var.type) for key, var, _ in example.sweeps}
        return swept | {
            name.key: export(self._value(v, name.span), v.type) for name, v in example.given
        }

    def _rolled(self, results: Sequence[Expr], span: Span) -> Any:
        if as_read := _PERCENTILE_RESULTS.search(span.text):
            return as_read[1]
        return self._results(results, span)

    def _results(self, results: Sequence[Expr], span: Span) -> list[Any]:
        return [export(self._value(result, span), result.type) for result in results]

    def _value(self, expr: Expr, span: Span, more: Mapping[Var, Any] | None = None) -> Any:
        return self.runner.value(self.rules, expr, span, {**self.known, **(more or {})})

    def _answers(self, query: Query) -> dict[Var, Any]:
        # Even with nothing to ask, the run must not fail, and must reach its fixed rolls.
        conditions = (expected.condition for expected in self.example.expectations)
        if not self.probes and self.known.keys() >= reads(*conditions).keys():
            self.runner.pay_for_code(self.call, ())
            exact_odds(self.call, query, ())
        answers = {}
        for probe in self.probes:
            table, total = self._count(query, probe.subject, self.known)
            answers[probe.var] = exact_mean(table, table.values(), total, query.limits)
        return answers

    def _fight_answers(self, query: Query) -> dict[Var, Any]:
        assert self.example.fight
        rounds, ending = self.example.fight
        compared = [self._value(h, probe.span) for probe in self.probes for h in probe.horizons]
        last = max([0, *(ceil(n) for v in compared for n in (v if isinstance(v, tuple) else (v,)))])
        self.runner.pay_for_code(self.call, "fight")
        fight = solve_fight(self.call, query, last)
        # Past the last number compared with, all rounds are alike, and so is never ending.
        chances = {(last + 1, ""): fight.never}
        for label, overall in fight.endings.items():
            early = fight.endings_on(label)
            chances |= {(number, label): chance for number, chance in early.items()}
            chances[last + 1, label] = overall - sum(early.values())
        answers = {}
        for probe in self.probes:
            if probe.how == "odds":
                answers[probe.var] = sum(
                    chance
                    for (number, label), chance in chances.items()
                    if chance
                    and self._value(probe.subject, probe.span, {rounds: number, ending: label})
                )
            elif fight.mean is None:
                raise Fault(
                    "endless-fight", "This fight may never end, so its length has no mean."
                ).at(probe.span)
            else:
                answers[probe.var] = fight.mean
        return answers

    def _failure(
        self, query: Query, expected: Expectation, answers: dict[Var, Any]
    ) -> Diagnostic | None:
        condition = expected.condition
        known = self.known | {probe.var: answers[probe.var] for probe in expected.probes}
        shown = worth_showing(condition)
        values, trace, verdicts = list[Any](), None, dict[bool, int]()
        if known.keys() >= reads(condition).keys():
            if self._value(condition, expected.span, known):
                return None
            values = [self._value(expr, expected.span, known) for _, expr in shown]
        elif False not in (verdicts := self._count(query, condition, known)[0]):
            return None
        else:
            asked = (condition, Const(FLAG, True), *(expr for _, expr in shown))
            self.runner.pay_for_code(self.call, asked)
            values, trace = self._witness(query, asked, known)
        ports = self.example.procedure.ports
        choices = [
            (var, self.known[var]) for key, var, _ in self.example.sweeps if key not in ports
        ]
        return unmet(
            expected,
            list(zip(shown, values, strict=False)),
            choices,
            self.call,
            trace,
            True in verdicts,
        )

    def _witness(
        self, query: Query, asked: tuple[Expr, ...], known: dict[Var, Any]
    ) -> tuple[list[Any], Trace | None]:
        """The last values of a run in which the first is false, and how that run went."""
        if self.call.playing:  # a replay would make the usual choices
            rows = exact_odds(self.call, query, asked, known)[0]
            return next((list(row[2:]) for row in rows if not row[0]), []), None
        for row, path in witnesses(self.call, query, asked, known).items():
            if row is not Fault and not row[0]:
                return list(row[2:]), replay(self.call, results_along(path), query)
        return [], None

    def _count(self, query: Query, expr: Expr, known: dict[Var, Any]) -> Share:
        figures: dict[Var, Any] = {}
        key, shaped = _shape(expr, known, figures)
        shaped, names = self.runner.shapes.setdefault(key, (shaped, tuple(figures)))
        self.runner.pay_for_code(self.call, shaped)
        try:
            return exact_odds(
                self.call, query, (shaped,), dict(zip(names, figures.values(), strict=True))
            )
        except (LimitError, RefusedError):
            raise
        except RuleError:
            # The shared code would point at whichever example first had this shape.
            self.runner.pay_for_code(self.call, expr)
            return exact_odds(self.call, query, (expr,), known)


def _shape(expr: Expr, known: Mapping[Var, Any], figures: dict[Var, Any]) -> tuple[Hashable, Expr]:
    """A key for the shape, and the expression with a new value in `figures` for each figure.

    So expectations that differ only in their figures share compiled code.
    """
    if isinstance(expr, Const) or (isinstance(expr, Var) and expr in known):
        stand_in = Var(expr.type)
        figures[stand_in] = expr.value if isinstance(expr, Const) else known[expr]
        return expr.type, stand_in
    if not isinstance(expr, Op):
        return expr, expr
    parts = [_shape(arg, known, figures) for arg in expr.args]
    key = expr.name, expr.type, attributes(expr), tuple(key for key, _ in parts)
    return key, expr.with_args(tuple(arg for _, arg in parts))
