"""What differs between two rulesets, and what that does to play."""

from collections.abc import Mapping, Sequence
from typing import Any

from attrs import frozen

from rulelang.analysis.diff.changes import Change, changes_between
from rulelang.analysis.diff.combinations import Reach
from rulelang.analysis.diff.effects import Comparison, Effects
from rulelang.analysis.diff.examples import ExampleReport, old_examples_in
from rulelang.analysis.diff.terms import Interner, Terms
from rulelang.diagnostics import Diagnostic, RuleError
from rulelang.engine.api.ruleset import Ruleset
from rulelang.limits import Meter
from rulelang.names import choices, shorten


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
    #: The places in a revision that were read as `rulelang upgrade` would rewrite them.
    upgraded: Sequence[Diagnostic] = ()


def compare(
    old: Ruleset,
    new: Ruleset,
    settings: Mapping[str, Any] | None = None,
    procedure: str | Sequence[str] | None = None,
    *,
    meter: Meter | None = None,
) -> Diff:
    """All of it is held to one `work` limit. What that leaves out is listed, and raises nothing."""
    settings = new.instance.reader.by_key(settings, "settings")
    names = [key for key in new if key in old]
    if procedure is not None:
        wanted = [procedure] if isinstance(procedure, str) else procedure
        names = [old[key].name and new[key].name for key in wanted]
    _check_settings(old, new, names, settings)
    interner = Interner()
    terms = Terms(old, interner), Terms(new, interner)
    changes = changes_between(*terms)
    if not any(change.affects_play for change in changes):
        return Diff(old.name, new.name, settings, changes, (), None)

    meter = meter or Meter(new.limits)
    # Each part gets a share of what is left, so that one costly question can't starve the rest.
    with meter.capped(meter.left // 3):
        examples = old_examples_in(new, old, meter)
    before, after = (
        rules.with_options({k: v for k, v in settings.items() if k in rules.program.options})
        for rules in (old, new)
    )
    reach = Reach(*terms)
    comparisons = [Comparison(before[key], after[key], settings, reach) for key in names]
    # The smallest go first, so that what they leave of their shares goes to the largest.
    by_size = sorted(comparisons, key=lambda each: (not each.effects.is_same, each.effects.total))
    for part in (Comparison.run, Comparison.look_further):
        for done, comparison in enumerate(by_size):
            with meter.capped(meter.left // (len(names) - done)):
                part(comparison, meter)
    effects = [comparison.effects for comparison in comparisons]
    return Diff(old.name, new.name, settings, changes, effects, examples)


def settable(rules: Ruleset, procedures: Sequence[str] | None = None) -> list[str]:
    """The options, and the inputs and tracks of these procedures or of all."""
    keys = rules if procedures is None else procedures
    return [*rules.program.options, *(name for key in keys for name in rules[key].inputs)]


def _check_settings(
    old: Ruleset, new: Ruleset, procedures: Sequence[str], settings: Mapping[str, Any]
) -> None:
    owned = [
        (rules, slot)
        for rules in (old, new)
        for slots in (rules.program.options, *(rules[key].inputs for key in procedures))
        for slot in slots.values()
    ]
    for key, value in settings.items():
        owners = [(rules, slot) for rules, slot in owned if slot.key == key]
        if not owners:
            known = {slot.key: None for _, slot in owned}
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
