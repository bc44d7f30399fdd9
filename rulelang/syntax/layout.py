"""Tokens to logical lines, nested by their indentation."""

import re
from collections.abc import Iterator
from itertools import dropwhile, takewhile

from attrs import Factory, define

from rulelang.diagnostics import Diagnostic, Span
from rulelang.limits import Limits, OverLimit
from rulelang.syntax.fixes import across, error
from rulelang.syntax.tokens import CLOSER_OF, Token, open_brackets

_INVISIBLE = re.compile("[\ufeff\u200b]")
_NOT_TAB = re.compile(r"[^\t]")


@define
class Line:
    """One statement or header. It runs on through open brackets and the table rows below it."""

    tokens: list[Token]
    indent: str = ""
    #: The tokens of each line whose block it is in, outermost first.
    headers: tuple[list[Token], ...] = ()
    block: list["Line"] = Factory(list)
    #: Set when the line's indentation or brackets are wrong.
    problem: Diagnostic | None = None
    is_uneven: bool = False

    @property
    def first(self) -> Token:
        return self.tokens[0]

    @property
    def span(self) -> Span:
        return across(self.first.span, self.tokens[-1].span)


def nest_lines(tokens: list[Token], limits: Limits) -> list[Line]:
    top: list[Line] = []
    open_blocks = [top]
    logical = list(_logical_lines(tokens))
    margin = min((line.indent for line in logical), key=len, default="")
    for line in takewhile(lambda line: len(line.indent) > len(margin), logical):
        message = "This line is indented, but there is nothing above for it to belong to."
        hint = "Move it to the left margin."
        line.problem = error("indented-start", message, line.first.span, hint)
        line.indent, line.is_uneven = margin, True
    for line in logical:
        block = open_blocks[-1]
        if block and _is_deeper(line, block[-1]):
            open_blocks.append(block[-1].block)
            if len(open_blocks) > limits.depth:
                raise OverLimit(limits, "depth").at(line.first.span)
        elif block:
            depths = [n for n, lines in enumerate(open_blocks) if lines[0].indent == line.indent]
            if depths:
                del open_blocks[depths[0] + 1 :]
            else:
                line.problem = _uneven(line, [lines[0].indent for lines in open_blocks])
                line.is_uneven = True
        line.headers = tuple([lines[-1].tokens for lines in open_blocks[:-1]])
        open_blocks[-1].append(line)
    for line in top:
        _mark_battle(line)
    return top


def _mark_battle(line: Line) -> None:
    """`battle` starts an entry of a kind with that name, if each of its lines sets a field."""
    tokens = line.tokens[line.first.word == "change" :]
    if not tokens or tokens[0].word != "battle":
        return
    after_colon = list(dropwhile(lambda token: token.word != ":", tokens))[1:]
    for inner in (after_colon, *(each.tokens for each in line.block)):
        words = [token.word for token in inner if token.type not in ("TEXT", "ROW")]
        if words and words[1:2] != ["="]:
            tokens[0].type = "_BATTLE"


def every_line(lines: list[Line]) -> Iterator[Line]:
    """At any depth, in the order written."""
    for line in lines:
        yield line
        yield from every_line(line.block)


def _uneven(line: Line, open_indents: list[str]) -> Diagnostic:
    used, width = set(line.indent).union(*open_indents), len(line.indent)
    if len(used) > 1:
        message = "This block mixes tabs and spaces, so I can't tell how deep this line is."
        hint = "Indent all the lines of a block the same way: only spaces, or only tabs."
    else:
        unit = "tabs" if "\t" in used else "spaces"
        nearest = sorted(map(len, open_indents), key=lambda known: abs(known - width))[:2]
        widths = " or ".join(map(str, sorted(nearest)))
        message = "This line doesn't line up with any line above it."
        hint = f"Its indent is {width}. Make it {widths} {unit}, "
        hint += "like the lines that it belongs with."
    return error("uneven-indent", message, line.first.span, hint)


def _is_deeper(line: Line, above: Line) -> bool:
    return len(line.indent) > len(above.indent) and line.indent.startswith(above.indent)


def _logical_lines(tokens: list[Token]) -> Iterator[Line]:
    # Knowing these first keeps one mistake from swallowing the rest of the file.
    unclosed = set(open_brackets([token.word for token in tokens]))
    line: Line | None = None
    brackets = 0
    margin: int | None = 0  # where this physical line starts, until it has a token
    for position, token in enumerate(tokens):
        if token.type == "COMMENT":
            continue
        if token.type == "_NL":
            margin = token.span.end
            continue
        if line is None or (margin is not None and not brackets and token.type != "ROW"):
            if line:
                yield line
            indent = token.span.source.text[margin : token.span.start]
            line = Line([], _NOT_TAB.sub(" ", _INVISIBLE.sub("", indent)))
        margin = None
        line.tokens.append(token)
        if position in unclosed:
            message = f"This `{token.word}` is never closed."
            hint = f"Add a `{CLOSER_OF[token.word]}` where it should end."
            line.problem = line.problem or error("unclosed-bracket", message, token.span, hint)
        elif token.word in CLOSER_OF:
            brackets += 1
        elif token.word in (")", "]") and brackets:
            brackets -= 1
    if line:
        yield line
