"""Sets entries beside one another: those that backfire, play alike, or are never the better."""

from collections.abc import Hashable, Iterable, Iterator, Sequence, Set
from functools import cache
from itertools import accumulate, chain, combinations, permutations, product, repeat
from typing import Any

from rulelang.analysis.audit.fate import Fate
from rulelang.analysis.audit.fields import fields_read, values_of
from rulelang.analysis.audit.findings import Finding, Names
from rulelang.analysis.audit.groups import Group, grouped, sentence
from rulelang.analysis.audit.space import Axis, Settings
from rulelang.analysis.audit.trials import Blow, Trials
from rulelang.analysis.balance.sweep import Gap
from rulelang.dice.values import Dice

_MIXTURES = 150
#: An entry's fields, by their keys.
Amounts = dict[str, Any]


class Standings:
    """Each value of an axis, with its fight against each combination of the other axes."""

    def __init__(self, trials: Trials, axis: Axis) -> None:
        self.trials, self.axis = trials, axis
        self.foes = list(trials.space.grid(axis))
        rows = {
            value: tuple(
                trials.fights.get(frozenset(self.case(value, foe).items())) for foe in self.foes
            )
            for value in axis.values
        }
        self.rows: dict[str, Any] = {value: row for value, row in rows.items() if None not in row}
        self.edges, self.standing = cache(self._edges), cache(self._standing)
        self.blows = cache(self._blows)
        #: Pairs of blows of which the first has proved no worse for the defender.
        self.settled: set[tuple[Blow, Blow]] = set()

    def case(self, value: str, foe: Settings) -> Settings:
        return {self.axis.key: value} | foe

    def _edges(self, first: str, second: str) -> list[int | None]:
        """Against each foe: 1 if the first is the better for its owner, or None if unknown."""
        self.trials.work.spend(500 + 50 * len(self.foes))
        return [self.edge(*pair) for pair in zip(self.rows[first], self.rows[second], strict=True)]

    def _blows(self, value: str) -> list[tuple[Settings, Blow | Gap]]:
        """Against each foe, under each departure from the defaults."""
        departures = self.trials.space.departures
        cases = (self.case(value, foe) | each for each in departures for foe in self.foes)
        return [(case, self.trials.blow(case)) for case in cases]

    def _standing(self, value: str) -> float:
        """From -1, if it is the worst against every foe, to 1."""
        wins = sum(sum(filter(None, self.edges(value, other))) for other in self.rows)
        return wins / len(self.rows) / len(self.foes)

    def edge(self, ours: Any, theirs: Any) -> int | None:
        if isinstance(ours, Fate) and isinstance(theirs, Fate):
            return ours.compared(theirs) * (1 if self.axis.party == "defender" else -1)
        refused = [isinstance(each, Gap) and each.kind == "refused" for each in (ours, theirs)]
        return 0 if all(refused) else None

    def spelled(self, values: Sequence[str], joiner: str = "and") -> Names:
        return Names([self.axis.values[value] for value in values], joiner)


def backfiring(table: Standings) -> Iterator[Finding]:
    """Protection that is the better against most foes, yet the worse against some; or than none."""
    trials, axis = table.trials, table.axis
    if axis.party != "defender":
        return
    amounts = _amounts(table)
    bare = [value for value in table.rows if not any(amounts[value].values())]
    found: dict[tuple[str, tuple[int, ...]], list[str]] = {}
    for greater, lesser in permutations(table.rows, 2):
        edges = table.edges(greater, lesser)
        worse = tuple(at for at, edge in enumerate(edges) if edge == -1)
        is_larger = edges.count(1) >= len(worse) and _is_larger(amounts[greater], amounts[lesser])
        is_greater = lesser in bare or is_larger or 3 * edges.count(1) >= 2 * len(edges)
        if worse and is_greater and greater not in bare:
            found.setdefault((greater, worse), []).append(lesser)
    merged: dict[tuple[tuple[int, ...], tuple[str, ...]], list[str]] = {}
    for (greater, worse), lessers in found.items():
        merged.setdefault((worse, tuple(lessers)), []).append(greater)
    for (worse, lesser_ones), greaters in merged.items():
        for group in grouped(trials, (table.foes[at] for at in worse)):
            yield _backfire(table, group, greaters, lesser_ones)
    for value in () if bare else table.rows:
        yield from _worse_than_nothing(table, value, amounts[value])


def _backfire(
    table: Standings, group: Group, greaters: Sequence[str], lessers: Sequence[str]
) -> Finding:
    trials, axis, foe = table.trials, table.axis, group.first
    at = next(n for n, each in enumerate(table.foes) if each == foe)
    # The further apart they stand over all foes, the less it looks like a fair trade.
    pairs = {
        pair: table.rows[pair[0]][at].beside(table.rows[pair[1]][at])
        for pair in product(greaters, lessers)
    }
    leads = {(a, b): abs(table.standing(a) - table.standing(b)) for a, b in pairs}
    greater, lesser = max(pairs, key=lambda pair: (leads[pair], pairs[pair][-1]))
    measure, worse, better, gap = pairs[greater, lesser]
    # Tables mostly run from light to heavy, so a later entry that loses is the greater surprise.
    is_later = list(axis.values).index(greater) > list(axis.values).index(lesser)

    def narrowed(facts: Set[Any]) -> list[Finding]:
        firsts, seconds = ({fact[side] for fact in facts} for side in (0, 1))
        kept = [a for a in greaters if a in firsts], [b for b in lessers if b in seconds]
        return [_backfire(table, group, *kept)]

    return Finding(
        "backfires",
        sentence(
            table.spelled(greaters),
            f" protect{'s' * (len(greaters) == 1)} worse than ",
            table.spelled(lessers, "or"),
            *_against(group),
        ),
        [*greaters, *lessers, *group.about],
        trials.command("fight", foe, {axis.key: (greater, lesser)}),
        frozenset((*pair, trials.pipeline.name) for pair in pairs),
        (leads[greater, lesser] + gap / 100) / (1 if is_later else 10),
        measure,
        {axis.values[greater]: worse, axis.values[lesser]: better},
        narrowed,
    )


def _against(group: Group) -> list[str | Names]:
    foes = group.names("attacker")
    own = group.names("defender")
    return [*[" against "] * bool(foes), *foes, *[", with "] * bool(own), *own, *group.setting()]


def _amounts(table: Standings) -> dict[str, Amounts]:
    """Each entry's fields that the rules read. A choice's members have only their rank."""
    pipeline, kind = table.trials.pipeline, table.axis.kind
    if kind not in pipeline.ruleset.program.kinds:
        return {value: {"": rank} for rank, value in enumerate(table.axis.values)}
    read = fields_read(pipeline.ruleset.program, [pipeline.procedure])
    entries = values_of(pipeline.ruleset, kind)
    return {
        value: {
            key: own.bonus if isinstance(own, Dice) and not own.members else own
            for key, own in entries[value.strip("[]")].items()
            if (kind, key) in read
        }
        for value in table.rows
    }


def _is_larger(ours: Amounts, theirs: Amounts) -> bool:
    gaps = [own - theirs[key] for key, own in ours.items() if type(own) is type(theirs[key]) is int]
    return any(gaps) and min(gaps) >= 0


def _worse_than_nothing(table: Standings, value: str, amounts: Amounts) -> Iterator[Finding]:
    """Its dice at 0 stand for no protection, as do its numbers if none is positive."""
    trials, axis = table.trials, table.axis
    numbers = [key for key, own in amounts.items() if type(own) is int and key]
    zeroed = [key for key, own in amounts.items() if isinstance(own, Dice)]
    zeroed += [key for key in numbers if amounts[key]] * all(amounts[key] <= 0 for key in numbers)
    nothing = {f"{axis.kind}.{value}.{key}": "0" for key in zeroed}
    pairs = {
        at: (ours, trials.fight(table.case(value, foe) | nothing))
        for at, (foe, ours) in enumerate(zip(table.foes, table.rows[value], strict=True))
        if nothing
    }
    worse = [table.foes[at] for at, pair in pairs.items() if table.edge(*pair) == -1]
    for group in grouped(trials, worse):
        ours, theirs = pairs[table.foes.index(group.first)]
        assert isinstance(ours, Fate) and isinstance(theirs, Fate)
        measure, own, without, gap = ours.beside(theirs)
        usual = {f"{axis.kind}.{value}.{key}": (str(amounts[key]), "0") for key in zeroed}
        yield Finding(
            "backfires",
            sentence(
                table.spelled([value]),
                " makes things worse: it would protect better with ",
                Names([f"`{key}`" for key in zeroed]),
                " at 0",
                *_against(group),
            ),
            [value, *zeroed, *group.about],
            trials.command("fight", table.case(value, group.first), usual),
            group.facts(value, "none"),
            gap,
            measure,
            {axis.values[value]: own, "at 0": without},
        )


def twins(kind: str, users: Sequence[tuple[Trials, Axis]]) -> list[list[str]]:
    """The sets of entries that no case tells apart, in any procedure that takes one."""
    lists = [{value.strip("[]"): value for value in axis.values} for _, axis in users]
    classes = [[key for key in lists[0] if all(key in own for own in lists)]]
    for (trials, axis), values in zip(users, lists, strict=True):
        space = trials.space
        foes = list(space.grid(axis))
        blows = chain(
            (foe | departure for departure in ({}, *space.departures) for foe in foes),
            (space.home | single for single in space.singles()),
            space.mixtures(_MIXTURES),
        )
        fights = foes if trials.pipeline.procedure.endings else []
        asks: Iterable[tuple[Any, Settings]] = chain(
            zip(repeat(trials.blow), blows), zip(repeat(trials.fight), fights)
        )
        for ask, case in asks:
            split: dict[Hashable, list[str]] = {}
            for number, alike in enumerate(classes):
                for key in alike:
                    answer = ask(case | {axis.key: values[key]})
                    split.setdefault((number, _mark(answer)), []).append(key)
            if not (classes := [alike for alike in split.values() if len(alike) > 1]):
                return []
        # With no answer at the defaults, nothing is known of them.
        classes = [
            alike
            for alike in classes
            if any(isinstance(trials.blow(f | {axis.key: values[alike[0]]}), Blow) for f in foes)
        ]
    return classes


def _mark(answer: Blow | Fate | Gap) -> Hashable:
    return answer.kind if isinstance(answer, Gap) else answer


def twins_finding(trials: Trials, axis: Axis, alike: Sequence[str]) -> Finding:
    trials.work.spend(50 * len(alike) ** 2)  # each pair of them is a fact
    values = [value for value in axis.values if value.strip("[]") in alike]
    foes = [other.key for other in trials.space.axes if other is not axis][:1]
    by = {axis.key: values, **dict.fromkeys(foes, ())}
    verb = "fight" if trials.pipeline.procedure.endings else "odds"
    return Finding(
        "twins",
        sentence(
            Names([axis.values[value] for value in values]), " play alike in every case tried"
        ),
        alike,
        trials.command(verb, trials.space.home if trials.space.axes[2:] else {}, by),
        frozenset((axis.kind, *pair) for pair in combinations(sorted(alike), 2)),
        len(alike) + (axis.party == "defender") * 100,
    )


def dominated(table: Standings, cost: str | None) -> Iterator[Finding]:
    """Each such entry is listed once, under whichever of its betters is better than the most."""
    trials, axis = table.trials, table.axis
    rules = trials.pipeline.ruleset
    fields = values_of(rules, axis.kind) if axis.kind in rules.program.kinds else {}
    prices = {value: fields.get(value.strip("[]"), {}).get(cost or "", 0) for value in table.rows}
    is_priced = any(cost in own for own in fields.values())
    beaten: dict[str, list[str]] = {}
    # A combatant's rolled field has no one value to compare.
    for better, worse in permutations((v for v in table.rows if prices[v] is not None), 2):
        edges = set(table.edges(better, worse))
        is_ahead = 1 in edges or prices[better] < prices[worse]
        if edges <= {0, 1} and is_ahead and prices[better] <= prices[worse]:
            beaten.setdefault(better, []).append(worse)
    listed: set[str] = set()
    for better in sorted(beaten, key=lambda value: -len(beaten[value])):
        worse_ones = [w for w in beaten[better] if w not in listed and _holds(table, better, w)]
        listed.update(worse_ones)
        if worse_ones:
            yield _domination(table, better, worse_ones, cost if is_priced else None)


def _holds(table: Standings, better: str, worse: str) -> bool:
    """Whether no other setting turns it round. A fight settles what one blow leaves in doubt."""
    trials, rows = table.trials, (table.blows(better), table.blows(worse))
    trials.work.spend(20 * len(rows[0]))
    for (our_case, ours), (their_case, theirs) in zip(*rows, strict=True):
        if isinstance(theirs, Gap):
            continue
        if isinstance(ours, Gap):
            return False
        pair = (ours, theirs) if table.axis.party == "defender" else (theirs, ours)
        is_plain = pair in table.settled or (trials.signs and _is_gentler(*pair))
        fights = map(trials.rough_fight, (our_case, their_case))
        if not is_plain and table.edge(*fights) not in (0, 1):
            return False
        table.settled.add(pair)
    return True


def _is_gentler(first: Blow, second: Blow) -> bool:
    """Whether, on every track, each amount of harm is no likelier to be reached."""
    for key, ours in first.harm.items():
        theirs = second.harm[key]
        steps = (
            ours.weights.get(level, 0) * theirs.total - theirs.weights.get(level, 0) * ours.total
            for level in sorted({*ours, *theirs})
        )
        if min(accumulate(steps)) < 0:
            return False
    return True


def _domination(table: Standings, better: str, worse: Sequence[str], cost: str | None) -> Finding:
    trials, axis = table.trials, table.axis
    edges = table.edges(better, worse[0])
    at = edges.index(1) if 1 in edges else 0
    group = next(grouped(trials, [table.foes[at]]))
    ours, theirs = table.rows[better][at], table.rows[worse[0]][at]
    measure, figures = "", {}
    if isinstance(ours, Fate) and isinstance(theirs, Fate):
        measure, own, other, _ = ours.beside(theirs)
        figures = {axis.values[worse[0]]: other, axis.values[better]: own}
    is_one, subject = len(worse) == 1, (trials.pipeline.name, axis.key)
    foes = [other.key for other in trials.space.axes if other is not axis][:1]
    by = {axis.key: (*worse, better) if len(worse) < 3 else (), **dict.fromkeys(foes, ())}
    foe = "".join(part if isinstance(part, str) else part.text(1) for part in group.names(None))
    return Finding(
        "dominated",
        sentence(
            table.spelled(worse),
            f" never {'does' if is_one else 'do'} better in a fight than ",
            table.spelled([better]),
            f", whose `{cost}` is no higher" * bool(cost),
            *Group(trials, {}, {}).setting(),
        ),
        [*worse, better],
        trials.command("fight", group.first, by, *["--show", f"{axis.key}.{cost}"] * bool(cost)),
        frozenset((*subject, value) for value in worse),
        len(worse) if cost else -1 / len(worse),  # without a price, that is how gear is meant to be
        measure + f" against {foe}" * bool(foe and measure),
        figures,
        lambda facts: [
            _domination(table, better, [v for v in worse if (*subject, v) in facts], cost)
        ],
    )
