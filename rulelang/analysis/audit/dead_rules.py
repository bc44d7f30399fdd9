"""Rules and fields that no result depends on. A rule is left out, to see if anything changes."""

import shlex
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain, combinations

from attrs import evolve

from rulelang.analysis.audit.fields import unread_fields
from rulelang.analysis.audit.findings import Finding, Names
from rulelang.analysis.audit.groups import line_of, sentence
from rulelang.analysis.audit.space import Settings, Space
from rulelang.analysis.audit.trials import Blow, Trials, command_for
from rulelang.analysis.audit.work import Work
from rulelang.analysis.balance.sweep import Gap
from rulelang.analysis.diff.compare import compare
from rulelang.analysis.diff.outcomes import OutOfWork
from rulelang.analysis.rules import Rewrite, Rule, place_of, rewritten, rules_in, rules_of
from rulelang.diagnostics import RuleError
from rulelang.engine.api.ruleset import Ruleset
from rulelang.syntax import tree

#: What checking and compiling cost, for each character of the files.
_CHARACTER_COST = 20
_MIXTURES, _REACH = 400, 100
_SWITCH = "rule_that_the_audit_turns_off"


def dead_rules(rules: Ruleset, work: Work) -> Iterator[Finding]:
    """A rule may matter only under a choice that isn't usual, so the others are tried too."""
    cost = _CHARACTER_COST * sum(len(each.span.source.text) for each in rules.documents)

    def rebuilt(rewrite: Rewrite) -> Ruleset | None:
        work.spend(cost)
        with suppress(RuleError):
            return rewritten(rules, lambda node: (new := rewrite(node)) and _simplified(new))
        return None

    if not (whole := rebuilt(lambda node: node)):
        raise OutOfWork
    trials = [Trials(Space(pipeline, {}), work) for pipeline in whole.values()]
    listed = rules_in(rules)
    switched = rebuilt(_switches(rules))
    matters = dict(_by_switch(rules, trials, switched)) if switched else {}
    dead: set[int] = set()
    for rule in listed:
        if matters.get(rule.key) or id(rule.node) in dead:
            continue
        if not (less := rebuilt(rule.without)):
            continue
        pairs = [(own, own.variant(less)) for own in trials if rule.key not in matters]
        if _matters(pairs, {}) or _shows(whole, less, work):
            continue
        dead.update(map(id, tree.walk(*_held(rule))))
        is_shared = sum(place_of(other, rules) == place_of(rule, rules) for other in listed) > 1
        place, line = place_of(rule, rules, has_column=is_shared), line_of(rule.span, rules)
        yield Finding(
            "dead-rule",
            sentence(f"{rule.title}, at {line}, changed no result in any case tried"),
            [rule.owner],
            shlex.join([*command_for("diff", rules), "--without", place]),
            frozenset([(rule.owner, " ".join(rule.span.text.split()))]),
            1,
        )


def _held(rule: Rule) -> Sequence[tree.Node]:
    """The rules under a dead branch go without saying."""
    if not isinstance(node := rule.node, tree.If):
        return ()
    return node.otherwise if rule.is_otherwise else node.then


def _switches(rules: Ruleset) -> Rewrite:
    """Gives each procedure an input that turns off one of its rules, so one compilation serves."""
    procedures, switched = rules.program.declared.procedures, dict[int, list[tuple[int, Rule]]]()
    for procedure in procedures.values():
        for number, rule in enumerate(rules_of(procedure), 1):
            switched.setdefault(id(rule.node), []).append((number, rule))
    lacking = set(procedures)

    def rewrite(node: tree.Node) -> tree.Node:
        span = node.span
        name = tree.Name(span, _SWITCH, _SWITCH)
        if isinstance(node, tree.Procedure) and node.name.key in lacking:
            lacking.remove(node.name.key)
            port = tree.Slot(span, "input", name, None, tree.Literal(span, "whole", 0))
            return evolve(node, parts=(port, *node.parts))
        for number, rule in switched.get(id(node), ()):
            node = rule.unless(
                node, tree.Binary(span, name, "==", tree.Literal(span, "whole", number))
            )
        return node

    return rewrite


def _by_switch(
    rules: Ruleset, trials: Sequence[Trials], switched: Ruleset
) -> Iterator[tuple[Hashable, bool]]:
    for own in trials:
        pairs = [(own, own.variant(switched))]
        procedure = rules.program.declared.procedures[own.pipeline.name]
        for number, rule in enumerate(rules_of(procedure), 1):
            yield rule.key, _matters(pairs, {_SWITCH: str(number)})


def _simplified(node: tree.Node) -> tree.Node | None:
    """With no battles, which are slow to check, and with choices often made at random."""
    if isinstance(node.item if isinstance(node, tree.Change) else node, tree.Battle):
        return None
    if isinstance(node, tree.Removal) and node.what.key == "battle":
        return None
    if not (isinstance(node, tree.Assignment) and isinstance(choice := node.value, tree.Decision)):
        return node
    span = choice.span

    def call(name: str, argument: tree.Expression) -> tree.Call:
        return tree.Call(span, tree.Name(span, name, name), (argument,))

    flags = tree.Collection(span, tuple(tree.Literal(span, "flag", flag) for flag in (False, True)))
    rolled = call("roll", call("die", choice.options or flags))
    # The share is each decision's own, so that it matters which of two is reached.
    is_usual = call("chance", tree.Literal(span, "number", Fraction(span.line, 2 * span.line + 1)))
    return evolve(node, value=tree.Conditional(span, is_usual, choice.usually, rolled))


def _matters(pairs: Sequence[tuple[Trials, Trials]], switch: Settings) -> bool:
    """Tries the likeliest cases in every procedure before the others in any."""
    return any(
        _differs(ours.blow(case), theirs.blow(case | switch))
        for stage in (_likely, _unlikely)
        for ours, theirs in pairs
        for case in stage(ours.space)
    )


def _likely(space: Space) -> Iterator[Settings]:
    options = space.pipeline.ruleset.program.options
    singles = sorted(space.departures, key=lambda single: single.keys() <= options.keys())
    return chain(space.around_home(), (space.home | single for single in singles))


def _unlikely(space: Space) -> Iterator[Settings]:
    yield from (case | switch for switch in space.switches for case in space.around_home())
    yield from space.mixtures(_MIXTURES)
    yield from (space.home | first | second for first, second in combinations(space.switches, 2))
    yield from chain(space.grid(), space.mixtures(_MIXTURES, _REACH))
    yield from (case | switch for switch in space.switches for case in space.grid())


def _differs(ours: Blow | Gap, theirs: Blow | Gap) -> bool:
    if isinstance(ours, Blow) and isinstance(theirs, Blow):
        return ours.mark != theirs.mark
    kinds = {each.kind if isinstance(each, Gap) else "answered" for each in (ours, theirs)}
    return len(kinds) > 1 and "too_large" not in kinds


def _shows(whole: Ruleset, less: Ruleset, work: Work) -> bool:
    """Its search follows the rule's own conditions, and it plays the fights."""
    effects = compare(whole, less, meter=work.meter).effects
    if any(each.cases or each.search.witnesses for each in effects):
        return True
    if work.meter.left < work.meter.limits.work // 100:
        raise OutOfWork
    return False


def dead_fields(trials: Sequence[Trials], cost: str | None) -> Iterator[Finding]:
    """Text is for reading, and `cost` is the audit's own."""
    for name, slots in unread_fields(trials[0].pipeline.ruleset.program).items():
        user = next(((t, a) for t in trials for a in t.space.axes if a.kind == name), None)
        unread = [slot.key for slot in slots if slot.type.leaf.form != "text" and slot.key != cost]
        if unread and user:
            own, axis = user
            entry = own.space.home[axis.key].strip("[]")
            values = own.space.samples(next(slot for slot in slots if slot.key == unread[0]))
            yield Finding(
                "dead-rule",
                sentence("no result depends on ", Names([f"`{name}.{k}`" for k in unread], "or")),
                [name, *unread],
                own.command("odds", own.space.home, {f"{name}.{entry}.{unread[0]}": values}),
                frozenset((name, key) for key in unread),
            )
