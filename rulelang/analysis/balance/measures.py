"""A sweep's answers boiled down for comparison: each measure has one figure a cell."""

from collections.abc import Callable, Sequence
from typing import Any

from attrs import evolve, frozen

from rulelang.analysis.balance.answers import FightAnswer, Outputs
from rulelang.analysis.balance.axes import has_member
from rulelang.analysis.balance.figures import NOT_APPLICABLE, Figure, odds_figure, value_label
from rulelang.analysis.balance.statistics import (
    MEAN,
    MEDIAN,
    MODE,
    NEVER,
    SPREAD,
    ZERO,
    Stat,
    stat_title,
)
from rulelang.analysis.balance.sweep import Cell, Sweep, T
from rulelang.diagnostics import Fault, RuleError
from rulelang.engine.api.ruleset import Pipeline
from rulelang.engine.values import export
from rulelang.names import listing, name_key, shorten
from rulelang.program.nodes import Slot
from rulelang.program.types import NUMBER

#: The word that stands in a cell with no answer.
GAPS = {
    "refused": Figure("refused"),
    "missing": NOT_APPLICABLE,
    "too_large": Figure("too large"),
    "failed": Figure("failed"),
}
#: An output that isn't a number has a measure for each of its values, if they are this few.
_FEW_VALUES = 6


@frozen
class Measure:
    #: The output's key, or "" for a fight.
    output: str
    stat: Stat
    #: The output in the author's spelling, or "" for a fight.
    subject: str
    #: Such as `mean` or `at least 5`.
    label: str
    figures: tuple[Figure, ...]

    @property
    def is_chance(self) -> bool:
        return any(figure.is_chance for figure in self.figures)

    @property
    def title(self) -> str:
        """Such as `mean taken`, `chance of taken at least 5` or `chance: over by round 3`."""
        if not self.is_chance:
            return f"{self.label}{' of' * (self.stat == SPREAD)} {self.subject or 'rounds'}"
        if not self.subject:
            return f"chance: {self.label}"
        if self.stat == MEAN:
            return f"chance of {self.subject}"
        return f"chance that {self.subject} is {self.label.removeprefix('is ')}"


def check_odds_stats(sweep: Sweep, of: Sequence[str], stats: Sequence[Stat]) -> None:
    """Fails if a statistic makes no sense for one of these outputs."""
    for key in of:
        for stat in stats if key in sweep.pipelines[0].outputs else ():
            _for_each_ruleset(sweep, key, stat)


def odds_measures(
    sweep: Sweep,
    cells: Sequence[Cell[Outputs]],
    of: Sequence[str],
    stats: Sequence[Stat],
) -> list[Measure]:
    """Without `stats`, those that suit each output. A statistic that suits none is an error."""
    measures = []
    misfits: list[tuple[Stat, RuleError]] = []
    for key in of:
        is_alone = len(of) == 1 and len(sweep.axes) < 2
        for stat in stats or _usual_stats(sweep, cells, key, is_alone):
            try:
                measures.append(_odds_measure(sweep, cells, key, stat))
            except RuleError as error:
                # If a member was misspelled, a choice has the most to say about it.
                is_choice = sweep.pipelines[0].outputs[key].type.form == "choice"
                misfits.insert(
                    0 if is_choice and stat.names_a_value else len(misfits), (stat, error)
                )
    for stat, misfit in misfits:
        if all(measure.stat != stat for measure in measures):
            raise misfit
    return measures


def check_fight_stats(sweep: Sweep, stats: Sequence[Stat]) -> None:
    labels = ending_labels(sweep)
    for stat in stats if labels else ():
        if stat.kind == "ending" and name_key(stat.argument) not in map(name_key, labels):
            message = f"No `until` has the label `{shorten(stat.argument)}`."
            raise Fault("unknown-ending", message, f"The endings are {listing(labels)}.").at(None)


def usual_fight_stats(sweep: Sweep, rounds: int | None) -> list[Stat]:
    """A grid has only the mean, which needs no round-by-round figures."""
    if len(sweep.axes) > 1:
        return [MEAN]
    return [MEAN, MEDIAN, *[Stat("atmost", rounds)] * (rounds is not None and bool(sweep.axes))]


def fight_measures(
    sweep: Sweep, cells: Sequence[Cell[FightAnswer]], stats: Sequence[Stat], rounds: int | None
) -> list[Measure]:
    """Without `stats`, the usual ones; and on one axis, the endings."""
    labels, answers = ending_labels(sweep), [cell.answer for cell in cells if cell.answer]
    if not stats:
        may_stall = any(answer.figure(NEVER).value for answer in answers)
        endings = [Stat("ending", label) for label in labels] if len(labels) + may_stall > 1 else []
        more = [*endings, *[NEVER] * may_stall] if len(sweep.axes) < 2 else []
        stats = [*usual_fight_stats(sweep, rounds), *more]
    spellings = {name_key(label): label for label in labels} | {label: label for label in labels}

    def measure(stat: Stat) -> Measure:
        label = stat_title(stat, of_fight=True)
        if stat.kind == "ending":
            label = spellings.get(label) or spellings[name_key(label)]
        elif stat == NEVER and any(answer.trials for answer in answers):
            label = "unfinished"
        return Measure("", stat, "", label, _figures(cells, lambda _, answer: answer.figure(stat)))

    return [measure(stat) for stat in stats]


def ending_labels(sweep: Sweep) -> list[str]:
    return list(dict.fromkeys(end.label for p in sweep.pipelines for end in p.procedure.endings))


def _figures(cells: Sequence[Cell[T]], read: Callable[[Cell[T], T], Figure]) -> tuple[Figure, ...]:
    return tuple(
        read(cell, cell.answer) if cell.answer else GAPS[cell.gap.kind if cell.gap else "missing"]
        for cell in cells
    )


def _usual_stats(
    sweep: Sweep, cells: Sequence[Cell[Outputs]], key: str, is_alone: bool
) -> list[Stat]:
    types = [pipeline.outputs[key].type for pipeline in sweep.pipelines]
    if all(found.is_numeric for found in types):
        return [MEAN, SPREAD, MEDIAN, ZERO] if is_alone else [MEAN]
    if all(found.form == "flag" for found in types):
        return [MEAN]
    if len({found.form for found in types}) == 1 and (types[0].is_named or types[0].form == "text"):
        seen = {value for cell in cells if cell.answer for value in cell.answer[key]}
        members = dict.fromkeys(member for found in types for member in found.positions)
        if len(seen) <= _FEW_VALUES:
            return [Stat("is", value) for value in members or sorted(seen) if value in seen]
    return [MODE]


def _odds_measure(sweep: Sweep, cells: Sequence[Cell[Outputs]], key: str, stat: Stat) -> Measure:
    read = _for_each_ruleset(sweep, key, stat)
    slots = [pipeline.outputs[key] for pipeline in sweep.pipelines]

    def figure(cell: Cell[Outputs], answer: Outputs) -> Figure:
        which = cell.at[0] if len(read) > 1 else 0
        own = read[which]
        if not own:
            return NOT_APPLICABLE
        return odds_figure(own, answer[key], slots[which].type, answer.trials)

    slot, named = next((slot, own) for slot, own in zip(slots, read, strict=True) if own)
    if named.names_a_value:
        named = evolve(named, argument=value_label(named.argument, slot.type))
    return Measure(key, stat, slot.name.spelling, stat_title(named), _figures(cells, figure))


def _for_each_ruleset(sweep: Sweep, key: str, stat: Stat) -> list[Stat | None]:
    """The statistic with its value read as each one's output has it; None if it lacks the value."""
    slots = [pipeline.outputs[key] for pipeline in sweep.pipelines]
    for slot in slots:
        if stat.needs_numbers and not (slot.type.is_numeric or slot.type.form == "flag"):
            raise Fault(
                "not-numeric",
                f"`{key}` is {slot.type.in_words()}, so it has no {stat_title(stat)}.",
                "Ask for the chance of one value with `--stat is=VALUE`, or for `--stat mode`."
                + " `--stat at-least=VALUE` works too." * (slot.type.form == "choice"),
            ).at(slot.name.span)
        if stat.names_a_value and stat.kind != "is" and slot.type.form != "choice":
            message = (
                f"`{key}` is {slot.type.in_words()}, so it can't be {shorten(stat_title(stat))}."
            )
            hint = "Give a number, as in `at-least=5`. Only a choice's members have an order."
            raise Fault("not-ordered", message, hint).at(slot.name.span)
    if not stat.names_a_value:
        return [stat] * len(slots)
    having = [has_member(slot, stat.argument) for slot in slots]
    return [
        evolve(stat, argument=_value(pipeline, slot, stat)) if has or not any(having) else None
        for pipeline, slot, has in zip(sweep.pipelines, slots, having, strict=True)
    ]


def _value(pipeline: Pipeline, slot: Slot, stat: Stat) -> Any:
    if stat == ZERO and slot.type.form == "flag":
        return False
    wanted = NUMBER if slot.type.is_numeric else slot.type
    reader = pipeline.ruleset.instance.reader
    return export(reader.read_as(wanted, stat.argument, slot.key, slot.name.span), wanted)
