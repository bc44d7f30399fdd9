"""Works out which slip made the parser stop, and says what to write instead.

Each function below recognises one slip. The first that does gives the message.
"""

import re
from collections.abc import Callable

from attrs import frozen

from rulelang.diagnostics import Diagnostic, Span
from rulelang.names import listing, nearest
from rulelang.syntax.feeder import Feeder
from rulelang.syntax.layout import Line
from rulelang.syntax.tokens import ASSIGNMENTS, CLOSER_OF, RESERVED, Token

_SHAPES = {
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
_STARTERS = {
    "file": (
        *("ruleset", "about", "source", "extends", "choice", "option", "kind", "table"),
        *("define", "procedure", "example", "change", "remove"),
    ),
    "procedure": ("input", "track", "output", "until", "step", "modifier"),
    "step": ("if", "else", "repeat", "for", "stop", "require"),
    "example": ("given", "rolled", "every", "expect"),
}
_HOMES = {
    "file": "at the left margin, outside any block",
    "procedure": "directly inside a `procedure`",
    "step": "inside a `step` of a procedure",
    "example": "inside an `example`",
}
_BORROWED_WORDS = {
    "elif": "Write `else if`.",
    "elseif": "Write `else if`.",
    "otherwise": "Write `else:`.",
    "while": "Every run has to end, so write `repeat 10 times:` with an `if` inside it.",
    "return": "Set an `output`, and write `stop` to end early.",
    "break": "Write `stop` to end the procedure, or put the rest under an `if`.",
    "end": "A block ends where its indentation does, so leave this out.",
    "let": "Leave it out: `damage = 3` is enough.",
    "var": "Leave it out: `damage = 3` is enough.",
    "set": "Write the name, `=` and the value: `damage = 3`.",
    "print": "`rulelang resolve` shows every value, so leave this out.",
    "def": "Write `define` for a formula, or `procedure` for a list of steps.",
    "function": "Write `define` for a formula, or `procedure` for a list of steps.",
    "import": 'To build on other rules, write `extends "armor-value"`.',
    "assert": "Write `expect` in an example, or `require` in a step.",
}
_BORROWED_SIGNS = {
    "&": "Write `and`.",
    "!": "Write `not`, or `!=` for 'is not'.",
    "%": "A percentage is written `50%`. For a remainder, write `mod(a, b)`.",
    "^": "There is no power sign. Multiply instead, as in `x * x`.",
    ";": "Put each statement on a line of its own, with no `;`. In a list, use commas.",
    "{": "A block is a colon and then indented lines. A list is written `[1, 2]`.",
    "}": "A block ends where its indentation does, so leave this out.",
    "?": "Write `if condition then this else that`.",
    "'": 'Text goes in double quotes, "like this". In a formula, leave apostrophes out of names.',
    "\x00": "The file may have been saved as UTF-16. Save it as UTF-8.",
}
_BORROWED_PAIRS = {
    "=>": "Write `>=`.",
    "=<": "Write `<=`.",
    "<>": "Write `!=`, or `is not`.",
    "===": "Write `==`.",
    "!==": "Write `!=`.",
    ":=": "Write `=`.",
    "**": "There is no power sign. Multiply instead, as in `x * x`.",
    "//": "A comment starts with `#`. To divide and round, write `round_down(a / b)`.",
    "/=": "Say how to round, as in `damage = round_down(damage / 2)`.",
    "++": "To add one, write `+= 1`.",
    "--": "To take one away, write `-= 1`.",
}
_COMPARISONS = frozenset({"<", "<=", ">", ">=", "==", "!="})
_OPERATORS = _COMPARISONS | ASSIGNMENTS | {"+", "-", "*", "/", "and", "or", "not", "is", "in"}
_VALUES = frozenset({"NAME", "NUMBER", "DICE", "TEXT"})


@frozen
class Slip:
    """Where the parser stopped: at `line.tokens[position]`, or at the end of the line."""

    line: Line
    position: int
    parents: tuple[Line, ...] = ()
    #: None in a table cell.
    feeder: Feeder | None = None

    @property
    def token(self) -> Token:
        if self.position < len(self.line.tokens):
            return self.line.tokens[self.position]
        last = self.line.tokens[-1].span
        return Token("END", "", Span(last.source, last.end, last.end))

    @property
    def before(self) -> Token:
        return self.line.tokens[max(0, self.position - 1)]

    @property
    def words(self) -> list[str]:
        return [token.word for token in self.line.tokens]

    @property
    def opener(self) -> str:
        return _opener(self.line)

    @property
    def inside(self) -> str:
        """The sort of block that the line is in."""
        if not self.parents:
            return "file" if self.feeder else "cell"
        outer = _opener(self.parents[0])
        if outer == "procedure":
            return "step" if len(self.parents) > 1 else outer
        return outer if outer in ("example", "kind", "choice") else "entry"

    def accepts(self, terminal: str) -> bool:
        return bool(self.feeder and self.feeder.accepts(terminal))

    def say(self, message: str, hint: str, span: Span | None = None) -> Diagnostic:
        return Diagnostic(message, span or self.token.span, hint)


def _opener(line: Line) -> str:
    first, *rest = (token.word for token in line.tokens[:2])
    return rest[0] if first == "change" and rest else first


_RECOGNISERS: list[Callable[[Slip], Diagnostic | None]] = []
_slip = _RECOGNISERS.append


def explain(slip: Slip) -> Diagnostic:
    for recognise in _RECOGNISERS:
        if found := recognise(slip):
            return found
    shape = _SHAPES.get(slip.opener, "damage = roll(d6) + 1")
    hint = f"A line like this is written:\n  {shape}"
    if slip.inside == "kind":
        hint = "A field is written:\n  soak: whole = 0"
    elif slip.inside == "cell":
        hint = "Write a name, a number, dice such as `2d6 + 1`, or a formula."
    if slip.token.type == "END":
        return slip.say("This ends too soon.", hint)
    return slip.say(f"I didn't expect `{slip.token.span.brief}` here.", hint)


def explain_cell(tokens: list[Token], position: int) -> Diagnostic:
    return explain(Slip(Line(tokens, ""), position))


def check_table_heading(line: Line) -> Diagnostic | None:
    """The grammar takes any word where `table` belongs, so that `table` stays a free name."""
    words = [token.word for token in line.tokens if token.type != "TEXT"]
    heading = words[words[0] == "change" : words.index(":")] if ":" in words else []
    if line.tokens[-1].type != "ROW" or len(heading) < 2 or heading[0] in _SHAPES:
        return None
    return Diagnostic(
        "Rows can't go under this heading.",
        line.first.span,
        f"For a lookup table, write `table {heading[1]}:`. For a table of entries, write only "
        f"the kind, as in `{heading[0]}:`.",
    )


@_slip
def _spreadsheet_rows(slip: Slip) -> Diagnostic | None:
    for line in (slip.line, *slip.line.block[:1]):
        is_row = (line is not slip.line or slip.inside == "entry") and line.first.type != "ROW"
        if not is_row or slip.inside not in ("entry", "file") or "=" in line.span.text:
            continue
        cells = re.split(r"\t+|\s*\|\s*", line.span.text.splitlines()[0].strip(" |"))
        if len(cells) > 1:
            pipes = "|" in line.span.text.splitlines()[0]
            return slip.say(
                "This row needs a `|` at its start."
                if pipes
                else "These cells are separated by tabs, as a spreadsheet copies them.",
                f"Put a `|` before and after each cell, in every row:\n  | {' | '.join(cells)} |",
                line.span,
            )
    return None


@_slip
def _stray_sign(slip: Slip) -> Diagnostic | None:
    sign = slip.token.word
    if slip.token.type != "STRAY":
        return None
    if sign in '"“”„':
        return slip.say("This text has no closing quote.", 'End it with a `"` on the same line.')
    hint = _BORROWED_SIGNS.get("'" if sign in "‘’`" else sign)
    shown = f"`{sign}`" if sign.isprintable() else f"The invisible character U+{ord(sign):04X}"
    return slip.say(
        f"{shown} has no meaning here.", hint or "Take it out, or put it inside quoted text."
    )


@_slip
def _number_run_into_letters(slip: Slip) -> Diagnostic | None:
    if slip.token.type != "NUMBER_AND_LETTERS":
        return None
    word, typed = slip.token.word, slip.token.span.brief
    count, rest = re.split(r"(?<=[0-9])(?=[^0-9])", word, maxsplit=1)
    if rest == "d":
        return slip.say(
            f"`{typed}` doesn't say which dice to roll.",
            f"Give the number of sides, as in `{count}d6`. To multiply a roll, write "
            f"`2 * {count}d6`; for a varying number of dice, `dice(n, d6)`.",
        )
    if re.fullmatch(r"[wtk][0-9]+", rest):
        return slip.say("Dice are written with a `d`.", f"Write `{count}d{rest[1:]}`.")
    if re.match(r"d[0-9]", rest):
        return slip.say(
            f"I can't read the dice `{typed}`.",
            "Dice look like `2d6`, `4d6kh3` (keep the highest 3), `2d20kl1`, `4d6dl1` (drop the "
            "lowest) or `d6!` (exploding). For more, there are `reroll` and `successes`.",
        )
    if not rest[0].isalpha():
        return slip.say(
            f"I can't read the number `{typed}`.", "Write a fraction as `2.5` or `5/2`."
        )
    return slip.say(
        f"`{typed}` runs a number into a word.",
        f"To multiply, write `{count} * ...`. A name can't start with a digit, and numbers have "
        "no units.",
    )


@_slip
def _borrowed_operator(slip: Slip) -> Diagnostic | None:
    tokens, at = slip.line.tokens, slip.position
    for start in (at - 1, at, at - 2):
        if 0 <= start < len(tokens) - 1 and tokens[start].span.end == tokens[start + 1].span.start:
            first, second = tokens[start : start + 2]
            if hint := _BORROWED_PAIRS.get(first.word + second.word):
                span = Span(first.span.source, first.span.start, second.span.end)
                return slip.say(f"`{span.text}` has no meaning here.", hint, span)
    return None


@_slip
def _misplaced_row(slip: Slip) -> Diagnostic | None:
    if slip.token.type != "ROW":
        return None
    span = slip.token.span
    if slip.position and span.line == slip.before.span.line:
        return slip.say(
            "`|` is only for the rows of a table.",
            "In a condition, write `or`.",
            Span(span.source, span.start, span.start + 1),
        )
    if slip.position and slip.inside == "file" and ":" not in slip.words and "=" not in slip.words:
        end = slip.before.span.end
        return _colon_needed(Span(span.source, end, end))
    return slip.say(
        "These rows don't belong to a table.",
        "Rows go under a heading at the left margin: `armor:` for the entries of a kind, or "
        "`table hit_location:` for a lookup.",
    )


@_slip
def _reserved_word(slip: Slip) -> Diagnostic | None:
    words, at = [*slip.words, ""], slip.position
    named = words[0] in RESERVED and words[1] in ASSIGNMENTS
    declared = words[at] in RESERVED and slip.accepts("NAME") and not slip.accepts("NUMBER")
    if not named and not (declared and (at or (words[1] == ":" and slip.inside == "kind"))):
        return None
    token = slip.line.first if named else slip.token
    return slip.say(
        f"`{token.word}` is a reserved word, so it can't be a name.",
        f"Choose another name, such as `{token.word}_value`.",
        token.span,
    )


@_slip
def _borrowed_word(slip: Slip) -> Diagnostic | None:
    first = slip.line.first
    if first.word not in _BORROWED_WORDS or slip.words[1:2] in (["="], ["+="], ["-="]):
        return None
    return slip.say(
        f"`{first.word}` isn't a word of this language.", _BORROWED_WORDS[first.word], first.span
    )


@_slip
def _lonely_else(slip: Slip) -> Diagnostic | None:
    if slip.position or slip.token.word != "else" or slip.inside != "step":
        return None
    return slip.say(
        "This `else` has no `if` just above it.",
        "Line it up exactly under its `if`. A line that ends in `when` can't have an `else`.",
    )


@_slip
def _wrong_block(slip: Slip) -> Diagnostic | None:
    opener, words, inside = slip.opener, [*slip.words, ""], slip.inside
    home = next((block for block, starters in _STARTERS.items() if opener in starters), inside)
    assigns = words[1] in ASSIGNMENTS
    if inside == "cell":
        return None
    if home != inside and not assigns and words[1] != ":":
        where = "inside `change procedure NAME:`" if words[0] == "change" else _HOMES[home]
        where = _HOMES[home] if home == "file" else where
        return slip.say(
            f"`{opener}` can't go here.",
            f"It belongs {where}. Check how far the line is indented.",
            slip.line.first.span,
        )
    if not assigns or slip.position > 1:
        return None
    hint = {
        "file": f"For a fixed value, write `define {opener} = ...`, or `option {opener} = ...` if "
        "a table may switch it. Otherwise the line belongs inside a `step`.",
        "procedure": "Indent it under a `step`, or start it with `input`, `track` or `output`.",
        "example": "Start it with `given` to set an input, or `rolled` to fix a roll. To test a "
        f"result, write `expect {opener} == ...`.",
    }.get(inside)
    return slip.say("A value can't be set here.", hint, slip.line.first.span) if hint else None


@_slip
def _unknown_opener(slip: Slip) -> Diagnostic | None:
    first, starters = slip.line.first, _STARTERS.get(slip.inside)
    if not starters or first.type != "NAME" or first.word in starters:
        return None
    if slip.inside == "step" and (slip.position > 1 or slip.token.word in _OPERATORS):
        return None
    if close := nearest(first.word, starters):
        hint = f"Did you mean `{close[0]}`?"
    elif slip.inside in ("procedure", "example"):
        hint = f"Each line here starts with {listing(starters, 'or')}."
    else:
        return None
    return slip.say(f"A line can't start with `{first.span.brief}` here.", hint, first.span)


@_slip
def _unquoted_text(slip: Slip) -> Diagnostic | None:
    headed = slip.inside == "file" and slip.opener in ("ruleset", "about", "source", "extends")
    wanted = slip.accepts("TEXT") and slip.before.word in ("example", "else")
    if not (headed or wanted) or any(token.type == "TEXT" for token in slip.line.tokens):
        return None
    start = slip.line.tokens[1] if headed and len(slip.words) > 1 else slip.token
    return slip.say(
        "Some text in double quotes is needed here.",
        f"Write it like this:\n  {_SHAPES.get(slip.opener, _SHAPES['require'])}",
        start.span,
    )


@_slip
def _equals_signs(slip: Slip) -> Diagnostic | None:
    word = slip.token.word
    if word in ("==", "is") and slip.accepts("EQUAL"):
        return slip.say(
            f"`{word}` asks whether two things are equal.", "To set a value, write `=`."
        )
    if word == "=" and (slip.accepts("IS") or slip.inside == "cell"):
        return slip.say("A single `=` sets a value.", "To compare, write `==` or `is`.")
    if word == "=" and slip.words[slip.position - 2 : slip.position - 1] == ["."]:
        return slip.say(
            "An entry's fields can't be changed by a step.",
            "Copy the field to a value of your own, as in `soak = armor.soak`, and change that.",
        )
    return None


@_slip
def _field_set(slip: Slip) -> Diagnostic | None:
    if (slip.position, slip.token.word, slip.inside) != (1, ".", "step"):
        return None
    return slip.say(
        "A step can't change a field.",
        "Copy the field to a value of your own, as in `soak = armor.soak`, and change that.",
    )


@_slip
def _colon_for_equals(slip: Slip) -> Diagnostic | None:
    typed = slip.position > 1 and slip.words[slip.position - 2] == ":" and slip.token.type == "END"
    if slip.opener in ("if", "else", "for", "repeat", "step", "modifier", "procedure", "choice"):
        return None
    valued = slip.before.word == ":" and slip.token.type in ("NUMBER", "DICE", "MINUS", "TEXT")
    if not valued and not (typed and slip.inside in ("entry", "step")):
        return None
    return slip.say(
        "A colon is followed by a type, such as `whole`, and not by a value.",
        "To give a value, write `=` in place of the colon.",
        slip.line.tokens[slip.position - (2 if typed else 1)].span,
    )


@_slip
def _decimal_comma(slip: Slip) -> Diagnostic | None:
    following = slip.line.tokens[slip.position + 1 : slip.position + 2]
    if slip.token.word != "," or not following or slip.opener in ("given", "rolled"):
        return None
    if slip.before.type == following[0].type == "NUMBER":
        left, right = slip.before.word, following[0].word
        return slip.say(
            "A number can't have a comma in it.",
            f"Write `{left}.{right}` for a decimal, `{left}{right}` for thousands, or "
            f"`[{left}, {right}]` for a list.",
        )
    if slip.opener in ("expect", "until", "if", "require") or "when" in slip.words:
        return slip.say("A comma can't join conditions.", "Write `and` or `or`.")
    return slip.say("A list needs square brackets.", "Write it like this: `[piercing, blunt]`.")


@_slip
def _chained_comparison(slip: Slip) -> Diagnostic | None:
    if slip.token.word not in _COMPARISONS or not slip.position:
        return None
    if slip.before.word in ("and", "or"):
        return slip.say(
            f"Each side of `{slip.before.word}` must be a whole comparison.",
            "Name the value again, as in `x > 1 and x < 5`.",
        )
    if slip.before.word == "is":
        return slip.say("This is one comparison too many.", "Leave out the `is`.")
    if _COMPARISONS.isdisjoint(slip.words[: slip.position]):
        return None
    return slip.say(
        "Comparisons can't be chained.", "Write `1 < x and x < 5`, or `x in 2 to 4` for a range."
    )


@_slip
def _brackets(slip: Slip) -> Diagnostic | None:
    opened: list[Token] = []
    for token in slip.line.tokens[: slip.position]:
        if token.word in CLOSER_OF:
            opened.append(token)
        elif token.word in (")", "]") and opened:
            opened.pop()
    word = slip.token.word
    if word in (")", "]") and not opened:
        return slip.say(
            f"This `{word}` closes nothing.", "Take it out, or add its opening bracket."
        )
    if opened and word in (")", "]", "") and word != (closer := CLOSER_OF[opened[-1].word]):
        return slip.say(f"The `{opened[-1].word}` before this is still open.", f"Write `{closer}`.")
    return None


@_slip
def _conditions(slip: Slip) -> Diagnostic | None:
    word = slip.token.word
    if word == "then" and slip.opener in ("if", "else") and slip.accepts("COLON"):
        return slip.say(
            "An `if` that starts a line takes a colon.", "Write `:` in place of `then`."
        )
    if word in ("if", "unless") and slip.accepts("WHEN"):
        hint = "Write `when not (...)`." if word == "unless" else "Write `when` in place of `if`."
        return slip.say("A condition at the end of a line starts with `when`.", hint)
    if word == "when" and slip.position == 0:
        return slip.say("`when` goes at the end of a line.", "To start a block, write `if`.")
    if word == "if" and slip.accepts("NUMBER"):
        return slip.say(
            "An `if` inside a longer formula needs brackets.",
            "Write it like this: `2 + (if hit then 1 else 0)`.",
        )
    if slip.opener == "require" and slip.accepts("ELSE"):
        return slip.say(
            "A `require` needs a message for when it refuses.",
            f"Write it like this:\n  {_SHAPES['require']}",
        )
    if (slip.accepts("THEN") and "if" in slip.words) or (slip.accepts("ELSE") and slip.position):
        return slip.say(
            "An `if` in a formula needs both a `then` and an `else`.",
            "Write it like this: `if hit then 2 else 0`.",
        )
    return None


@_slip
def _no_colon(slip: Slip) -> Diagnostic | None:
    ended = slip.token.type == "END" and (slip.line.block or slip.opener in _SHAPES)
    listed = slip.opener == "choice" and slip.position == 2
    inline = slip.opener in ("if", "else") and slip.token.type == "NAME"
    if slip.accepts("COLON") and (ended or listed or inline) and slip.opener != "define":
        end = slip.before.span.end
        return _colon_needed(Span(slip.token.span.source, end, end))
    return None


def _colon_needed(span: Span) -> Diagnostic:
    return Diagnostic("A colon is missing here.", span, "Add `:` before the lines that follow.")


@_slip
def _missing_value(slip: Slip) -> Diagnostic | None:
    if not slip.position or slip.before.word not in _OPERATORS | {"when", "then", "to"}:
        return None
    hint = "Add one after it."
    if slip.token.type == "END":
        hint += " To carry a formula on to the next line, put brackets around it."
    return slip.say(
        f"`{slip.before.span.text}` needs a value on its right.", hint, slip.before.span
    )


@_slip
def _two_values(slip: Slip) -> Diagnostic | None:
    before, token = slip.before, slip.token
    if not slip.position or token.type not in _VALUES | {"LPAR"}:
        return None
    if before.type not in _VALUES | {"RPAR"} or (slip.position == 1 and before.word in _SHAPES):
        return None
    left, right = before.span.brief, token.span.brief
    if before.word == "roll" and token.type == "DICE":
        return slip.say("`roll` needs brackets around its dice.", f"Write `roll({right})`.")
    if token.word == "x":
        return slip.say("`x` doesn't multiply.", "Write `*`.")
    if token.type == "DICE" and before.type in ("NUMBER", "NAME") and slip.accepts("PLUS"):
        joined = f"{left}{right}" if before.type == "NUMBER" else f"dice({left}, {right})"
        return slip.say("There is a gap in these dice.", f"Write `{joined}`.")
    if before.type == token.type == "NAME" and slip.opener != "repeat":
        both = Span(token.span.source, before.span.start, token.span.end)
        return slip.say(
            "Here are two names with nothing between them.",
            f"If they are one name, join them: `{left}_{right}`. Otherwise a comma or a sign such "
            "as `+` or `=` is missing.",
            both,
        )
    if token.type != "TEXT" and slip.accepts("PLUS") and slip.opener != "repeat":
        return slip.say(
            f"Something is missing between `{left}` and `{right}`.",
            "Add a comma, or a sign such as `+` or `*`.",
        )
    return None


@_slip
def _hyphen_in_name(slip: Slip) -> Diagnostic | None:
    if slip.token.word != "-" or slip.before.type != "NAME" or slip.inside == "cell":
        return None
    return slip.say("Outside a table, a name can't have a hyphen.", "Write `_` in its place.")


@_slip
def _idle_formula(slip: Slip) -> Diagnostic | None:
    if slip.inside != "step" or slip.position > 1 or slip.opener in _SHAPES:
        return None
    return slip.say(
        "This line doesn't set anything.",
        "Give the result a name, as in `damage = roll(d6)`, or change a value, as in `hp -= 2`.",
        slip.line.span,
    )
