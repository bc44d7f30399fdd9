"""What single blows show: who can't be hurt, what heals, and what fails or never ends."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from fractions import Fraction
from functools import cache, partial

from rulelang.analysis.audit.fate import Fate
from rulelang.analysis.audit.findings import Finding, Names
from rulelang.analysis.audit.groups import Group, grouped, line_of, sentence
from rulelang.analysis.audit.space import Settings
from rulelang.analysis.audit.trials import LIKE, Blow, Trials
from rulelang.analysis.balance.figures import Figure
from rulelang.analysis.balance.sweep import Gap
from rulelang.program.types import FLAG

#: A blow that hurts no more often than this is worth a look at what it takes.
_RARE = Fraction(1, 10)
_MOST_EXCEPTIONS = 2
#: For each combination of entries, the single departures under which it hurts.
_Exceptions = dict[frozenset[tuple[str, str]], list[Settings]]


def harmless(trials: Trials) -> Iterator[Finding]:
    if trials.space.has_roles and trials.defenders_tracks:
        exceptions = _exceptions(trials)
        for need, group in _flawed(trials, _what_it_takes(trials)):
            # With a rolled start, other starts than the one tried may be open to it.
            fates = (trials.fights.get(frozenset(case.items())) for case in group.cases())
            if need != "never" or not any(isinstance(f, Fate) and f.falls.value for f in fates):
                yield group.finding(partial(_immunity, need, exceptions))


def _what_it_takes(trials: Trials) -> Callable[[Blow], str | None]:
    """A rare flag without which it doesn't hurt; `never` or `not at first`; or else None."""
    outputs = trials.pipeline.outputs
    flags = [k for k, port in outputs.items() if port.type == FLAG and k not in trials.tracks]

    @cache
    def needed(blow: Blow) -> list[str]:
        rows = (dict(zip(outputs, row, strict=True)) for row in blow.joint or ())
        hurt = [
            r for r in rows if any(r[key] != blow.start[key] for key in trials.defenders_tracks)
        ]
        return [key for key in flags if blow.joint and all(row[key] for row in hurt)]

    # Every blow needs a flag such as `hit`, so that is no news.
    blows = {blow for blow in trials.blows.values() if isinstance(blow, Blow)}
    telling = {key for key in flags if any(key not in needed(blow) for blow in blows)}

    def takes(blow: Blow) -> str | None:
        if blow.changed.isdisjoint(trials.defenders_tracks):
            return "not at first" if blow.changed else "never"
        return next((k for k in needed(blow) if k in telling and blow.odds[k].mean <= _RARE), None)

    return takes


def _immunity(need: str, exceptions: _Exceptions, group: Group) -> Finding:
    trials, attackers = group.trials, group.names("attacker", "and") or ["a blow"]
    defenders = group.names("defender") or ["the defender"]
    shown = "--of", ",".join(trials.defenders_tracks)
    figures, weight = {}, 1 + group.size("defender") + group.size("attacker") / 1000
    if need in trials.pipeline.outputs:
        parts = [*attackers, " can hurt ", *defenders, f" only with `{need}`", *group.setting()]
        command = group.command("odds", *shown, "--when", f"not {need}")
        blow = trials.blows[frozenset(group.first.items())]
        assert isinstance(blow, Blow)
        figures[need] = Figure(blow.odds[need].mean, is_chance=True)
    else:
        is_all = str(attackers[0]).startswith("any ")
        verb = " can hurt " if is_all else " can't hurt "
        attackers[0] = f"no {str(attackers[0])[4:]}" if is_all else attackers[0]
        when = [" with a first blow"] * (need != "never")
        keys = (frozenset(case.items()) for case in group.cases())
        unless = _unless(each for key in keys for each in exceptions.get(key, ()))
        parts = [*attackers, verb, *defenders, *when, *group.setting(), *unless]
        command = group.command("odds", *shown)
    weight /= 1000 ** len(group.others)
    facts, measure = group.facts(need), "chance" * bool(figures)
    return Finding(
        "immune", sentence(*parts), group.about, command, facts, weight, measure, figures
    )


def _exceptions(trials: Trials) -> _Exceptions:
    found: _Exceptions = {}
    for key, blow in trials.blows.items():
        plain, others = trials.space.split(key)
        is_hurt = isinstance(blow, Blow) and not blow.changed.isdisjoint(trials.defenders_tracks)
        if is_hurt and len(others) == 1:
            found.setdefault(plain, []).append(others)
    return found


def _unless(departures: Iterable[Settings]) -> list[str | Names]:
    found: Settings = {}
    for departure in departures:
        found |= {key: found.get(key, value) for key, value in departure.items()}
    # Flags and choices are the likelier to be meant as a way through.
    said = sorted((f"{k}={v}" for k, v in found.items()), key=lambda text: text[-1].isdigit())
    more = ["the like"] * (len(said) > _MOST_EXCEPTIONS)
    return [", unless ", Names(said[:_MOST_EXCEPTIONS] + more, "or")] if said else []


def healing(trials: Trials) -> Iterator[Finding]:
    """A blow after which the defender can be further from an ending than before."""

    def healed(blow: Blow) -> str | None:
        own = (k for k, levels in blow.harm.items() if min(levels) < trials.level(k, blow.start[k]))
        return next(own, None)

    def word(track: str, group: Group) -> Finding:
        blow = trials.blows[frozenset(group.first.items())]
        assert isinstance(blow, Blow)
        before, facts = trials.level(track, blow.start[track]), group.facts("heals", track)
        chance = 1 - blow.harm[track].at_least(before)
        return Finding(
            "backfires",
            sentence(
                *(group.names("attacker", "and") or ["a blow"]),
                f" can heal the `{track}` of ",
                *(group.names("defender") or ["the defender"]),
                *group.setting(),
            ),
            [*group.about, track],
            trials.command("odds", group.first, {}, "--of", track),
            facts,
            (1 + len(facts)) / 1000 ** len(group.others),
            "chance",
            {_spelled(group): Figure(chance, is_chance=True)},
        )

    for track, group in _flawed(trials, healed) if trials.has_direction else ():
        yield group.finding(partial(word, track))


def _spelled(group: Group) -> str:
    return " and ".join(axis.values[group.first[axis.key]] for axis in group.axes) or "of that"


def _flawed(trials: Trials, flaw: Callable[[Blow], str | None]) -> Iterator[tuple[str, Group]]:
    """Among the blows that were tried. A switch is named only where the defaults lack the flaw."""
    cases: dict[str, list[Settings]] = {}
    known: dict[object, str | None] = {
        blow: flaw(blow) for blow in set(trials.blows.values()) if isinstance(blow, Blow)
    }

    for key, blow in trials.blows.items():
        if found := known.get(blow):
            plain, others = trials.space.split(key)
            is_new = trials.space.is_switch(others) and not known.get(trials.blows.get(plain))
            if not others or (is_new and not _is_over(trials, others)):
                cases.setdefault(found, []).append(dict(sorted(key)))
    return ((found, group) for found in cases for group in grouped(trials, cases[found]))


def _is_over(trials: Trials, switch: Settings) -> bool:
    """Whether it ends the fight before any blow, as `dead=yes` does."""
    fate = trials.fights.get(frozenset((trials.space.home | switch).items()))
    return isinstance(fate, Fate) and fate.rounds.value == 0


def failing(trials: Trials) -> Iterator[Finding]:
    """One finding for each place that fails, with the cases that depart least."""
    places: dict[Hashable, list[tuple[Settings, str, Gap]]] = {}
    for verb, answers in (("odds", trials.blows), ("fight", trials.fights)):
        for key, gap in answers.items():
            if any(name.startswith(LIKE) for name, _ in key):
                continue
            if isinstance(gap, Gap) and _is_flaw(gap, trials, dict(key)):
                first = gap.error.diagnostics[0]
                places.setdefault((first.code, first.span), []).append(
                    (dict(sorted(key)), verb, gap)
                )
    for failed in places.values():
        least, verb, gap = min(failed, key=lambda each: len(each[0]))
        others = {key: value for key, value in least.items() if key not in trials.space.home}
        alike = [
            case
            for case, own, _ in failed
            if own == verb and len(case) == len(least) and others.items() <= case.items()
        ]
        group, first = next(grouped(trials, alike)), gap.error.diagnostics[0]
        place = f" at {line_of(first.span, trials.pipeline.ruleset)}" if first.span else ""
        what = "A fight" if verb == "fight" else "A run"
        yield Finding(
            "fails",
            [f"{what} can fail{place}", *group.setting(has_parties=False), f": {first.message}"],
            group.about,
            trials.command(verb, least),
            frozenset([(trials.pipeline.name, first.code, first.span and first.span.text)]),
            1 / (1 + len(others)),
        )


def _is_flaw(gap: Gap, trials: Trials, case: Settings) -> bool:
    """Not if a value that the audit chose can't be read, or breaks a bound that reads another."""
    first = gap.error.diagnostics[0]
    if first.span and first.span.source.name not in trials.pipeline.ruleset.sources:
        return False
    is_outside = first.code == "out-of-bounds" and any(f"`{k}`" in first.message for k in case)
    return gap.kind == "failed" and not is_outside


def endless(trials: Trials) -> Iterator[Finding]:
    """Where there are roles, a blow that changes nothing is an immunity instead."""
    cases = []
    for key, fate in trials.fights.items():
        case, blow = dict(sorted(key)), trials.blows.get(key)
        plain, others = trials.space.split(key)
        is_immune = trials.space.has_roles and isinstance(blow, Blow) and not blow.changed
        is_switch = trials.space.is_switch(others)
        is_new = not others or (is_switch and not _may_stall(trials.fights.get(plain)))
        cases += [case] * (_may_stall(fate) and is_new and not is_immune)

    def word(group: Group) -> Finding:
        fate = trials.fights[frozenset(group.first.items())]
        assert isinstance(fate, Fate)
        return Finding(
            "endless",
            sentence("a fight may never end", *group.setting(has_parties=False)),
            group.about,
            group.command("fight"),
            group.facts(),
            len(group.facts()) / 1000 ** len(group.others),
            "chance",
            {_spelled(group): fate.never},
        )

    return (group.finding(word) for group in grouped(trials, cases))


def _may_stall(fate: Fate | Gap | None) -> bool:
    return isinstance(fate, Fate) and bool(fate.never.value)
