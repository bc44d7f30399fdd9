"""Numbers of which more is better, until it is worse; and flags that help, until they don't."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import chain, islice, pairwise

from rulelang.analysis.audit.fate import Fate
from rulelang.analysis.audit.fields import fields_read, values_of
from rulelang.analysis.audit.findings import Finding, Names
from rulelang.analysis.audit.groups import grouped, sentence
from rulelang.analysis.audit.space import Settings
from rulelang.analysis.audit.trials import LIKE, Blow, Trials

_MOST_TURNS = 3
#: Values of one number, in order, each with its fight.
_Fates = list[tuple[str, Fate]]


def reversals(trials: Trials) -> Iterator[Finding]:
    """For each number that has a role, under the settings nearest the defaults that show one."""
    space = trials.space
    for key, line in space.lines.items():
        if (party := space.parties.get(key)) and key not in trials.tracks:
            numbers = [k for k in space.lines if k != key and space.parties.get(k) in (party, "")]
            others = chain(space.switches, *map(space.nearby, numbers))
            cases = chain(space.around_home(), (space.home | other for other in others))
            yield from _reversals(trials, key, party, line, cases)


def field_reversals(trials: Trials) -> Iterator[Finding]:
    """As `reversals`, for the numbers in each role's default entry."""
    space, rules = trials.space, trials.pipeline.ruleset
    read = fields_read(rules.program, [trials.pipeline.procedure])
    for axis in (a for a in space.axes if a.party and a.kind in rules.program.kinds):
        entry, entries = space.home[axis.key], values_of(rules, axis.kind)
        for key, slot in rules.program.kinds[axis.kind].fields.items():
            if slot.type.is_numeric and (axis.kind, key) in read and entry in entries:
                # Only the values between those that the entries have, and just beyond.
                own = [fields[key] for fields in entries.values()]
                line = space.line(slot, entries[entry][key], [min(own), max(own)])
                line = [value for value in line if min(own) - 1 <= Fraction(value) <= max(own) + 1]
                cases = (case for case in space.around_home() if case[axis.key] == entry)
                path = f"{axis.kind}.{entry}.{key}"
                # Each value is compiled anew, so one turn must do.
                yield from islice(_reversals(trials, path, axis.party, line, cases), 1)


def _reversals(
    trials: Trials, key: str, party: str, line: Sequence[str], cases: Iterable[Settings]
) -> Iterator[Finding]:
    """One for each place where it turns. A turn at the defaults needs no other."""
    seen: set[tuple[str, ...]] = set()
    for case in cases:
        found = _reversal(trials, key, party, line, case)
        if found and (turn := tuple(found.figures)) not in seen:
            seen.add(turn)
            yield found
            if case == trials.space.home or len(seen) == _MOST_TURNS:
                return


def _reversal(
    trials: Trials, key: str, party: str, line: Sequence[str], case: Settings
) -> Finding | None:
    *path, name = key.split(".")
    axis = next((a for a in trials.space.axes if path == [a.kind, case[a.key]]), None)
    quick = f"{LIKE}{axis.key}.{name}" if axis else key
    blows = {value: trials.blow(case | {quick: value}) for value in line}
    harms = {value: blow.mean_harm for value, blow in blows.items() if isinstance(blow, Blow)}
    # Fights cost more, so away from the defaults a turn must first show in one blow.
    is_usual = case == trials.space.home and key in trials.space.lines
    if not is_usual and _is_monotonic(list(harms.values())):
        return None

    def fates_at(setting: str, values: Iterable[str]) -> _Fates:
        fights = ((value, trials.fight(case | {setting: value})) for value in values)
        return [(value, fate) for value, fate in fights if isinstance(fate, Fate)]

    own, fates = 1 if party == "defender" else -1, fates_at(quick, harms)
    steps = [own * s for (_, a), (_, b) in pairwise(fates) if (s := b.compared(a))]
    if len(set(steps)) < 2:
        return None
    # One peak is a rise that turns. Anything else goes by its two ends.
    trend = own * fates[-1][1].compared(fates[0][1]) or sum(steps)
    is_more = steps == sorted(steps, reverse=True) or trend > 0
    turn = _first_turn(fates if is_more else fates[::-1], own)
    # What a copy of an entry shows must hold of the entry itself.
    if not (turn := _first_turn(fates_at(key, dict(turn)), own)):
        return None
    (good, at_best), *between, (bad, at_worse) = turn
    level = [value for value, _ in between]
    measure, *figures, gap = at_best.beside(at_worse)
    group = next(grouped(trials, [_bearing(trials, quick, party, case, (good, bad))]))
    owner = f" in {axis.values[path[1]]}" if axis else ""
    no_better = ", and ", Names(level), " no better"
    return Finding(
        "reversal",
        sentence(
            f"{'more' if is_more else 'less'} `{name}`{owner} mostly helps the {party}, "
            f"but {bad} is worse than {good}",
            *no_better * bool(level),
            *group.setting(has_parties=False),
        ),
        [name, *path[1:], *group.about],
        trials.command("fight", case | group.first, {key: (good, *level[:3], bad)}),
        frozenset([(trials.pipeline.name, name)]),
        len(level) + gap,  # the longer the stretch with no gain, the graver
        measure,
        {f"at {good}": figures[0], f"at {bad}": figures[1]},
    )


def _is_monotonic(numbers: list[Fraction]) -> bool:
    return numbers in (sorted(numbers), sorted(numbers, reverse=True))


def _first_turn(fates: _Fates, own: int) -> _Fates:
    """From the first of the best so far, to the first that is worse. Empty if none is."""
    best = 0
    for at, (_, fate) in enumerate(fates):
        if (edge := own * fate.compared(fates[best][1])) < 0:
            return fates[best : at + 1]
        best = at if edge else best
    return []


def _bearing(
    trials: Trials, key: str, party: str, case: Settings, values: Sequence[str]
) -> Settings:
    """The case, naming too the role's numbers that aren't 0 and that the turn depends on."""
    space = trials.space

    def turn(setting: Settings) -> bool | None:
        first, second = (trials.blow(case | setting | {key: value}) for value in values)
        if isinstance(first, Blow) and isinstance(second, Blow):
            return first.mean_harm < second.mean_harm
        return None

    named = {
        other: usual
        for other in space.lines
        if other not in (key, *case, *trials.tracks) and space.parties.get(other) == party
        if (usual := space.usual_text(other)) and usual != "0"
        if any(turn(setting) not in (turn({}), None) for setting in space.nearby(other))
    }
    return named | {k: value for k, value in case.items() if space.home.get(k) != value}


def fickle_flags(trials: Trials) -> Iterator[Finding]:
    """A defender's flag that helps in most cases, and does harm in some."""
    space = trials.space
    for switch in space.switches:
        ((key, value),) = switch.items()
        if space.parties.get(key) != "defender" or value != "yes" or key in trials.tracks:
            continue
        helps, harms = 0, list[Settings]()
        for case in space.grid():
            without, having = trials.blow(case), trials.blow(case | switch)
            if isinstance(without, Blow) and isinstance(having, Blow):
                helps += having.mean_harm < without.mean_harm
                harms += [case] * (having.mean_harm > without.mean_harm)
        fates = {
            frozenset(case.items()): (having_fate, fate)
            for case in (harms if helps > len(harms) else ())
            if isinstance(having_fate := trials.fight(case | switch), Fate)
            if isinstance(fate := trials.fight(case), Fate) and having_fate.compared(fate) < 0
        }
        for group in grouped(trials, (dict(sorted(case)) for case in fates)):
            measure, worse, better, gap = Fate.beside(*fates[frozenset(group.first.items())])
            yield Finding(
                "backfires",
                sentence(
                    f"`{key}` mostly helps the defender, but makes things worse",
                    *group.setting(has_parties=False),
                ),
                [key, *group.about],
                trials.command("fight", group.first, {key: ()}),
                group.facts(key),
                gap,
                measure,
                {"with it": worse, "without": better},
            )
