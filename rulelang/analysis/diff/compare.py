"""What differs between two rulesets, and what that does to play."""

from collections.abc import Sequence

from attrs import evolve, frozen

from rulelang.analysis.balance.fight_question import FightQuestion
from rulelang.analysis.diff.battles import BattleEffect, battle_effects, battle_meter
from rulelang.analysis.diff.changes import Change, changes_between
from rulelang.analysis.diff.combinations import Reach
from rulelang.analysis.diff.effects import Comparison, Effects
from rulelang.analysis.diff.examples import ExampleReport, old_examples_in
from rulelang.analysis.diff.question import DiffQuestion
from rulelang.analysis.diff.settings import option_of, switched
from rulelang.analysis.diff.terms import Interner, Terms
from rulelang.diagnostics import Diagnostic
from rulelang.engine.api.ruleset import Ruleset
from rulelang.limits import Meter
from rulelang.program.decisions import decisions_of


@frozen
class Diff:
    old: str
    new: str
    question: DiffQuestion
    changes: Sequence[Change]
    #: For each procedure that both sides have. There are none if no change could affect play.
    effects: Sequence[Effects]
    #: None if no change could affect play.
    examples: ExampleReport | None
    #: For each battle of the new rules that a change may have reached.
    battles: Sequence[BattleEffect] = ()
    #: The places in a revision that were read as `rulelang upgrade` would rewrite them.
    upgraded: Sequence[Diagnostic] = ()
    #: Whether any of the procedures and battles that were run has one.
    has_decisions: bool = False
    #: The rule that the new side leaves out, if that is all that it is.
    without: str = ""


def compare(
    old: Ruleset, new: Ruleset, question: DiffQuestion | None = None, meter: Meter | None = None
) -> Diff:
    """It is held to one `work` limit, and the battles to another, or all of it to the `meter`.

    What that leaves out is listed, and raises nothing.
    """
    question = (question or DiffQuestion()).fitted(old, new)
    settings, goal, names = question.settings, question.goal, question.procedures(old, new)
    interner = Interner()
    terms = Terms(old, interner), Terms(new, interner)
    changes = changes_between(*terms)
    found = Diff(old.name, new.name, question, changes, (), None)
    # Once an entry's value is set, a formula that reads it differs from the figure that it gave.
    sets_entry = any("." in key and option_of(new, key) for key in settings)
    if not any(change.affects_play or sets_entry for change in changes):
        return found

    for_battles, meter = meter or battle_meter(new.limits), meter or Meter(new.limits)
    # Each part gets a share of what is left, so that one costly question can't starve the rest.
    with meter.capped(meter.left // 3):
        examples = old_examples_in(new, old, meter)
    before, after = switched(old, settings), switched(new, settings)
    reach = Reach(Terms(before, interner), Terms(after, interner)) if sets_entry else Reach(*terms)
    battles = [key for key in names if key in new.program.battles]
    names = [key for key in names if key not in battles and key not in old.program.battles]
    comparisons = [Comparison(before[key], after[key], settings, reach, goal) for key in names]
    # The smallest go first, so that what they leave of their shares goes to the largest.
    by_size = sorted(comparisons, key=lambda each: (not each.effects.is_same, each.effects.total))
    for part in (Comparison.run, Comparison.look_further):
        for done, comparison in enumerate(by_size):
            with meter.capped(meter.left // (len(names) - done)):
                part(comparison, meter)
    effects = [comparison.effects for comparison in comparisons]
    fight = FightQuestion(arithmetic=question.arithmetic, goal=goal)
    fought = list(battle_effects(before, after, battles, settings, reach, fight, for_battles))
    played = [*(e.procedure for e in effects if not e.is_same), *(each.battle for each in fought)]
    has_decisions = any(decisions_of(new[key].procedure) for key in played)
    return evolve(
        found, effects=effects, examples=examples, battles=fought, has_decisions=has_decisions
    )
