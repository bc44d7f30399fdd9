"""Runs each check in turn, the cheapest and gravest first, and says what was covered."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any, Literal

from attrs import evolve

from rulelang.analysis.audit import blows, dead_rules, entries, reversals
from rulelang.analysis.audit.fields import unread_fields
from rulelang.analysis.audit.findings import CODES, Audit, Code, Finding, Omission, ranked
from rulelang.analysis.audit.space import Axis, Space, bad_setting
from rulelang.analysis.audit.trials import Trials
from rulelang.analysis.audit.work import Work
from rulelang.analysis.balance.sweep import Gap
from rulelang.analysis.diff.settings import switched
from rulelang.diagnostics import Fault
from rulelang.engine.api.ruleset import Pipeline, Ruleset
from rulelang.limits import Meter
from rulelang.names import choices, counted, listing, name_key, shorten
from rulelang.program.decisions import decisions_of

#: What a check looks at, the codes that it looks for, and the check.
_Check = tuple[str, Sequence[Code], Callable[[], Iterable[Finding] | None]]
#: An audit varies the entries; or the other settings too; or also leaves out each rule.
Depth = Literal["entries", "settings", "rules"]
#: The codes that need to know what is better, and for whom.
_DIRECTED: tuple[Code, ...] = "backfires", "reversal", "dominated"
_MIXTURES = 300
#: Each check may have only half of what is left, so an audit starts with this many `work` limits.
_PATIENCE = 3


def audit(
    ruleset: Ruleset,
    settings: Mapping[str, Any] | None = None,
    *,
    procedure: str | None = None,
    cost: str | None = None,
    meter: Meter | None = None,
    on_progress: Callable[[float], None] | None = None,
) -> Audit:
    """`settings` fixes inputs and options, and `cost` names a field of which less is better.

    What the `work` limit leaves out is listed, and raises nothing.
    """
    fixed = ruleset.instance.reader.by_key(settings, "settings")
    cost = cost and name_key(cost)
    keys = [procedure] if procedure else procedures_of(ruleset)
    _check_arguments(ruleset, [ruleset[key] for key in keys] or [ruleset.default], fixed, cost)
    ruleset = switched(ruleset, fixed)
    for key in keys:
        if error := bad_setting(ruleset[key], fixed):
            raise error
    meter = meter or Meter(ruleset.limits, units=_PATIENCE * ruleset.limits.work)
    has_all = not fixed and len(keys) == len(procedures_of(ruleset))
    depth: Depth = "rules" if has_all else "settings"
    found = examine(ruleset, keys, fixed, cost, Work(meter), depth, on_progress)
    # Narrowing would keep every answer alive.
    return evolve(found, findings=[evolve(each, narrowed=None) for each in found.findings])


def procedures_of(ruleset: Ruleset) -> list[str]:
    return [key for key in ruleset if key not in ruleset.program.battles]


def examine(
    ruleset: Ruleset,
    procedures: Sequence[str],
    fixed: Mapping[str, Any],
    cost: str | None,
    work: Work,
    depth: Depth,
    on_progress: Callable[[float], None] | None = None,
) -> Audit:
    trials = [Trials(Space(ruleset[key], fixed), work) for key in procedures]
    trials.sort(key=lambda each: not each.has_direction)
    checks = list(islice(_checks(trials, cost), len(trials) + 1 if depth == "entries" else None))
    if depth == "rules":
        checks.append(("dead rules", ["dead-rule"], partial(dead_rules.dead_rules, ruleset, work)))
    found: list[Finding] = []
    for done, (what, codes, check) in enumerate(checks, 1):
        with work.share(what, *codes):
            for finding in check() or ():  # those before the work runs out still stand
                found.append(finding)
        if on_progress:
            on_progress(done / len(checks))
    for each in trials:
        for read in (blows.harmless, blows.healing, blows.failing, blows.endless):
            found += read(each)
    found += dead_rules.dead_fields(trials, cost)
    missed = list(_not_covered(trials, work, cost))
    if depth != "rules":
        missed.append(Omission("Dead rules, which need every procedure and setting."))
    unfinished = frozenset(code for codes in work.unfinished.values() for code in codes)
    return Audit(ruleset.name, ranked(found), list(_covered(trials, work)), missed, unfinished)


def _checks(all_trials: Sequence[Trials], cost: str | None) -> Iterator[_Check]:
    for trials in all_trials:
        yield "combinations of entries", CODES, partial(_play_grid, trials)
    directed = [trials for trials in all_trials if trials.has_direction]
    tables: list[entries.Standings] = []

    def backfires() -> Iterator[Finding]:
        tables.extend(entries.Standings(t, a) for t in directed for a in t.space.axes if a.party)
        for table in tables:
            yield from entries.backfiring(table)

    yield "protection that backfires", ["backfires"], backfires
    for trials in directed:
        yield "reversals", ["reversal"], partial(reversals.reversals, trials)
    for trials in all_trials:
        codes: list[Code] = ["fails", "immune", "endless", "backfires"]
        yield "other settings", codes, partial(_play_departures, trials)
    for trials in directed:
        yield "flags that backfire", ["backfires"], partial(reversals.fickle_flags, trials)
        yield "reversals in fields", ["reversal"], partial(reversals.field_reversals, trials)
    users: dict[str, list[tuple[Trials, Axis]]] = {}
    for trials in all_trials:
        for axis in trials.space.axes:
            users.setdefault(axis.kind, []).append((trials, axis))

    def twins() -> Iterator[Finding]:
        for kind, own in users.items():
            yield from (entries.twins_finding(*own[0], s) for s in entries.twins(kind, own))

    yield "twins", ["twins"], twins
    yield (
        "dominated entries",
        ["dominated"],
        lambda: (found for table in tables for found in entries.dominated(table, cost)),
    )


def _play_grid(trials: Trials) -> None:
    for ask in (trials.blow, *[trials.fight] * bool(trials.pipeline.procedure.endings)):
        for case in trials.space.grid():
            ask(case)


def _play_departures(trials: Trials) -> None:
    space = trials.space
    for single in space.singles():
        trials.blow(space.home | single)
    for switch in space.switches if trials.pipeline.procedure.endings else ():
        trials.fight(space.home | switch)
    for departure in space.departures:
        for case in space.grid():
            trials.blow(case | departure)
    for case in space.mixtures(_MIXTURES):
        trials.blow(case)


def _covered(all_trials: Sequence[Trials], work: Work) -> Iterator[str]:
    for trials in all_trials:
        space = trials.space
        grid = " against ".join(f"each `{a.key}` ({len(a.values):,})" for a in space.axes)
        count = sum(1 for _ in space.singles())
        tried = [grid, counted(count, "other setting") if count or not grid else ""]
        given = [f"{key}={value}" for key, value in space.stand_ins.items()]
        yield (
            f"`{trials.pipeline.name}`, with {', and '.join(filter(None, tried))}"
            + f", {', '.join(given)} standing in" * bool(given)
        )


def _not_covered(all_trials: Sequence[Trials], work: Work, cost: str | None) -> Iterator[Omission]:
    rules = all_trials[0].pipeline.ruleset
    if not any(trials.space.has_roles for trials in all_trials):
        yield Omission(
            "Who is immune, what backfires, reversals and dominated entries. For those, mark "
            "inputs with roles, as in `defender input armor` and `attacker input weapon`.",
            codes=("immune", "endless", *_DIRECTED),
        )
    elif not any(trials.has_direction for trials in all_trials):
        yield Omission(
            "What backfires, reversals and dominated entries, which need the defender's `until`.",
            codes=_DIRECTED,
        )
    elif not cost and (spare := _spare_number(rules)):
        yield Omission(
            f"Prices. If `{spare}` is one, name it as the cost, to count it in what is dominated.",
            f"Add `--cost {spare}`.",
        )
    if any(decisions_of(trials.pipeline.procedure) for trials in all_trials):
        yield Omission(
            "Best play. Each choice is the usual one, except in the search for dead rules."
        )
    if rules.program.battles:
        yield Omission("The battles themselves.")
    for space in (trials.space for trials in all_trials):
        if space.whole_size > rules.limits.cases:
            yield Omission(
                f"The later entries in `{space.pipeline.name}`, past the `cases` limit.",
                "Raise it with --limit cases=..., or fix an input.",
            )
    answers = (each for t in all_trials for each in (*t.blows.values(), *t.fights.values()))
    if large := sum(isinstance(each, Gap) and each.kind == "too_large" for each in answers):
        yield Omission(f"{counted(large, 'case')}, too large to work out quickly.")
    if work.unfinished:
        yield Omission(
            f"The rest of: {', '.join(work.unfinished)}. The `work` limit ran out.",
            "Raise it with --limit work=..., or fix an input.",
        )


def _spare_number(rules: Ruleset) -> str | None:
    slots = chain(*unread_fields(rules.program).values())
    return next((slot.key for slot in slots if slot.type.is_numeric), None)


def _check_arguments(
    rules: Ruleset, pipelines: Sequence[Pipeline], fixed: Mapping[str, Any], cost: str | None
) -> None:
    for key in fixed:
        if not any(pipeline.setting(key) for pipeline in pipelines):
            rules.instance.reader.expanded({key: None}, pipelines[0].procedure)  # says what it has
    kinds = rules.program.kinds.values()
    numbers = {key for kind in kinds for key, slot in kind.fields.items() if slot.type.is_numeric}
    if cost and cost not in numbers:
        message = f"No kind has a field called `{shorten(cost)}` that is a number."
        raise Fault("unknown-field", message, choices(cost, sorted(numbers), "There are")).at(None)
    if pipelines[0].name in rules.program.battles:
        message = f"`{pipelines[0].name}` is a battle, and an audit looks at procedures."
        raise Fault(
            "bad-argument", message, f"Its procedures are {listing(procedures_of(rules))}."
        ).at(None)
