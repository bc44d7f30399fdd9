"""Pipe rows to cells, and a cell's text to expressions."""

import re
from collections.abc import Iterator
from copy import copy
from functools import partial

from attrs import evolve

from rulelang.diagnostics import Diagnostic, Span
from rulelang.limits import Limits
from rulelang.names import is_name, is_plain_name, name_key
from rulelang.syntax import literals, tree
from rulelang.syntax.feeder import Feeder, Unexpected
from rulelang.syntax.layout import Line
from rulelang.syntax.lexer import Allowance, tokenize
from rulelang.syntax.tokens import RESERVED, Token

_QUOTED = r'(?<!\\)(?:"(?:[^"\\]|\\.)*"|[“„](?:[^“”"„\\]|\\.)*["“”])'
_ROW_MARK = re.compile(rf"{_QUOTED}|[|#]")
_CELL_MARK = re.compile(rf"{_QUOTED}|[,()\[\]]")
_RULE_CELL = re.compile(r":?[-–—]+:?")
_DASHES = frozenset("-−–—‐‑")
_SOME_LOOP = re.compile(r"\bfor\s+(?:each\s+)?\w+\s+in\b", re.IGNORECASE)
_STARTS_LIKE_DICE = re.compile(r"[0-9]*d(?:[0-9]|f)", re.IGNORECASE)


def cell_spans(row: Span) -> tuple[list[Span], Span | None]:
    """Each cell's text without its padding, and the comment that ends the row, if any."""
    text, cells, start = row.text, [], 1
    end = len(text)
    for mark in _ROW_MARK.finditer(text, 1):
        if mark.group() == "#":
            end = mark.start()
            break
        if mark.group() == "|":
            cells.append(_trimmed(row, start, mark.start()))
            start = mark.end()
    if text[start:end].strip():
        cells.append(_trimmed(row, start, end))
    return cells, _trimmed(row, end, len(text)) if end < len(text) else None


def is_rule_row(cells: list[Span]) -> bool:
    """Whether this is a Markdown `|---|` row."""
    return all(_RULE_CELL.fullmatch(cell.text) for cell in cells)


def read_rows(rows: tuple[tree.Row, ...], allowance: Allowance) -> tuple[tree.Row, ...]:
    split = ((row.span, cell_spans(row.span)[0]) for row in rows)
    return tuple(
        tree.Row(span, tuple(read_cell(cell, allowance) for cell in cells))
        for span, cells in split
        if not is_rule_row(cells) and any(cell.text for cell in cells)
    )


def read_cell(span: Span, allowance: Allowance) -> tree.Cell:
    allowance.take_token(span)
    if not span.text or span.text in _DASHES:
        return tree.Cell(span, (), dash=bool(span.text))
    return tree.Cell(span, tuple(_read_part(part, allowance) for part in _comma_separated(span)))


def split_at_then(cell: tree.Cell, limits: Limits) -> tuple[tree.Cell, ...]:
    """A cell for each turn of `claw then claw then bite`. Any other cell comes back alone."""
    allowance, span = Allowance(limits), cell.span
    turns, start, brackets, open_ifs = [], 0, 0, 0
    for token in tokenize(span, allowance):
        brackets += (token.word in ("(", "[")) - (token.word in (")", "]"))
        if brackets or token.word not in ("if", "then"):
            continue
        if token.word == "then" and not open_ifs:
            turns.append(_trimmed(span, start, token.span.start - span.start))
            start = token.span.end - span.start
        else:
            open_ifs += 1 if token.word == "if" else -1
    turns.append(_trimmed(span, start, span.end - span.start))
    if not start or not all(turn.text for turn in turns):
        return (cell,)
    return tuple(read_cell(turn, allowance) for turn in turns)


def read_with_labels(span: Span, limits: Limits, depth: int) -> tree.Expression | tree.Binding:
    """One part of a cell, where names inside `[...]` and beside `=` may have spaces too."""
    allowance = Allowance(limits)

    def value(span: Span, depth: int) -> tree.Expression:
        size = span.end - span.start
        if depth and _is_one_list(span.text) and not _SOME_LOOP.search(span.text):
            inside = _trimmed(span, 1, size - 1)
            items = [item(each, depth - 1) for each in _comma_separated(inside) if inside.text]
            return tree.Collection(span, tuple(items))
        return _read_part(span, allowance)

    def item(span: Span, depth: int) -> tree.Expression | tree.Binding:
        label, sign, rest = span.text.partition("=")
        if not sign or rest.startswith("=") or not is_name(label.strip()):
            return value(span, depth)
        name = _trimmed(span, 0, len(label))
        given = value(_trimmed(span, len(label) + 1, span.end - span.start), depth)
        return tree.Binding(span, literals.named(name), given)

    return item(span, depth)


def _is_one_list(text: str) -> bool:
    """Whether a square bracket opens the text, and closes only at its end."""
    first = next(_outer_marks(text), None) if text.startswith("[") else None
    return first is not None and first.end() == len(text) and first[0] == "]"


def _outer_marks(text: str) -> Iterator[re.Match[str]]:
    """The commas, quotes and brackets after which no bracket is open."""
    brackets = 0
    for mark in _CELL_MARK.finditer(text):
        brackets += (mark[0] in "([") - (mark[0] in ")]")
        if not brackets:
            yield mark


def _trimmed(span: Span, start: int, end: int) -> Span:
    text = span.source.text[span.start + start : span.start + end]
    first = span.start + start + len(text) - len(text.lstrip())
    return Span(span.source, first, first + len(text.strip()))


def _comma_separated(span: Span) -> Iterator[Span]:
    start = 0
    for mark in _outer_marks(span.text):
        if mark[0] == ",":
            yield _trimmed(span, start, mark.start())
            start = mark.end()
    last = _trimmed(span, start, span.end - span.start)
    if last.text or not start:
        yield last


def _read_part(span: Span, allowance: Allowance) -> tree.Expression:
    text = span.text
    # Most cells are one number or word, which needs no parser.
    if text.isascii() and len(text) < 20:
        allowance.take_token(span)
        if text.isdigit():
            return literals.number(span)
        if text.isalpha() and text.lower() not in RESERVED and not _STARTS_LIKE_DICE.match(text):
            return tree.Name(span, text.lower(), text)
    formula = _parse(span, allowance)
    if isinstance(formula, tree.Name) and text[0] == "`":
        return evolve(formula, formula=formula)  # in a column of text, it is Markdown's code
    if isinstance(formula, tree.Name | tree.Literal | tree.OpenKey) or not is_plain_name(text):
        return formula
    return tree.Name(span, name_key(text), text, formula)


def _parse(span: Span, allowance: Allowance) -> tree.Expression:
    tokens = [token for token in tokenize(span, allowance) if token.type != "_NL"]
    if not tokens:
        hint = "Add it, or take out the extra comma."
        missing = partial(Diagnostic, "missing-value", "A value is missing here.", span, hint)
        return tree.Unreadable(span, span.text, missing)
    try:
        formula: tree.Expression = Feeder("cell", allowance.limits).feed(tokens, "$END")
    except Unexpected as unexpected:
        return tree.Unreadable(span, span.text, partial(_explain, tokens, unexpected.position))
    except literals.Miswritten as error:
        return tree.Unreadable(span, span.text, partial(copy, error.diagnostics[0]))
    return formula


def _explain(tokens: list[Token], position: int) -> Diagnostic:
    from rulelang.syntax.errors.explain import explain
    from rulelang.syntax.errors.site import ErrorSite

    return explain(ErrorSite(Line(tokens), position))
