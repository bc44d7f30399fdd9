"""A battle in plain words: who fights, in what order, and against whom."""

from rulelang.program import merged
from rulelang.program.declarations import Battle
from rulelang.report.document.blocks import Block, Bullets, Item, Run, Section, Words, say, series
from rulelang.report.handout.wording import Wording
from rulelang.syntax import tree

_TARGETS = {
    "first": "the first foe listed who is still standing",
    "random": "a standing foe picked at random",
    "chosen": "whichever standing foe the side chooses, usually the first",
    "lowest": "the standing foe with the lowest {}, or the first of those",
    "highest": "the standing foe with the highest {}, or the first of those",
}
_ORDERS = {
    "written": "Each round, {} act first and {} second.",
    "random": "Each round, toss a coin for whether {} or {} act first.",
    "together": "Each round, {} act first and {} second, but nobody falls until the round ends.",
}


def battle_blocks(node: merged.Battle, wording: Wording) -> list[Block]:
    battle = wording.rules.program.battles[node.name.key]
    sides = [Run(wording.title(side.name.spelling)) for side in node.sides.values()]
    rules = [
        say(_ORDERS[battle.order], *sides),
        say(
            "Those still standing act in the order listed. Each plays {} as the attacker, with "
            "its target as the defender.",
            wording.procedure(battle.blow.name.key),
        ),
        *(_given(each, wording) for each in node.given.values()),
        *_down(battle, wording),
        say("A side wins as soon as the other is all down. If both are, it is a draw."),
    ]
    lineup = Bullets([_side(side, wording) for side in node.sides.values()])
    return [lineup, Section("How it goes", [Bullets([Item(words) for words in rules])], "step")]


def _side(side: tree.Side, wording: Wording) -> Item:
    members = [
        say(f"{{}} ({each.count} of them)" if each.count > 1 else "{}", wording.value(each.name))
        for each in side.combatants
    ]
    aim = side.targeting or tree.Targeting(side.span, "first")
    target = say(_TARGETS[aim.how], *([wording.term(aim.by)] if aim.by else []))
    name = Run(wording.title(side.name.spelling), "strong")
    return Item(say("{}: {}. Each attacks {}.", name, series(members), target))


def _given(given: merged.Written, wording: Wording) -> Words:
    assert given.value
    whose, _, field = given.field.spelling.rpartition(".")
    owner = wording.title(whose) + "'s " if whose else ""
    name = Run(wording.name(field), "term")
    return say("Here, {}{} is {}.", owner, name, wording.value(given.value))


def _down(battle: Battle, wording: Wording) -> list[Words]:
    untils = wording.in_force.untils(battle.blow.name.key)
    tests = [say("when {}", wording.condition(until.condition)) for until in untils]
    return [say("A combatant is down {}.", series(tests, "or"))] if tests else []
