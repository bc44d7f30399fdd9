"""The language's own words: where each may stand, and what it is for."""

#: The names that stand before quoted text at the left margin.
HEADINGS = {
    "ruleset": "The title of these rules.",
    "about": "A line of their summary.",
    "source": "A line of credit.",
    "extends": "Builds on a bundled ruleset, or on a file beside this one.",
}
EXAMPLE = {"example": "A test, which says what the rules should do."}
DEFINITIONS = {
    "choice": "An ordered set of names.",
    "option": "A switch that can be set without editing the file.",
    "kind": "The fields that one sort of thing has.",
    "table": "A lookup, used as NAME(key).",
    "define": "A formula or constant.",
    "procedure": "Inputs, steps that run from the top, and outputs.",
    "battle": "Two sides of combatants, who fight until one side is all down.",
}
AMENDMENTS = {
    "change": "Alters something that the base has.",
    "remove": "Drops an entry, battle, step, modifier or until that the base has.",
}
PARTS = {
    "input": "A value that the caller gives.",
    "track": "An input and output that carries over from round to round.",
    "output": "A value that the procedure gives back.",
    "until": "The condition that ends a fight.",
    "step": "Statements that run in order.",
    "modifier": "A named adjustment, which applies straight after its value is set.",
}
ROLES = {
    "attacker": "In a battle, the combatant who strikes supplies this input or track.",
    "defender": "In a battle, the combatant who is struck supplies this input or track.",
}
STATEMENTS = {
    "if": "Does something only when a condition holds.",
    "else": "What happens otherwise.",
    "repeat": "Runs a block a number of times.",
    "for": "Goes through a list, as in: for each x in list",
    "stop": "Ends the procedure.",
    "require": "Refuses these inputs unless a condition holds.",
}
EXAMPLE_LINES = {
    "given": "Sets inputs, tracks and options.",
    "rolled": "Fixes the result of a roll.",
    "chosen": "Fixes a decision, wherever that value is offered.",
    "playing": "Plays best for a goal, as in: playing for most hp",
    "every": "Repeats the example for each value.",
    "expect": "A condition that must hold however the other dice fall.",
}
AIMS = {
    "most": "Plays for the highest mean or chance of the goal.",
    "least": "Plays for the lowest mean or chance of the goal.",
}
PLAYERS = {
    "as": "The chooser who plays for the goal.",
    "against": "The chooser who plays for the opposite.",
}
CHOOSES = {"chooses": "A decision, as in: defender chooses blocks usually damage >= hp"}
DECISION_PARTS = {
    "from": "The options: a list, or a range such as 0 to 3. Without it, they are yes and no.",
    "usually": "What is chosen, unless a question fixes it or asks for best play.",
}
BATTLE_LINES = {
    "side": "A name and its combatants, as in: side raiders: troll, 2 goblin",
    "order": "Which side acts first in each round.",
    "given": "Sets an input that is the same for everyone, or one combatant's value.",
}
ORDERS = {
    "written": "The sides act in the order written. This is the default.",
    "random": "Each round, either side acts first, with an even chance.",
    "together": "Blows land in the order written, but no one falls until the round ends.",
}
TARGETING = {"targets": "Which standing foe each of this side's combatants strikes."}
TARGETS = {
    "first": "The first foe still standing. This is the default.",
    "random": "Any standing foe, each with the same chance.",
    "chosen": "The foe that the side picks in its decision target, usually the first.",
    "lowest": "The standing foe with the least of a track or field, or the first on a tie.",
    "highest": "The standing foe with the most of a track or field, or the first on a tie.",
}
STANDING = {"standing": "How many of a side aren't down, or whether one combatant isn't."}
KIND_FOR = {"for": "Gives the kind a field for each marked input and each track of a procedure."}
CONNECTIVES = {
    "when": "Does this line only if a condition holds.",
    "then": "The value when the condition holds.",
    "else": STATEMENTS["else"],
    "and": "Both hold.",
    "or": "At least one holds.",
    "is": "Equals.",
    "in": "Is one of.",
    "to": "The whole numbers or members from one to the other, or an upper bound.",
    "not": "The opposite.",
}
VALUES = {
    "yes": "The flag that is true.",
    "no": "The flag that is false.",
    "not": CONNECTIVES["not"],
    "if": STATEMENTS["if"],
}
PLACES = {
    "before": "Puts this just before a step.",
    "after": "Puts this just after a step.",
}
TYPES = {
    "whole": "A whole number.",
    "number": "An exact number that may be a fraction, such as 1.5, 50% or 2/3.",
    "flag": "yes or no.",
    "text": "Words in quotes.",
    "dice": "A recipe such as 2d6 + 1. Only roll() makes a number of it.",
    "list": "Several values, as in: list of whole",
}
QUALIFIERS = {
    "from": "A lower bound.",
    "to": CONNECTIVES["to"],
    "per": "One value for each member of a choice.",
}
#: What may follow an input's default.
TIMINGS = {
    "at start": "Works out this default once, from the tracks as the fight begins.",
    "each round": "Works out this default afresh, from the tracks as each round begins.",
}
#: What may follow the value that a step sets.
CLAUSES = {
    "with modifiers": "The value's modifiers that have no place of their own follow this line.",
    "without modifiers": "The value's modifiers that have no place of their own skip this line.",
    "for the record": "Keeps this line for the trace, though no rule reads what it sets.",
}
PHRASES = TIMINGS | CLAUSES
DICE_MARKS = {
    "!": "The top face rolls again, and adds to the total.",
    "!!": "The top face rolls again, and adds to the same die.",
    "kh": "Keeps the highest dice.",
    "kl": "Keeps the lowest dice.",
    "dh": "Drops the highest dice.",
    "dl": "Drops the lowest dice.",
}
FACES = {"on": "The faces that roll again, as in: explode(d100, on = 96 to 100)"}
LIKE = {"like": "Starts from the fields that another entry has."}
#: What only an `expect` may use.
PROBES = {
    "mean": "The exact average of a value, as in: mean(taken)",
    "odds": "The exact chance of a condition, as in: odds(hit)",
    "refused": "A require turns these inputs down.",
}
FIGHT = {
    "rounds": "How many rounds the fight lasts.",
    "ending": "The label of the until that ends the fight. In a battle, the winning side or draw.",
}
#: By the sort of block, the words that start a line there.
STARTERS = {
    "file": HEADINGS | EXAMPLE | DEFINITIONS | AMENDMENTS,
    "procedure": PARTS,
    "step": STATEMENTS,
    "example": EXAMPLE_LINES,
    "battle": BATTLE_LINES,
}
#: A model of a line that starts with each of those.
SHAPES = {
    "ruleset": 'ruleset "My Rules"',
    "about": 'about "What these rules are for"',
    "source": 'source "Where they come from"',
    "extends": 'extends "armor-value"',
    "choice": "choice size: small, medium, large",
    "option": "option least_damage = 0",
    "kind": "kind armor:",
    "table": "table hit_location:",
    "define": "define half(amount) = round_down(amount / 2)",
    "procedure": "procedure attack:",
    "battle": "battle ambush:",
    "example": 'example "A mace hurts" of attack:',
    "change": "change option least_damage = 1",
    "remove": "remove armor leather",
    "input": "input bonus: whole = 0",
    "track": "track hp = 12",
    "output": "output taken = 0",
    "until": 'until hp <= 0 "down"',
    "step": "step to_hit:",
    "modifier": "modifier rage: damage += 2 when angry",
    "if": "if damage > 0:",
    "else": "else:",
    "repeat": "repeat 3 times:",
    "for": "for each blow in blows:",
    "stop": "stop when not hit",
    "require": 'require weight < 8 else "Too heavy"',
    "given": "given armor = leather, bonus = 2",
    "rolled": "rolled attack_roll = 15",
    "chosen": "chosen blocks = yes",
    "playing": "playing for most hp as heroes against raiders",
    "every": "every bonus in 0 to 5",
    "expect": "expect taken == 4",
    "side": "side raiders: troll, 2 goblin",
    "order": "order random",
}
KEYWORDS = (
    BATTLE_LINES | TARGETING | ROLES | CHOOSES | DECISION_PARTS
    | STARTERS["file"] | PARTS | STATEMENTS | EXAMPLE_LINES
    | CONNECTIVES | VALUES | PLACES | QUALIFIERS | LIKE
)  # fmt: skip
OWN_WORDS = KEYWORDS | TYPES
#: The meanings of what is a keyword only in its place.
IN_PLACE = frozenset(
    meaning for words in (PHRASES, ORDERS, TARGETS, AIMS, PLAYERS) for meaning in words.values()
)
