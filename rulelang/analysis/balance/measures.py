"""A sweep's answers boiled down for comparison: each measure has one figure a cell."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from attrs import evolve, frozen

from rulelang.analysis.balance.answers import Answer, FightAnswer, Outputs
from rulelang.analysis.balance.axes import has_member
from rulelang.analysis.balance.figures import NOT_APPLICABLE, Figure, difference, value_label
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
from rulelang.analysis.case import battle_of, side_names
from rulelang.check import messages
from rulelang.diagnostics import Fault, RuleError
from rulelang.engine.api.ruleset import Pipeline
from rulelang.engine.values import export
from rulelang.names import name_key, shorten
from rulelang.program.nodes import Slot
from rulelang.program.types import NUMBER

A = TypeVar("A", bound=Answer)
DRAW, BEST, USUAL = "draw", "best play", "usual play"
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
    #: The output's key, or "" for one of a fight's own figures.
    output: str
    stat: Stat
    #: What measures that are listed together have in common, such as an output's name.
    subject: str
    #: Under its subject, such as `mean` or `at least 5`.
    label: str
    #: By itself, such as `mean taken` or `chance: over by round 3`.
    title: str
    figures: tuple[Figure, ...]
    #: Whether it is about the goal or the condition, and so wasn't asked for as a statistic.
    is_extra: bool = False

    @property
    def is_chance(self) -> bool:
        return any(figure.is_chance for figure in self.figures)


def check_odds_stats(sweep: Sweep, of: Sequence[str], stats: Sequence[Stat]) -> None:
    """Fails if a statistic makes no sense for one of these outputs."""
    for key in of:
        for stat in stats:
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
                is_choice = sweep.pipelines[0].result(key).type.form == "choice"
                misfits.insert(
                    0 if is_choice and stat.names_a_value else len(misfits), (stat, error)
                )
    for stat, misfit in misfits:
        if all(measure.stat != stat for measure in measures):
            raise misfit
    return measures


def check_fight_stats(sweep: Sweep, stats: Sequence[Stat], after: int | None) -> None:
    for stat in (stat for stat in stats if after is not None and stat.last_round > after):
        message = f"The fight is called off before round {stat.last_round:,}."
        raise Fault("bad-statistic", message, "Ask about an earlier round.").at(None)
    labels = ending_labels(sweep)
    for stat in stats if labels else ():
        if stat.kind == "ending" and name_key(stat.argument) not in map(name_key, labels):
            raise messages.examples.unknown_ending(stat.argument, labels).at(None)


def usual_fight_stats(sweep: Sweep, rounds: int | None) -> list[Stat]:
    """A grid has only the mean, which needs no round-by-round figures."""
    if len(sweep.axes) > 1 or (sweep.axes and are_battles(sweep) and rounds is None):
        return [MEAN]
    return [MEAN, MEDIAN, *[Stat("atmost", rounds)] * (rounds is not None and bool(sweep.axes))]


def fight_measures(
    sweep: Sweep, cells: Sequence[Cell[FightAnswer]], stats: Sequence[Stat]
) -> list[Measure]:
    """Without `stats`, the usual ones; and on one axis, the endings."""
    labels, answers = ending_labels(sweep), [cell.answer for cell in cells if cell.answer]
    spellings = {name_key(label): label for label in labels} | {label: label for label in labels}
    spellings |= {key: name for p in sweep.pipelines for key, name in side_names(p).items()}
    is_battle, is_called_off = are_battles(sweep), any(a.after is not None for a in answers)
    is_asked, stats = bool(stats), stats or _usual_endings(sweep, answers)

    def subject(stat: Stat) -> str:
        if stat.kind not in ("ending", "never"):
            return "Rounds until the end"
        return "Who wins" if is_battle else "How it ends"

    def measure(stat: Stat) -> Measure:
        label = stat_title(stat, of_fight=True)
        if stat.kind == "ending":
            label = spellings.get(label) or spellings[name_key(label)]
        elif stat == NEVER and (is_called_off or any(answer.trials for answer in answers)):
            label = "still going" if is_called_off else "unfinished"
        title = f"chance: {label}" if stat.is_chance else f"{label} rounds"
        if is_battle and stat.kind == "ending":
            title = "chance of a draw" if label == DRAW else f"chance to win for {label}"
        heading = subject(stat if is_asked else stats[0])
        label = label if stat.is_chance or heading == subject(stat) else title
        figures = _figures(cells, lambda _, answer: answer.figure(stat))
        return Measure("", stat, heading, label, title, figures)

    return [measure(stat) for stat in stats]


def given_measure(cells: Sequence[Cell[A]], when: str, subject: str) -> Measure:
    title = f"chance that {when}"
    figures = _figures(cells, lambda _, answer: answer.given or NOT_APPLICABLE)
    return Measure("", Stat("when"), subject, title, title, figures, is_extra=True)


def play_measures(goal: Measure, cells: Sequence[Cell[A]]) -> list[Measure]:
    """The goal with best play and as usual; and in a listing, the difference."""
    usual = _figures(cells, lambda _, answer: answer.play.usual if answer.play else NOT_APPLICABLE)
    plays = {BEST: goal.figures, USUAL: usual}
    if len(cells[0].at) == 1:
        plays["difference"] = tuple(map(difference, goal.figures, usual))
    subject = goal.title[0].upper() + goal.title[1:]
    return [
        Measure(goal.output, goal.stat, subject, play, f"{goal.title}, {play}", figures, True)
        for play, figures in plays.items()
    ]


def are_battles(sweep: Sweep) -> bool:
    return all(map(battle_of, sweep.pipelines))


def ending_labels(sweep: Sweep) -> list[str]:
    return list(dict.fromkeys(end.label for p in sweep.pipelines for end in p.procedure.endings))


def _usual_endings(sweep: Sweep, answers: Sequence[FightAnswer]) -> list[Stat]:
    """What matters in a battle is who wins, and in a fight that is called off, if it ended."""
    may_stall = any(answer.figure(NEVER).value for answer in answers)
    is_called_off = any(answer.after is not None for answer in answers)
    lengths = [] if is_called_off else usual_fight_stats(sweep, answers[0].rounds)
    endings = [Stat("ending", label) for label in ending_labels(sweep)]
    if not are_battles(sweep):
        if len(sweep.axes) > 1:
            return lengths or [NEVER]
        endings += [NEVER] * may_stall
        return lengths + endings * (len(endings) > 1 or is_called_off)
    if len(sweep.axes) > 1:
        firsts = dict.fromkeys(p.procedure.endings[0].label for p in sweep.pipelines)
        return [Stat("ending", label) for label in firsts]
    if not any(answer.endings[DRAW].value for answer in answers):
        endings.remove(Stat("ending", DRAW))
    return [*endings, *[NEVER] * may_stall, *lengths]


def _figures(cells: Sequence[Cell[T]], read: Callable[[Cell[T], T], Figure]) -> tuple[Figure, ...]:
    return tuple(
        read(cell, cell.answer) if cell.answer else GAPS[cell.gap.kind if cell.gap else "missing"]
        for cell in cells
    )


def _usual_stats(
    sweep: Sweep, cells: Sequence[Cell[Outputs]], key: str, is_alone: bool
) -> list[Stat]:
    types = [pipeline.result(key).type for pipeline in sweep.pipelines]
    if all(found.is_numeric for found in types):
        return [MEAN, SPREAD, MEDIAN, ZERO] if is_alone else [MEAN]
    if all(found.form == "flag" for found in types):
        return [MEAN]
    if len({found.form for found in types}) == 1 and (types[0].is_named or types[0].form == "text"):
        seen = {value for cell in cells if cell.answer for value in cell.answer.get(key, ())}
        members = dict.fromkeys(member for found in types for member in found.positions)
        if len(seen) <= _FEW_VALUES:
            return [Stat("is", value) for value in members or sorted(seen) if value in seen]
    return [MODE]


def _odds_measure(sweep: Sweep, cells: Sequence[Cell[Outputs]], key: str, stat: Stat) -> Measure:
    read = _for_each_ruleset(sweep, key, stat)
    slots = [pipeline.result(key) for pipeline in sweep.pipelines]

    def figure(cell: Cell[Outputs], answer: Outputs) -> Figure:
        which = cell.at[0] if len(read) > 1 else 0
        own = read[which]
        if not own:
            return NOT_APPLICABLE
        return answer.figure(own, key, slots[which].type) if key in answer else NOT_APPLICABLE

    slot, named = next((slot, own) for slot, own in zip(slots, read, strict=True) if own)
    if named.names_a_value:
        named = evolve(named, argument=value_label(named.argument, slot.type))
    subject, label, figures = slot.name.spelling, stat_title(named), _figures(cells, figure)
    title = f"{label}{' of' * (stat == SPREAD)} {subject}"
    if any(each.is_chance for each in figures):
        chance_that = f"chance that {subject} is {label.removeprefix('is ')}"
        title = f"chance of {subject}" if stat == MEAN else chance_that
    return Measure(key, stat, subject, label, title, figures)


def _for_each_ruleset(sweep: Sweep, key: str, stat: Stat) -> list[Stat | None]:
    """The statistic with its value read as each one's output has it; None if it lacks the value."""
    slots = [pipeline.result(key) for pipeline in sweep.pipelines]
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
