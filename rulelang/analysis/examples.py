"""Runs a file's examples."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import product
from math import ceil, prod
from typing import Any

from attrs import evolve, frozen

from rulelang.check.checked import Const, Example, Expectation, Expr, Op, Probe, Var
from rulelang.check.operators import COMPARISONS
from rulelang.check.types import FLAG, Type
from rulelang.diagnostics import Diagnostic, Fault, LimitError, RefusedError, RuleError, Span
from rulelang.engine.cases import Case
from rulelang.engine.query import Query, results_along
from rulelang.engine.routine import reads
from rulelang.engine.ruleset import Ruleset
from rulelang.engine.trace import Trace
from rulelang.engine.values import display, export
from rulelang.limits import Meter, OverLimit
from rulelang.names import shorten

#: What setting up one combination costs, and what working out other options or new code does.
_CASE_WORK = 2_000
_WORK_A_PART = 400
_MOST_TRACE_LINES = 60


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
        self._variants: dict[str, Ruleset] = {}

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
            self._value(self.ruleset, values, example.span, {}) for _, _, values in example.sweeps
        ]
        self.ruleset.limits.check("cases", prod(map(len, lists)))
        if not all(lists):
            yield [Diagnostic("An `every` here has no values, so nothing is tested.", example.span)]
        asked = sum(1 + len(expectation.probes) for expectation in example.expectations)
        self.meter.spend(_WORK_A_PART * asked * example.procedure.size)
        reached: set[str] = set()
        for values in product(*lists):
            self.meter.spend(_CASE_WORK * (1 + asked))
            trial = _Trial(
                self,
                example,
                {var: v for (_, var, _), v in zip(example.sweeps, values, strict=True)},
            )
            yield trial.failures()
            reached.update(pin.name for pin in trial.case.pins if pin.was_reached)
        yield [
            Diagnostic(
                f"`{name}` is fixed, but it is never rolled.",
                span,
                "The run stops, or takes another branch, before that roll. Take it out, or fix the "
                "rolls that lead to it.",
            )
            for name, _, span in example.rolled
            if name not in reached
        ]

    def with_options(self, options: Mapping[str, Any], example: Example) -> Ruleset:
        key = repr(sorted(options.items()))
        if options and key not in self._variants:
            program = self.ruleset.program
            parts = len(program.constants) + sum(p.size for p in program.procedures.values())
            self.meter.spend(
                _WORK_A_PART * (parts + example.procedure.size * len(example.expectations))
            )
            if len(self._variants) >= 32:
                self._variants.clear()
            self._variants[key] = self.ruleset.with_options(options)
        return self._variants[key] if options else self.ruleset

    def _value(self, rules: Ruleset, expr: Expr, span: Span, known: Mapping[Var, Any]) -> Any:
        folder = rules.setting.folder()
        # Exact means and chances are longer than the numbers in a run.
        folder.meter = Meter(evolve(rules.limits, digits=4_000), "run_work")
        try:
            return folder.evaluate(
                expr, span, {var: Const(var.type, v) for var, v in known.items()}
            )
        finally:
            self.meter.spend(rules.limits.run_work - folder.meter.left)


class _Trial:
    """An example with one value chosen for each `every`."""

    def __init__(self, runner: _Runner, example: Example, swept: dict[Var, Any]) -> None:
        self.runner, self.example, self.rules = runner, example, runner.ruleset
        self.known = swept
        options = self.rules.program.options
        self.options = {key: v for key, v in self._given().items() if key in options}
        self.rules = runner.with_options(self.options, example)
        if self.options:  # its entries are other objects, with other fields
            read = self.rules.setting.reader.read_as
            self.known = {
                var: read(var.type, export(v, var.type), var.name, example.span)
                for var, v in swept.items()
            }
        pipeline = self.rules[example.procedure.name.key]
        inputs = {key: value for key, value in self._given().items() if key in pipeline.inputs}
        rolled = {
            name: [export(self._value(result, span), result.type) for result in results]
            for name, results, span in example.rolled
        }
        self.case: Case = pipeline.case(inputs, rolled)
        self.case.fixed_at = {name: span for name, _, span in example.rolled}

    def failures(self) -> list[Diagnostic]:
        query = Query(self.rules.limits)
        query.left = self.runner.meter.left
        try:
            answers = self._fight_answers(query) if self.example.fight else self._answers(query)
            found = (
                self._failure(query, expected, answers) for expected in self.example.expectations
            )
            failures = [failure for failure in found if failure]
        except RefusedError:
            if not self.example.refusal:
                raise
            return []
        finally:
            self.runner.meter.left = min(query.left, self.runner.meter.left)
        if self.example.refusal:
            message = "Expected a `require` to refuse this, but none does."
            failures.append(
                Diagnostic(message, self.example.refusal, "", tuple(self.case.circumstances(None)))
            )
        return failures

    def _given(self) -> dict[str, Any]:
        example = self.example
        swept = {key: export(self.known[var], var.type) for key, var, _ in example.sweeps}
        return swept | {
            name.key: export(self._value(v, name.span), v.type) for name, v in example.given
        }

    def _value(self, expr: Expr, span: Span, more: Mapping[Var, Any] | None = None) -> Any:
        return self.runner._value(self.rules, expr, span, {**self.known, **(more or {})})

    def _probes(self) -> list[Probe]:
        return [probe for expected in self.example.expectations for probe in expected.probes]

    def _answers(self, query: Query) -> dict[Var, Any]:
        # Even with nothing to ask, the run must not fail, and must reach its fixed rolls.
        if not self._probes():
            self.case.count(query, ())
        answers = {}
        for probe in self._probes():
            table, total = self.case.count(query, (probe.subject,), self.known)
            answers[probe.var] = Fraction(sum(value * w for value, w in table.items()), total)
        return answers

    def _fight_answers(self, query: Query) -> dict[Var, Any]:
        assert self.example.fight
        rounds, ending = self.example.fight
        compared = [self._value(h, probe.span) for probe in self._probes() for h in probe.horizons]
        last = max([0, *(ceil(n) for v in compared for n in (v if isinstance(v, tuple) else (v,)))])
        fight = self.case.fight(query, last)
        # Past the last number compared with, all rounds are alike, and so is never ending.
        chances = {(last + 1, ""): fight.never}
        for label, overall in fight.endings.items():
            early = fight.endings_on(label)
            chances |= {(number, label): chance for number, chance in early.items()}
            chances[last + 1, label] = overall - sum(early.values())
        answers = {}
        for probe in self._probes():
            if probe.how == "odds":
                answers[probe.var] = sum(
                    chance
                    for (number, label), chance in chances.items()
                    if chance
                    and self._value(probe.subject, probe.span, {rounds: number, ending: label})
                )
            elif fight.mean is None:
                raise Fault("This fight may never end, so its length has no mean.").at(probe.span)
            else:
                answers[probe.var] = fight.mean
        return answers

    def _failure(
        self, query: Query, expected: Expectation, answers: dict[Var, Any]
    ) -> Diagnostic | None:
        known = self.known | {probe.var: answers[probe.var] for probe in expected.probes}
        shown = _worth_showing(expected.condition, known)
        trace = None
        if known.keys() >= reads(expected.condition).keys():
            if self._value(expected.condition, expected.span, known):
                return None
            values = [self._value(expr, expected.span, known) for _, expr in shown]
        else:
            if False not in self.case.count(query, (expected.condition,), known)[0]:
                return None
            values, trace = self._counterexample(expected.condition, shown, known)
        actual = [
            f"`{label}` is {'not set' if value is None else _readable(value, expr.type)}"
            for (label, expr), value in zip(shown, values, strict=False)
        ]
        notes = [f"{name} = {value}" for name, value in self._choices()]
        notes = ["For " + ", ".join(notes)] if notes else []
        notes += self.case.circumstances(trace)
        if trace:
            lines = [f"  {what}{why}" for _, what, why in trace.lines(76)]
            notes += [
                "How it went:",
                *lines[:_MOST_TRACE_LINES],
                *["  ..."] * (len(lines) > _MOST_TRACE_LINES),
            ]
        message = f"Expected `{shorten(' '.join(expected.span.text.split()), 200)}`, but "
        message += f"{', '.join(actual)}." if actual else "it doesn't hold."
        hint = expected.description or _likely_slip(expected, values, trace)
        return Diagnostic(message, expected.span, hint, tuple(notes))

    def _counterexample(
        self, condition: Expr, shown: list[tuple[str, Expr]], known: dict[Var, Any]
    ) -> tuple[list[Any], Trace | None]:
        """The shown values and the trace of one run that fails, if the limits let it be found."""
        found = self.case.search((condition, Const(FLAG, True), *(e for _, e in shown)), known)
        for row, path in found.items():
            if row is not Fault and not row[0]:
                return list(row[2:]), self.case.replay(results_along(path))
        return [], None

    def _choices(self) -> Iterator[tuple[str, str]]:
        """The values of `every` that the list of inputs won't show."""
        inputs = self.example.procedure.ports
        for key, var, _ in self.example.sweeps:
            if key not in inputs:
                yield var.name, shorten(display(self.known[var], var.type))


def _worth_showing(condition: Expr, known: Mapping[Var, Any]) -> list[tuple[str, Expr]]:
    """The sides of a lone comparison, or else each value that is read."""
    if isinstance(condition, Op) and condition.name in COMPARISONS:
        sides = [side for side in map(_plain, condition.args) if reads(side)]
        return [
            (side.span.brief if isinstance(side, Op) else getattr(side, "name", ""), side)
            for side in sides
        ]
    return [(var.name, var) for var in list(reads(condition))[:6] if var.name]


def _likely_slip(expected: Expectation, values: list[Any], trace: Trace | None) -> str:
    condition = expected.condition
    if not isinstance(condition, Op) or condition.name != "==":
        return ""
    if any(event.kind == "roll" and not event.fixed for event in trace or ()):
        return (
            "An `expect` must hold however the dice fall. Fix the rolls with `rolled`, or ask for "
            "`mean(...)` or `odds(...)`."
        )
    written = [side.value for side in map(_plain, condition.args) if isinstance(side, Const)]
    is_pair = len(written) == len(values) == 1 and isinstance(values[0], Fraction)
    if expected.probes and is_pair and abs(written[0] - values[0]) * 100 < 1:
        return "Means and chances are exact. Write the fraction, or compare with `<` and `>`."
    return ""


def _plain(expr: Expr) -> Expr:
    return expr.args[0] if isinstance(expr, Op) and expr.name in ("same", "known") else expr


def _readable(value: Any, found: Type) -> str:
    text = shorten(display(value, found), 80)
    if isinstance(value, Fraction) and value.denominator > 1 and abs(value) < 1e15:
        return f"{text} (about {float(value):.6g})"
    return text
