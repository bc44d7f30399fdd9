"""A diff's effects on one procedure, as tables with the largest moves first."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from rulelang.analysis.balance.figures import ENDLESS, Figure
from rulelang.analysis.diff.effects import Difference, Effects
from rulelang.analysis.diff.moves import ENDING, FIGHT, TOGETHER, Move
from rulelang.names import counted, shorten
from rulelang.report.document.blocks import Block, Paragraph, Table, say
from rulelang.report.numbers import ROUNDED

_MOST_PLACES = 8
#: What to call each kind of `Gap` that one side can have alone.
FAILURES = {"refused": "refused", "failed": "fails"}
#: An ending has a column if its chance moves in most cases, and somewhere by this much.
_TELLING_SHIFT = Fraction(1, 20)


def _headline(effects: Effects, cases: Sequence[Difference], of: Sequence[str]) -> list[str]:
    """The figures to sort by: those asked for, or the output that says most; then the fight.

    Where a fight can end in several ways, who wins says more than one round's tracks do.
    """
    moves: dict[str, list[Move]] = {}
    for move in (move for case in cases for move in case.moves if _is_overall(move)):
        moves.setdefault(move.subject, []).append(move)

    widest = max(map(len, moves.values()), default=0)

    def worth(name: str) -> tuple[bool, ...]:
        return (
            moves[name][0].statistic == "mean",
            effects.results[name].role == "output",
            name in effects.random,
            2 * len(moves[name]) >= widest,
        )

    # Among equals the last, since rules tend to list the parts before the total.
    ranked = sorted((name for name in effects.results if name in moves), key=worth)
    endings = [
        name
        for name, found in moves.items()
        if found[0].of == ENDING
        and 2 * len(found) > widest
        and max(move.size for move in found) >= _TELLING_SHIFT
    ]
    ending = sorted(endings, key=lambda name: -sum(move.size for move in moves[name]))[:1]
    best = [name for name in ranked[-1:] if not ending or effects.results[name].role == "output"]
    chosen = [name for name in of if name in effects.results] or best
    return chosen + ending + [FIGHT] * (FIGHT in moves)


def largest_first(
    effects: Effects, cases: Sequence[Difference], of: Sequence[str]
) -> list[Difference]:
    names = _headline(effects, cases, of)

    def sizes(case: Difference) -> list[Fraction | float]:
        found = {m.subject: m for m in case.moves if not m.same_mean}
        if case.is_new:
            return [found[name].new or 0 if name in found else 0 for name in names]
        rest = max((move.size for move in case.moves), default=0)
        return [*(found[name].size if name in found else 0 for name in names), rest]

    return sorted(cases, key=sizes, reverse=True)


class EffectTables:
    def __init__(self, effects: Effects, of: Sequence[str], most: int | None) -> None:
        self.effects, self.of, self.most = effects, of, most
        self.titles = [each.slot.name.spelling for each in effects.varied]

    def blocks(self) -> Iterator[Block]:
        effects = self.effects
        moved = [case for case in effects.cases if case.moves and not case.is_new]
        added = [case for case in effects.cases if case.moves and case.is_new]
        failing = [case for case in effects.cases if case.old_failure or case.new_failure]
        if failing:
            yield Paragraph(say("Refused or failing on one side:"))
            rows = [[*self._labels(case), *_states(case)] for case in failing]
            yield from self._table(["was", "now"], rows, figures=0)
        if moved:
            yield from self._moved(largest_first(effects, moved, self.of))
        if added:
            yield Paragraph(say("New, in {}:", counted(len(added), "combination")))
            names = _headline(effects, added, self.of)
            if not self.most or (len(added) == 1 and not self.of):
                names = [*effects.results, FIGHT]
            yield from self._main(largest_first(effects, added, self.of), names)
        if effects.cases and effects.refused:
            refused = counted(effects.refused, "combination")
            yield Paragraph(say("Both sides refuse {}.", refused), is_note=True)

    def _moved(self, cases: Sequence[Difference]) -> Iterator[Block]:
        names = _headline(self.effects, cases, self.of)
        if self.titles:
            share = f"{len(cases):,} of {counted(self.effects.total, 'combination')}"
            yield Paragraph(say("{} moved, largest first:", share))
        in_main = [case for case in cases if any(_is_main(move, names) for move in case.moves)]
        if in_main:
            yield from self._main(in_main, names)
        others = [(c, m) for c in cases for m in c.moves if not _is_main(m, names)]
        others.sort(key=lambda pair: pair[1].size, reverse=True)
        shown = others
        if self.most:
            # Each other figure where it moved most. With no main table, each case has a row too.
            largest = {move.of: move for _, move in reversed(others)}
            each_case = {case.values: move for case, move in reversed(others) if not in_main}
            wanted = {id(move) for move in (*largest.values(), *each_case.values())}
            shown = [(case, move) for case, move in others if id(move) in wanted]
        if shown and in_main:
            is_part = len(shown) < len(others)
            yield Paragraph(say("Other figures" + ", each where it moved most" * is_part + ":"))
        if shown:
            rows = [[*self._labels(c), self._figure(m), _shift(m)] for c, m in shown]
            yield from self._table(["figure", "old -> new"], rows, figures=1)
        listed = {case.values for case in in_main} | {case.values for case, _ in shown}
        if unlisted := len(cases) - len(listed):
            more = counted(unlisted, "more combination")
            yield Paragraph(say("{} moved only in these figures. --all lists them.", more))

    def _main(self, cases: Sequence[Difference], names: Sequence[str]) -> Iterator[Block]:
        found = [{m.subject: m for m in case.moves if _is_main(m, names)} for case in cases]
        titles = {name: self._figure(move) for moves in found for name, move in moves.items()}
        names = [name for name in names if name in titles]
        rows = [
            [*self._labels(case), *(_cell(case, name, moves.get(name)) for name in names)]
            for case, moves in zip(cases, found, strict=True)
        ]
        yield from self._table([titles[name] for name in names], rows, figures=len(names))

    def _table(self, header: list[str], rows: list[list[str]], figures: int) -> Iterator[Block]:
        header = [*self.titles, *header]
        right = frozenset(range(len(header) - figures, len(header)))
        yield Table(header, rows[: self.most], right, len(self.titles))
        if self.most and len(rows) > self.most:
            yield Paragraph(say("And {} more. --all lists them.", f"{len(rows) - self.most:,}"))

    def _labels(self, case: Difference) -> list[str]:
        pairs = zip(self.effects.varied, case.values, strict=True)
        return [each.values[value] for each, value in pairs]

    def _figure(self, move: Move) -> str:
        value = shorten(move.value, 120)
        if move.of == FIGHT and move.statistic == "mean":
            return "mean rounds"
        if move.of == FIGHT:
            return f"chance to end on round {value} (same mean)"
        if move.of == ENDING:
            return "chance never to end" if not value else f'chance to end "{value}"'
        if move.of == TOGETHER:
            return f"chance of {value} together"
        name = self.effects.results[move.of].name.spelling
        if move.statistic == "mean":
            return f"mean {name}"
        if move.value == "yes":
            return f"chance of {name}"
        return f"chance that {name} is {value}" + " (same mean)" * move.same_mean


def _is_overall(move: Move) -> bool:
    """Whether it is a mean, or the chance of a flag or ending, and not of one value of many."""
    return move.statistic == "mean" or move.value == "yes" or move.of == ENDING


def _is_main(move: Move, names: Sequence[str]) -> bool:
    return move.subject in names and _is_overall(move)


def _cell(case: Difference, name: str, move: Move | None) -> str:
    if move:
        return _shift(move, case.is_new)
    return "same" if case.was_fought or not name.startswith((FIGHT, ENDING)) else "not compared"


def _states(case: Difference) -> list[str]:
    failures = case.old_failure, case.new_failure
    was, now = (
        f"{FAILURES[gap.kind]}: {shorten(gap.message, 200)}" if gap else "works" for gap in failures
    )
    return ["-" if case.is_new else was, now]


def _shift(move: Move, is_new: bool = False) -> str:
    values = (move.new,) if is_new else (move.old, move.new)
    is_chance = move.statistic == "chance"
    return " -> ".join(told_apart([ENDLESS if v is None else Figure(v, is_chance) for v in values]))


def told_apart(figures: Sequence[Figure]) -> list[str]:
    """An old figure and a new one, with enough decimals to show a move that is certain."""
    old, new = figures[0], figures[-1]
    if isinstance(old.value, str) or isinstance(new.value, str) or old.margin or new.margin:
        return list(map(ROUNDED, figures))
    if abs(Fraction(old.value) - Fraction(new.value)) <= old.error + new.error:
        return list(map(ROUNDED, figures))
    for places in range(2, _MOST_PLACES + 1):
        if (was := ROUNDED(old, places)) != (now := ROUNDED(new, places)):
            return [was, now]
    return [was, f"a trace {'more' if new.value > old.value else 'less'}"]
