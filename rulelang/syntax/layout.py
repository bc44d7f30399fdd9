"""Tokens to logical lines, nested by their indentation."""

import re
from collections.abc import Iterator
from itertools import takewhile

from attrs import Factory, define

from rulelang.diagnostics import Diagnostic, Span
from rulelang.limits import Limits, OverLimit
from rulelang.syntax import messages
from rulelang.syntax.tokens import CLOSER_OF, Token

_INVISIBLE = re.compile("[\ufeff\u200b]")
_NOT_TAB = re.compile(r"[^\t]")


@define
class Line:
    """One statement or header. It runs on through open brackets and the table rows below it."""

    tokens: list[Token]
    indent: str
    block: list["Line"] = Factory(list)
    #: Set when the line's indentation or brackets are wrong.
    problem: Diagnostic | None = None
    is_uneven: bool = False

    @property
    def first(self) -> Token:
        return self.tokens[0]

    @property
    def span(self) -> Span:
        return Span(self.first.span.source, self.first.span.start, self.tokens[-1].span.end)


def nest_lines(tokens: list[Token], limits: Limits) -> list[Line]:
    top: list[Line] = []
    open_blocks = [top]
    logical = list(_logical_lines(tokens))
    margin = min((line.indent for line in logical), key=len, default="")
    for line in takewhile(lambda line: len(line.indent) > len(margin), logical):
        line.problem, line.is_uneven = messages.indented_start(line.first.span), True
        line.indent = margin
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
                indents = [lines[0].indent for lines in open_blocks]
                line.problem = messages.uneven_indent(line.first.span, line.indent, indents)
                line.is_uneven = True
        open_blocks[-1].append(line)
    return top


def _is_deeper(line: Line, above: Line) -> bool:
    return len(line.indent) > len(above.indent) and line.indent.startswith(above.indent)


def _logical_lines(tokens: list[Token]) -> Iterator[Line]:
    unclosed = _unclosed_brackets(tokens)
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
            line.problem = line.problem or messages.unclosed_bracket(token)
        elif token.word in CLOSER_OF:
            brackets += 1
        elif token.word in (")", "]") and brackets:
            brackets -= 1
    if line:
        yield line


def _unclosed_brackets(tokens: list[Token]) -> set[int]:
    """Knowing these first keeps one mistake from swallowing the rest of the file."""
    opened: list[int] = []
    for position, token in enumerate(tokens):
        if token.word in CLOSER_OF:
            opened.append(position)
        elif token.word in (")", "]") and opened:
            opened.pop()
    return set(opened)
