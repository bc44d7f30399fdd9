"""What each stretch of a file is, for colouring it. Half-typed text is fine."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from attrs import frozen

from rulelang.diagnostics import LimitError, Source, Span
from rulelang.limits import Limits
from rulelang.names import is_plain_name
from rulelang.syntax import tree
from rulelang.syntax.glossary import HEADINGS, ROLES
from rulelang.syntax.lexer import Allowance, keywords, tokenize
from rulelang.syntax.parsing.cells import cell_spans, is_rule_row
from rulelang.syntax.parsing.parser import parse_file
from rulelang.syntax.tokens import ASSIGNMENTS, QUOTES, RESERVED, Token

#: `pipe` is a table's frame, `column` a cell of its header, and `cell` a name in any other cell.
Category = Literal[
    "keyword", "name", "function", "type", "number", "dice", "text", "comment", "operator",
    "pipe", "column", "cell",
]  # fmt: skip

_BY_TERMINAL: dict[str, Category] = {
    "NUMBER": "number",
    "NUMBER_AND_LETTERS": "number",
    "DICE": "dice",
    "QUOTED_NAME": "name",
    "TEXT": "text",
    "COMMENT": "comment",
}
_REMOVABLE = ("step", "modifier", "until", "battle")
_PHRASE = re.compile(r"\w+\s+(?:for\s+)?(\w+)", re.IGNORECASE)
_PUNCTUATION = frozenset("()[],.:")


class Highlight(NamedTuple):
    """`text[start:end]` is of this category. Offsets count code points, as Python does."""

    start: int
    end: int
    category: Category


def highlight(text: str, limits: Limits | None = None) -> list[Highlight]:
    """In order, without overlaps, and each within one line. Spaces and brackets are left out.

    It never raises: whatever lies past a limit stays plain.
    """
    limits = limits or Limits()
    source = Source("", text[: limits.file_size])
    allowance, names = Allowance(limits), {}
    tokens: Iterable[Token]
    try:
        document, tokens, _ = parse_file(source, Allowance(limits))
        names = _name_categories(document)
    except (LimitError, RecursionError):
        tokens = tokenize(Span(source, 0, len(source.text)), allowance)
    found: list[Highlight] = []
    with suppress(LimitError):
        found.extend(_Painter(names, allowance).paint(tokens))
    return found


def _name_categories(document: tree.Document) -> dict[int, Category]:
    """What the parser took each name to be, by the offset of every character in it.

    Most keywords may also be names, and only the parser can tell which is meant.
    """
    found: dict[int, Category] = {}

    def mark(name: tree.Name, category: Category) -> None:
        for offset in range(name.span.start, name.span.end):
            found.setdefault(offset, category)

    for node in tree.walk(document):
        match node:
            case tree.Heading(word=word):
                mark(word, "keyword")
            case tree.Removal(what=what):
                mark(what, "keyword" if what.key in _REMOVABLE else "type")
            case tree.Order() | tree.Targeting() | tree.Playing():
                # The grammar takes the word after `order`, `targets` or `playing for` as a name.
                if phrase := _PHRASE.match(node.span.text):
                    mark(tree.Name(node.span.part(*phrase.span(1)), "", ""), "keyword")
            case tree.Path() | tree.Name(key="else"):
                pass
            case tree.Define(parameters=None):
                pass
            case tree.Call() | tree.Define() | tree.Table() | tree.Procedure() | tree.Battle():
                mark(node.name, "function")
            case tree.Example(procedure=tree.Name() as procedure):
                mark(procedure, "function")
            case tree.TypeName(name=name, per=per):
                for each in (name, *per):
                    mark(each, "type")
            case tree.Choice(name=name) | tree.Kind(name=name):
                mark(name, "type")
                if isinstance(node, tree.Kind) and node.procedure:
                    mark(node.procedure, "function")
            case tree.Entry(kind=kind) | tree.EntryTable(kind=kind):
                mark(kind, "type")
                for row in node.rows if isinstance(node, tree.EntryTable) else ():
                    if not is_plain_name((first := row.cells[0].span).text):
                        found[first.start] = "cell"  # a name, whatever signs it has
            case tree.Name(formula=None | tree.Unreadable()):
                mark(node, "name")
    return found


@frozen
class _Painter:
    names: dict[int, Category]
    allowance: Allowance

    def paint(self, file: Iterable[Token]) -> Iterator[Highlight]:
        in_table = False
        for is_break, tokens in groupby(file, lambda token: token.type == "_NL"):
            if not is_break:
                line = list(tokens)
                yield from self._tokens(line, is_header=not in_table)
                if line[0].type != "COMMENT":
                    in_table = line[0].type == "ROW"

    def _tokens(self, line: list[Token], is_header: bool = False) -> Iterator[Highlight]:
        for position, token in enumerate(line):
            start, end = token.span.start, token.span.end
            if token.type == "ROW":
                yield from self._row(token.span, is_header)
            elif token.type in _BY_TERMINAL:
                yield Highlight(start, end, _BY_TERMINAL[token.type])
            elif token.type in ("NAME", "_BATTLE") or token.word in keywords():
                yield Highlight(start, end, self.names.get(start) or _guess(line, position))
            elif token.word in QUOTES:
                yield Highlight(start, line[-1].span.end, "text")
                return
            elif token.type != "STRAY" and token.word not in _PUNCTUATION:
                yield Highlight(start, end, "operator")

    def _row(self, row: Span, is_header: bool) -> Iterator[Highlight]:
        cells, comment = cell_spans(row)
        is_rule = is_rule_row(cells)
        done = row.start
        for cell in cells:
            self.allowance.take_token(cell)
            yield from _pipes(Span(row.source, done, cell.start))
            done = cell.end
            if cell.text and (is_rule or is_header):
                yield Highlight(cell.start, cell.end, "pipe" if is_rule else "column")
            elif cell.text:
                yield from self._cell(cell)
        yield from _pipes(Span(row.source, done, comment.start if comment else row.end))
        if comment:
            yield Highlight(comment.start, comment.end, "comment")

    def _cell(self, cell: Span) -> Iterator[Highlight]:
        tokens = list(tokenize(cell, self.allowance))
        is_words = tokens and is_plain_name(cell.text) and not _is_formula(tokens)
        if is_words or self.names.get(cell.start) == "cell":
            yield Highlight(cell.start, cell.end, "cell")
            return
        for found in self._tokens(tokens):
            yield found._replace(category="cell") if found.category == "name" else found


def _pipes(gap: Span) -> list[Highlight]:
    return [Highlight(n, n + 1, "pipe") for n, c in enumerate(gap.text, gap.start) if c == "|"]


def _is_formula(tokens: list[Token]) -> bool:
    """Tells `d6 - 1`, `yes` and `if a then b else c` from `Two-Handed Sword` and `Bow to End`."""
    first = tokens[0]
    if first.type in ("NUMBER", "DICE") or first.word in RESERVED:
        return True
    return any(
        token.word == "-" and before.span.end < token.span.start
        for before, token in pairwise(tokens)
    )


def _guess(line: list[Token], position: int) -> Category:
    """For a word that the parser took for a keyword, or never reached."""
    token = line[position]
    before = line[position - 1].word if position else ""
    after = line[position + 1].word if position + 1 < len(line) else ""
    if token.word in RESERVED:
        return "keyword"
    if before == "." or after == "." or after in ASSIGNMENTS:
        return "name"
    if token.word in keywords():
        is_chooser = token.word in ROLES and after not in ("input", "track")
        return "name" if is_chooser or (token.word == "a" and before != "as") else "keyword"
    is_heading = token.word in HEADINGS and after[:1] in QUOTES
    is_opener = token.word in ("table", "battle") and after.isidentifier()
    if before in ("", "change") and (is_heading or is_opener):
        return "keyword"
    return "function" if after == "(" else "name"
