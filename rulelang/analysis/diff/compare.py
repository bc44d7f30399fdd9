"""What differs between two rulesets, and what that does to play."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from attrs import frozen

from rulelang.analysis.balance.arithmetic import Arithmetic
from rulelang.analysis.balance.questions import FightQuestion
from rulelang.analysis.diff.battles import BattleEffect, battle_effects, battle_meter
from rulelang.analysis.diff.changes import Change, changes_between
from rulelang.analysis.diff.combinations import Reach
from rulelang.analysis.diff.effects import Comparison, Effects
from rulelang.analysis.diff.examples import ExampleReport, old_examples_in
from rulelang.analysis.diff.terms import Interner, Terms
from rulelang.diagnostics import Diagnostic, RuleError
from rulelang.engine.api.ruleset import Ruleset
from rulelang.limits import Meter
from rulelang.names import choices, shorten
from rulelang.program.nodes import Slot


@frozen
class Diff:
    old: str
    new: str
    #: The inputs and options that were fixed on both sides.
    settings: Mapping[str, Any]
    changes: Sequence[Change]
    #: For each procedure that both sides have. There are none if no change could affect play.
    effects: Sequence[Effects]
    #: None if no change could affect play.
    examples: ExampleReport | None
    #: For each battle of the new rules that a change may have reached.
    battles: Sequence[BattleEffect] = ()
    #: The places in a revision that were read as `rulelang upgrade` would rewrite them.
    upgraded: Sequence[Diagnostic] = ()


def compare(
    old: Ruleset,
    new: Ruleset,
    settings: Mapping[str, Any] | None = None,
    procedure: str | Sequence[str] | None = None,
    *,
    meter: Meter | None = None,
    arithmetic: Arithmetic = Arithmetic.FRACTIONS_FIRST,
) -> Diff:
    """All of it is held to one `work` limit, but for the battles, unless a `meter` is given.

    What that leaves out is listed, and raises nothing. `arithmetic` is for the battles.
    """
    settings = new.instance.reader.by_key(settings, "settings")
    names = [key for key in new if key in old or key in new.program.battles]
    if procedure is not None:
        wanted = [procedure] if isinstance(procedure, str) else procedure
        names = [new[key].name for key in wanted]
        names = [key if key in new.program.battles else old[key].name for key in names]
    _check_settings(old, new, names, settings)
    interner = Interner()
    terms = Terms(old, interner), Terms(new, interner)
    changes = changes_between(*terms)
    if not any(change.affects_play for change in changes):
        return Diff(old.name, new.name, settings, changes, (), None)

    for_battles, meter = meter or battle_meter(new.limits), meter or Meter(new.limits)
    # Each part gets a share of what is left, so that one costly question can't starve the rest.
    with meter.capped(meter.left // 3):
        examples = old_examples_in(new, old, meter)
    before, after = (
        rules.with_options({k: v for k, v in settings.items() if k in rules.program.options})
        for rules in (old, new)
    )
    reach = Reach(*terms)
    battles = [key for key in names if key in new.program.battles]
    names = [key for key in names if key not in battles and key not in old.program.battles]
    comparisons = [Comparison(before[key], after[key], settings, reach) for key in names]
    # The smallest go first, so that what they leave of their shares goes to the largest.
    by_size = sorted(comparisons, key=lambda each: (not each.effects.is_same, each.effects.total))
    for part in (Comparison.run, Comparison.look_further):
        for done, comparison in enumerate(by_size):
            with meter.capped(meter.left // (len(names) - done)):
                part(comparison, meter)
    effects = [comparison.effects for comparison in comparisons]
    question = FightQuestion(arithmetic=arithmetic)
    fought = battle_effects(before, after, battles, settings, reach, question, for_battles)
    return Diff(old.name, new.name, settings, changes, effects, examples, list(fought))


def settable(rules: Ruleset, procedures: Sequence[str] | None = None) -> list[str]:
    """The options, and the inputs and tracks of these procedures or of all."""
    return [key for key, _ in _slots(rules, list(rules) if procedures is None else procedures)]


def _slots(rules: Ruleset, procedures: Sequence[str]) -> Iterator[tuple[str, Slot]]:
    yield from rules.program.options.items()
    for key in procedures:
        yield from rules[key].procedure.settable.items() if key in rules else ()


def _check_settings(
    old: Ruleset, new: Ruleset, procedures: Sequence[str], settings: Mapping[str, Any]
) -> None:
    owned = [
        (name, rules, slot) for rules in (old, new) for name, slot in _slots(rules, procedures)
    ]
    for key, value in settings.items():
        owners = [(rules, slot) for name, rules, slot in owned if name == key]
        if not owners:
            known = {name: None for name, _, _ in owned}
            message = f"Neither side has an input, track or option called `{shorten(key)}`."
            raise RuleError(
                Diagnostic("unknown-input", message, hint=choices(key, known, "They have"))
            )
        # Two procedures may each have an input of this name, with different types.
        errors = []
        for rules, slot in owners:
            try:
                rules.instance.reader.read(slot, value)
            except RuleError as error:
                errors.append(error)
        if len(errors) == len(owners):
            raise errors[-1]
