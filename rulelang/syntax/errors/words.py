"""What sort of line and block this is, and which words end a part of a line."""

from rulelang.syntax.glossary import ROLES, SHAPES
from rulelang.syntax.layout import Line
from rulelang.syntax.tokens import ASSIGNMENTS, COMPARISONS, Token

SLOTS = ("input", "track", "output", "option")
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
    return words[1] if words[0] in ROLES and words[1:2] in (["input"], ["track"]) else words[0]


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
