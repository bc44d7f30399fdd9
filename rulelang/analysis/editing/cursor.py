"""Where a cursor stands. It goes by tokens and indents, since its line seldom parses yet."""

from attrs import evolve, frozen

from rulelang.analysis.editing.analysis import Analysis
from rulelang.diagnostics import Span
from rulelang.names import name_key
from rulelang.syntax.layout import Line
from rulelang.syntax.lexer import tokenize
from rulelang.syntax.parsing.cells import cell_spans, is_rule_row
from rulelang.syntax.tokens import QUOTES, Token

_NAMES = ("NAME", "QUOTED_NAME")


@frozen
class CellPlace:
    #: The words before the table's colon.
    heading: list[str]
    column: int
    #: The key of the column's header, or None in the header itself.
    title: str | None
    #: The whole cell, which may be a name of several words.
    span: Span


@frozen
class Cursor:
    #: The word that it touches, which may be empty.
    word: Span
    #: The words before that one on its logical line, or in its cell.
    before: list[str]
    #: The words of each line whose block it is in, outermost first.
    headers: list[list[str]]
    #: The words of its whole logical line.
    line: list[str]
    #: The comment or quoted text that it is in.
    quoted: Span | None = None
    cell: CellPlace | None = None


def cursor_at(analysis: Analysis, offset: int) -> Cursor:
    source = analysis.source
    tokens, parents = _line_at(analysis, offset)
    headers = [_words(parent.tokens) for parent in parents]
    near, cell = analysis.tokens, None
    rows = [token.span for token in tokens if token.type == "ROW"]
    if row := next((row for row in rows if row.start < offset <= row.end), None):
        cell = _cell_at(_words(tokens), rows, row, offset)
        comment = cell_spans(row)[1]
        inside = evolve(comment, end=row.end) if comment and offset > comment.start else cell.span
        near = tokens = list(tokenize(inside))
    touching = (t.span for t in near if t.span.start <= offset <= t.span.end and _is_word(t))
    word = next(touching, Span(source, offset, offset))
    before = _words([token for token in tokens if token.span.end <= word.start])
    return Cursor(word, before, headers, _words(tokens), _quoted_at(near, offset), cell)


def _words(tokens: list[Token]) -> list[str]:
    return [name_key(t.word) if t.type in _NAMES else t.word for t in tokens if t.type != "ROW"]


def _is_word(token: Token) -> bool:
    return token.type in (*_NAMES, "NUMBER") or token.word[0].isalnum()


def _line_at(analysis: Analysis, offset: int) -> tuple[list[Token], list[Line]]:
    """The logical line's tokens, of which a blank one has none, and the lines that enclose it."""
    source, lines = analysis.source, analysis.lines
    number, column = source.position(offset)
    above: list[Line] = []
    while earlier := [line for line in lines if line.first.span.line <= number]:
        line = earlier[-1]
        if source.position(line.span.end)[0] >= number:
            return line.tokens, above
        above.append(line)
        lines = line.block
    return [], [line for line in above if len(line.indent) < column - 1]


def _quoted_at(tokens: list[Token], offset: int) -> Span | None:
    """Text that has no closing quote yet runs to the end of its line."""
    for token in tokens:
        span = token.span
        if span.start >= offset:
            break
        if token.type in ("TEXT", "COMMENT") and offset < span.end + (token.type == "COMMENT"):
            return span
        if token.word in QUOTES and span.line == span.source.position(offset)[0]:
            return Span(span.source, span.start, offset)
    return None


def _cell_at(words: list[str], rows: list[Span], row: Span, offset: int) -> CellPlace:
    source = row.source
    cells = cell_spans(row)[0]
    # A cell's padding is its own, so it is the pipes between cells that tell them apart.
    column = sum("|" in source.text[cell.end : offset] for cell in cells)
    span = Span(source, offset, offset)
    if column < len(cells) and cells[column].text:
        span = cells[column]
    header = next((each for each in rows if not is_rule_row(cell_spans(each)[0])), row)
    titles = [name_key(title.text) for title in cell_spans(header)[0]]
    title = None if header is row else titles[column] if column < len(titles) else ""
    heading = words[: words.index(":")] if ":" in words else words
    return CellPlace(heading, column, title, span)
