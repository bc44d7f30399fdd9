"""One fight in full: how it ends, how long it takes, and what is left."""

from fractions import Fraction
from itertools import accumulate

from rulelang.analysis.balance.answers import FightAnswer, Rounds, at_the_end
from rulelang.analysis.balance.figures import Figure
from rulelang.analysis.balance.goals import Goal
from rulelang.analysis.balance.measures import DRAW
from rulelang.analysis.balance.statistics import MEAN, MEDIAN, NEVER
from rulelang.analysis.case import battle_of, side_names
from rulelang.engine.api.ruleset import Pipeline
from rulelang.report.balance.bins import Bin, runs
from rulelang.report.balance.odds import output_sections, outputs_table
from rulelang.report.document.blocks import Block, Cell, InlineList, Section, Table

#: With the rest of the answer, so many rows of rounds fit a screen.
_MOST_ROUNDS, _MOST_LEFT = 10, 20


def fight_table(answer: FightAnswer, pipeline: Pipeline, exact: bool) -> Table:
    if answer.final:
        return outputs_table(answer.final, pipeline, exact)
    if battle_of(pipeline) and answer.rounds is None:
        return Table(["ending", "chance"], list(ending_chances(answer, pipeline).items()))
    if answer.listed:
        return _round_table(answer.listed, None, with_rest=False)
    raise answer.shortfall or AssertionError("only a limit cuts it short")


def fight_sections(
    answer: FightAnswer, pipeline: Pipeline, goal: Goal | None, is_whole: bool
) -> list[Section]:
    endings = list(ending_chances(answer, pipeline).items())
    header = ["side" if battle_of(pipeline) else "ending", "chance"]
    table = Table(header, endings, bars=1 if len(endings) > 1 else None, full_bar=1)
    how = [Section(endings_title(answer, pipeline), [table], "answer")]
    if never_ends(answer):
        # Only a simulation's margins add anything to the verdict.
        return how if answer.trials else []
    most_rows = None if is_whole else _MOST_LEFT
    left = output_sections(answer.final, pipeline, most_rows, at_the_end(answer.after))
    if standing := list(standing_chances(answer, pipeline).items()):
        table = Table(["standing", "chance"], standing, bars=1, full_bar=1)
        left.append(Section("Who is left", [table], "answer"))
    if answer.figure(MEAN).value == 0:
        return how + left
    blocks: list[Block] = []
    if answer.after is None:
        summary = [("mean", answer.figure(MEAN)), ("median", answer.figure(MEDIAN))]
        is_mean_given = goal is not None and goal.in_a_fight() == ("", MEAN)
        blocks.append(InlineList(summary[is_mean_given:]))
    # The rounds give way to whatever else was asked for, so that the answer fits a screen.
    lists_all, listed = is_whole or answer.rounds is not None, answer.listed
    if listed and (lists_all or not (left or goal)):
        # A fight that is called off has no later rounds.
        has_more = listed.count > 0 and listed.count != answer.after
        table = _round_table(listed, None if lists_all else _MOST_ROUNDS, with_rest=has_more)
        blocks += [table] * bool(table.rows)
    length = [Section("Rounds until the end", blocks, "answer")] * bool(blocks)
    # No tactic changes how a fight with one ending ends.
    is_foregone = goal and len(endings) == 1 and answer.after is None
    return length + left if is_foregone else how + length + left


def verdict(answer: FightAnswer) -> str:
    """For a fight with no rounds to list. It is empty for any other."""
    if answer.figure(MEAN).value == 0:
        return "The fight is over before it starts: it lasts 0 rounds."
    if never_ends(answer):
        return "No rolled fight ended." if answer.trials else "The fight never ends."
    return ""


def endings_title(answer: FightAnswer, pipeline: Pipeline) -> str:
    if answer.after is None:
        return "Who wins" if battle_of(pipeline) else "How it ends"
    return f"{'Who has won' if battle_of(pipeline) else 'How it stands'} {at_the_end(answer.after)}"


def ending_chances(answer: FightAnswer, pipeline: Pipeline) -> dict[str, Figure]:
    never, label = answer.figure(NEVER), "(unfinished)" if answer.trials else "(never ends)"
    label = label if answer.after is None else "(still going)"
    sides = side_names(pipeline)
    found = {sides.get(key, key): chance for key, chance in answer.endings.items()}
    if sides and not found[DRAW].value:
        del found[DRAW]
    return found | ({label: never} if never.value else {})


def standing_chances(answer: FightAnswer, pipeline: Pipeline) -> dict[str, Figure]:
    """Of each fighter's being left standing, or of so many of a side."""
    battle, standing, found = battle_of(pipeline), answer.standing, {}
    for side in battle.sides if battle else ():
        for name in side.combatants:
            if odds := standing.get(key := f"{name.key}.standing"):
                found[name.spelling] = standing.chance(odds.weights.get(True, 0), key)
        odds = standing.get(key := f"{side.name.key}.standing")
        for count in filter(None, reversed(odds.weights)) if odds and side.combatants[1:] else ():
            label = f"{count} of {len(side.combatants)} {side.name.spelling}"
            found[label] = standing.chance(standing[key].weights[count], key)
    return found


def never_ends(answer: FightAnswer) -> bool:
    never = answer.figure(NEVER)
    return never.value == 1 and not never.error and answer.after is None


def _round_table(listed: Rounds, most: int | None, with_rest: bool) -> Table:
    groups = runs(listed.ends_on, 1, most, first=1)
    sums = [sum((listed.ends_on[number] for number in group), Fraction(0)) for group in groups]
    rows: list[list[Cell]] = [
        [Bin(g, str(g[0]), str(g[-1])).label, *map(listed.figure, both)]
        for g, *both in zip(groups, sums, accumulate(sums), strict=True)
    ]
    if with_rest and listed.unfinished:
        first, rest = listed.count + 1, listed.unfinished
        # A last run that is cut short would look like a sudden drop.
        usual = len(groups[len(groups) // 2]) if groups else 0
        while rows and len(groups[-1]) < usual:
            first, rest = groups.pop()[0], rest + sums.pop()
            rows.pop()
        rows.append([f"{first}+", listed.figure(rest), ""])
    return Table(["round", "ends", "over by then"], rows, bars=1)
