"""A plan for each decision: its rules, formula and notes, from the situations that it meets."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import groupby
from math import floor, inf
from operator import getitem
from typing import Any, NamedTuple

from attrs import field, frozen

from rulelang.engine.games.policy import Table
from rulelang.engine.games.tactics import fitting, formulas
from rulelang.engine.games.tactics.features import Feature
from rulelang.engine.games.tactics.learning import cost_of
from rulelang.engine.games.tactics.observations import Observations
from rulelang.engine.instance.instance import Instance
from rulelang.engine.ir.nodes import OPAQUE
from rulelang.engine.values import brief, display, export, to_json
from rulelang.limits import Meter
from rulelang.names import listing, name_key, printable
from rulelang.program.decisions import Decision
from rulelang.program.types import Type

_LONGEST_ROW, _LONGEST_FORMULA_SHOWN = 64, 400
#: Rules that cost more to read get a rule of thumb beside them.
_HARD_TO_REMEMBER = 14


class Rule(NamedTuple):
    """The first that fits holds. The last has no `when`."""

    when: str
    choice: str


@frozen
class Situations:
    """Every situation that best play can meet, with what to do there."""

    #: What is known; and then `options`, `usually`, `best`, and the `loss` from playing as usual.
    columns: tuple[str, ...]
    _types: tuple[Type, ...] = field(repr=False)
    _values: tuple[Sequence[Any], ...] = field(repr=False)

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """As JSON data."""
        return self._written(lambda value, found: to_json(export(value, found)))

    def text_rows(self) -> Iterator[tuple[str, ...]]:
        return self._written(display)

    def _written(self, write: Callable[[Any, Type], Any]) -> Iterator[tuple[Any, ...]]:
        """Sorted by each column in turn."""
        ranks, texts = [], []
        for values, found in zip(self._values, self._types, strict=True):
            distinct = _in_order(values, found)
            ranks.append(map({value: n for n, value in enumerate(distinct)}.__getitem__, values))
            texts.append([_cell(value, found, write) for value in distinct])
        return (tuple(map(getitem, texts, row)) for row in sorted(zip(*ranks, strict=True)))


def _in_order(values: Iterable[Any], found: Type) -> list[Any]:
    """Each once. Dice have no order, so they stay as they were met."""
    distinct = list(dict.fromkeys(values))
    if found.leaf.form != "dice":
        distinct.sort(key=lambda value: (value is not None, value))
    return distinct


def _cell(value: Any, found: Type, write: Callable[[Any, Type], Any]) -> Any:
    if isinstance(value, float):
        return f"{value:.9g}"
    return "" if value is None else write(value, found)


@frozen
class Plan:
    """How best to make one decision."""

    name: str
    chooser: str
    description: str
    file: str
    line: int
    #: Which blow it is for, if the decision has several plans.
    context: str
    rules: tuple[Rule, ...]
    #: False if no short rules were found, so that these are a rule of thumb.
    is_exact: bool
    #: Whether it is just what is usually done.
    is_usual: bool
    notes: tuple[str, ...]
    #: To paste after `usually`.
    formula: str | None
    #: If there is no formula, what matters that the line can't read.
    depends_on: tuple[str, ...]
    situations: int
    table: Situations = field(repr=False, eq=False)

    def __str__(self) -> str:
        when = self.context and f", when {self.context}"
        heading = f"{self.chooser} chooses {self.name}{when}"
        lines = [*_lines(self.rules), *self.notes]
        if self.formula and not self.is_usual and len(self.formula) <= _LONGEST_FORMULA_SHOWN:
            lines.append(f"On line {self.line}: usually {self.formula}")
        return "\n  ".join(map(printable, [heading, *lines]))


def grouped(tables: Sequence[Table], key: Callable[[Decision], Hashable]) -> list[list[Table]]:
    groups: dict[Hashable, list[Table]] = {}
    for table in tables:
        groups.setdefault(key(table.decision), []).append(table)
    return list(groups.values())


class _Study:
    """What can be said of some tables together."""

    def __init__(self, tables: Sequence[Table], instance: Instance, meter: Meter) -> None:
        seen = self.seen = Observations(tables, instance, meter)
        self.is_readable = seen.frame.settles(seen.pick, seen.basis(is_readable=True))

    @cached_property
    def clauses(self) -> fitting.Clauses | None:
        return fitting.exact_clauses(self.seen, self.is_readable and self.seen.is_written)

    @cached_property
    def formula(self) -> str | None:
        seen = self.seen
        if self.is_readable and seen.is_written and not seen.omitted:
            with suppress(ValueError):
                if self.clauses:
                    return formulas.of_clauses(self.clauses, seen)
                return formulas.of_every_case(seen.needed(seen.basis(is_readable=True)), seen)
        return None

    @cached_property
    def hidden(self) -> tuple[str, ...]:
        """What the pick depends on that the line can't read."""
        if self.is_readable:
            return ()
        needed = self.seen.needed(self.seen.basis(is_readable=False))
        return tuple(dict.fromkeys(str(each) for each in needed if not each.is_readable))


def plans_for(
    line: Sequence[Table], is_shared: bool, goal: str, instance: Instance, meter: Meter
) -> Iterator[Plan]:
    """For one `chooses` line. Calls of it are told together as far as they agree."""
    whole = _Study(line, instance, meter)
    formula = None if is_shared else whole.formula
    if whole.seen.is_usual and whole.seen.is_written and not whole.seen.omitted:
        formula, is_shared = whole.seen.usual.text[1:-1], False
    for named in grouped(line, lambda decision: (decision.name, decision.chooser)):
        together = whole if len(named) == len(line) else _Study(named, instance, meter)
        is_split = len(named) > 1 and not together.is_readable
        for study in (_Study([t], instance, meter) for t in named) if is_split else [together]:
            depends_on: tuple[str, ...] = ()
            if study.seen.is_written and (is_shared or not whole.is_readable):
                depends_on = study.hidden or (
                    f"which {'blow' if _context(named[0].decision) else 'call'} this is",
                )
            yield _plan(study, formula, depends_on, is_split, goal)


def _plan(
    study: _Study, formula: str | None, depends_on: tuple[str, ...], is_split: bool, goal: str
) -> Plan:
    seen, clauses, notes = study.seen, study.clauses, []
    decision, frame = seen.decision, seen.frame
    if not clauses:
        clauses, share = fitting.rough_clauses(seen, 4)
        needed = listing(map(str, _plain(seen.needed(seen.basis(is_readable=False)), seen)))
        notes.append(
            f"This is a rule of thumb, which is right {_of_the_time(share)}. The whole tactic "
            f"has {frame.count + seen.omitted:,} situations, and depends on {needed}."
        )
    elif cost_of(clauses) > _HARD_TO_REMEMBER:
        rough, share = fitting.rough_clauses(seen, 3)
        if share >= 0.8:
            notes.append(
                f"Roughly: {'; '.join(_lines(_rules(rough)))}. That is right {_of_the_time(share)}."
            )
    if seen.omitted:
        notes.append(f"The `states` limit leaves room for only the {frame.count:,} likeliest.")
    notes.append(_given_away(seen, goal))
    if depends_on and not seen.is_usual:
        notes.append(f"No formula on that line can do this: it depends on {_listed(depends_on)}.")
    elif seen.is_written and not (formula or depends_on or seen.omitted):
        notes.append("A formula for it would be too long, or need a value that no file can spell.")
    shown = [each for each in seen.columns if each.type != OPAQUE]
    last = {"options": seen.options, "usually": seen.usual, "best": seen.pick, "loss": seen.loss}
    columns = [*shown, *last.values()]
    return Plan(
        decision.name,
        decision.chooser,
        decision.note.description if decision.note else "",
        decision.op.span.source.name,
        decision.op.span.line,
        _context(decision) if is_split else "",
        _rules(clauses),
        bool(study.clauses) and not seen.omitted,
        seen.is_usual,
        tuple(notes),
        formula,
        depends_on,
        frame.count,
        Situations(
            (*map(str, shown), *last),
            tuple(each.type for each in columns),
            tuple(frame[each] for each in columns),
        ),
    )


def _lines(rules: Sequence[Rule]) -> list[str]:
    lines = [f"{choice} when {when}" for when, choice in rules[:-1]]
    return [*lines, f"{'otherwise' if lines else 'always'} {rules[-1].choice}"]


def _of_the_time(share: float) -> str:
    """Rounded down, and short of 100, since it is wrong somewhere."""
    return f"{min(floor(share * 100), 99)}% of the time"


def _plain(needed: Sequence[Feature], seen: Observations) -> Iterable[str]:
    names = (
        str(f) if f in seen.columns else "usually" if f is seen.usual else "from" for f in needed
    )
    return dict.fromkeys(names)


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def _context(decision: Decision) -> str:
    site = decision.path[0]
    blow = " attacks ".join(each.label for each in site.roles.values())
    return " and ".join(filter(None, (blow, site.occasion)))


def _rules(clauses: fitting.Clauses) -> tuple[Rule, ...]:
    rules: list[Rule] = []
    for action, together in groupby(clauses, lambda clause: clause.action.meaning):
        whens = [" and ".join(test.meaning.written() for test in each.tests) for each in together]
        if all(whens) and len(", or ".join(whens)) <= _LONGEST_ROW:
            whens = [", or ".join(whens)]
        rules += (Rule(when, str(action)) for when in (whens if all(whens) else [""]))
    return tuple(rules)


def _in_units(loss: float, goal: str) -> str:
    """`goal` is as `most` takes it."""
    name, equals, label = goal.partition("=")
    if equals:
        return f'{100 * loss:.3g}% in the chance of the ending "{label.strip()}"'
    if name_key(name) == "rounds":
        return f"{loss:.3g} round{'s' * (f'{loss:.3g}' != '1')} on average"
    return f"{loss:.3g} in the mean {name.strip()}"


def _given_away(seen: Observations, goal: str) -> str:
    frame, found = seen.frame, seen.pick.type
    picks, usuals, losses, reaches = (
        frame[f] for f in (seen.pick, seen.usual, seen.loss, seen.reach)
    )
    wrong = [row for row in range(frame.count) if picks[row] != usuals[row]]
    if not wrong:
        return "The usual choice is already the best."
    row = max(wrong, key=lambda n: (reaches[n] and reaches[n] * losses[n], losses[n]))
    shown = [each for each in seen.columns if each.type != OPAQUE and frame[each][row] is not None]
    where = ", ".join(f"{each} = {brief(frame[each][row], each.type)}" for each in shown[:8])
    usual, pick = (brief(values[row], found) for values in (usuals, picks))
    gain = f"{pick} is better by {_in_units(float(min(losses[row], 1e300)), goal)}"
    if not losses[row] or losses[row] == inf:
        gain = f"that gives up the goal, but {pick} doesn't"
    if frame.count == 1 or not where:
        return f"The usual choice is {usual}, and {gain}."
    return (
        f"The usual choice is wrong in {len(wrong):,} of {frame.count:,} situations. It costs most "
        f"at {where}. There the usual choice is {usual}, and {gain}."
    )
