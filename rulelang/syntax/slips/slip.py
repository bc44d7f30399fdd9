"""The place where the parser stopped, and what is known of the lines that could stand there."""

from attrs import frozen

from rulelang.diagnostics import Diagnostic, Span
from rulelang.syntax.feeder import Feeder
from rulelang.syntax.layout import Line
from rulelang.syntax.tokens import ASSIGNMENTS, CLOSER_OF, HEADINGS, Token

#: A model of each line, by its first word.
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
    "every": "every bonus in 0 to 5",
    "expect": "expect taken == 4",
}
SLOTS = ("input", "track", "output", "option")
TYPES = ("whole", "number", "flag", "text", "dice", "list")
#: The words that start a line in each sort of block.
STARTERS = {
    "file": (
        *HEADINGS,
        *("choice", "option", "kind", "table", "define", "procedure", "example"),
        *("change", "remove"),
    ),
    "procedure": ("input", "track", "output", "until", "step", "modifier"),
    "step": ("if", "else", "repeat", "for", "stop", "require"),
    "example": ("given", "rolled", "every", "expect"),
}
COMPARISONS = frozenset({"<", "<=", ">", ">=", "==", "!="})
OPERATORS = COMPARISONS | ASSIGNMENTS | {"+", "-", "*", "/", "and", "or", "not", "is", "in"}


@frozen
class Slip:
    """Where the parser stopped: at `line.tokens[position]`, or at the end of the line."""

    line: Line
    position: int
    parents: tuple[Line, ...] = ()
    #: None in a table cell.
    feeder: Feeder | None = None

    def near(self, offset: int) -> Token:
        """A token counted from the one at fault. Past either end of the line it is an empty one."""
        if 0 <= self.position + offset < len(self.line.tokens):
            return self.line.tokens[self.position + offset]
        last = self.line.tokens[-1].span
        return Token("END", "", Span(last.source, last.end, last.end))

    @property
    def token(self) -> Token:
        return self.near(0)

    @property
    def before(self) -> Token:
        return self.near(-1)

    @property
    def at_end(self) -> bool:
        return self.position >= len(self.line.tokens)

    @property
    def words(self) -> list[str]:
        return [token.word for token in self.line.tokens]

    @property
    def opener(self) -> str:
        return opener_of(self.line)

    @property
    def second(self) -> str:
        return self.near(1 - self.position).word

    @property
    def inside(self) -> str:
        """The sort of block that the line is in."""
        if not self.parents:
            return "file" if self.feeder else "cell"
        outer = opener_of(self.parents[0])
        if outer == "procedure":
            return "step" if len(self.parents) > 1 else outer
        return outer if outer in ("example", "kind", "choice") else "entry"

    @property
    def home(self) -> str:
        """The sort of block that the line's first word belongs in."""
        homes = (block for block, starters in STARTERS.items() if self.opener in starters)
        is_name = self.inside == "cell" or self.second in ASSIGNMENTS or self.second == ":"
        is_edit = self.opener == "remove" and self.inside == "procedure"
        return self.inside if is_name or is_edit else next(homes, self.inside)

    @property
    def open_bracket(self) -> int | None:
        """The position of the innermost bracket that is still open."""
        opened: list[int] = []
        for position, token in enumerate(self.line.tokens[: self.position]):
            if token.word in CLOSER_OF:
                opened.append(position)
            elif token.word in (")", "]") and opened:
                opened.pop()
        return opened[-1] if opened else None

    def accepts(self, terminal: str) -> bool:
        return bool(self.feeder and self.feeder.accepts(terminal))

    def say(self, code: str, message: str, hint: str, span: Span | None = None) -> Diagnostic:
        return Diagnostic(code, message, span or self.token.span, hint)

    def colon_needed(self) -> Diagnostic:
        end = Span(self.before.span.source, self.before.span.end, self.before.span.end)
        return self.say(
            "colon-needed",
            "A colon is missing here.",
            f"Put a `:` after `{self.before.span.brief}`.",
            end,
        )


def opener_of(line: Line) -> str:
    first, *rest = (token.word for token in line.tokens[:2])
    return rest[0] if first == "change" and rest else first


def across(first: Token, last: Token) -> Span:
    return Span(first.span.source, first.span.start, last.span.end)


def touch(first: Token, second: Token) -> bool:
    return first.span.end == second.span.start and second.type != "END"
