"""Which words start a line in each sort of block, and which end a part of one."""

from rulelang.syntax.layout import Line
from rulelang.syntax.tokens import ASSIGNMENTS, COMBATANTS, COMPARISONS, Token

#: By the sort of block, each word that starts a line there, and a model of such a line.
STARTERS = {
    "file": {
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
    },
    "procedure": {
        "input": "input bonus: whole = 0",
        "track": "track hp = 12",
        "output": "output taken = 0",
        "until": 'until hp <= 0 "down"',
        "step": "step to_hit:",
        "modifier": "modifier rage: damage += 2 when angry",
    },
    "step": {
        "if": "if damage > 0:",
        "else": "else:",
        "repeat": "repeat 3 times:",
        "for": "for each blow in blows:",
        "stop": "stop when not hit",
        "require": 'require weight < 8 else "Too heavy"',
    },
    "example": {
        "given": "given armor = leather, bonus = 2",
        "rolled": "rolled attack_roll = 15",
        "chosen": "chosen blocks = yes",
        "playing": "playing for most hp as heroes against raiders",
        "every": "every bonus in 0 to 5",
        "expect": "expect taken == 4",
    },
    "battle": {
        "side": "side raiders: troll, 2 goblin",
        "order": "order random",
        "given": "given armor = leather, bonus = 2",
    },
}
SHAPES = {word: shape for shapes in STARTERS.values() for word, shape in shapes.items()}
SLOTS = ("input", "track", "output", "option")
TYPES = ("whole", "number", "flag", "text", "dice", "list")
VALUES = frozenset({"NAME", "NUMBER", "DICE", "TEXT"})
OPERATORS = COMPARISONS | ASSIGNMENTS | {"+", "-", "*", "/", "and", "or", "not", "is", "in"}
#: The words that a formula, one side of a comparison, a product and one operand stop short of.
ENDS_FORMULA = ASSIGNMENTS | {",", ":", "if", "then", "else", "when", "unless", "for"}
ENDS_SIDE = ENDS_FORMULA | COMPARISONS | {"and", "or", "not", "is", "in"}
ENDS_PRODUCT = ENDS_SIDE | {"+", "-", "to"}
ENDS_OPERAND = ENDS_PRODUCT | {"*", "/"}
ROLLS = ("roll", "rolls", "chance")


def model(opener: str) -> str:
    return f"Here is an example:\n  {SHAPES[opener]}"


def opener_of(tokens: list[Token]) -> str:
    """The line's first word, after any `change`, and any `attacker` or `defender` of an input."""
    words = [token.word for token in tokens[:3]]
    if words[0] == "change" and words[1:]:
        del words[0]
    return words[1] if words[0] in COMBATANTS and words[1:2] in (["input"], ["track"]) else words[0]


def starts_battle(tokens: list[Token]) -> bool:
    return any(token.type == "_BATTLE" for token in tokens[:2])


def block_sort(line: Line) -> str:
    """The sort of block that the line is in."""
    if not line.headers:
        return "file"
    outer = opener_of(line.headers[0])
    if outer == "procedure":
        return "step" if len(line.headers) > 1 else outer
    if starts_battle(line.headers[0]):
        return "battle"
    return outer if outer in ("example", "kind", "choice") else "entry"
