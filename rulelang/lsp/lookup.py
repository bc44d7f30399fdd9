"""What the word at a place means, and where it was declared."""

from collections.abc import Mapping
from contextlib import suppress

from attrs import evolve, frozen

from rulelang.analysis.editing.analysis import Analysis
from rulelang.analysis.editing.candidates import candidates_at
from rulelang.analysis.editing.completion import function_shape
from rulelang.analysis.editing.cursor import Cursor, cursor_at
from rulelang.analysis.editing.symbols import Symbol
from rulelang.check.expressions.functions import BUILT_IN
from rulelang.diagnostics import RuleError, Span
from rulelang.names import name_key
from rulelang.report.markup import markdown_block, markdown_text
from rulelang.syntax import glossary, literals
from rulelang.syntax.lexer import tokenize


@frozen
class Meaning:
    #: The text that is being explained.
    span: Span
    markdown: str = ""
    declared: Span | None = None


def meaning_at(analysis: Analysis, offset: int) -> Meaning | None:
    for line, base in analysis.bases:
        if line.word.span.end < offset <= line.span.end:
            return Meaning(line.span, declared=Span(base, 0, 0))
    cursor = cursor_at(analysis, offset)
    if cursor.quoted:
        return None
    if found := _checked(analysis, offset) or _by_name(analysis, cursor):
        span, symbol = found
        text = markdown(symbol.signature, symbol.description)
        return Meaning(span, text, _declaration(analysis, symbol, span))
    return _built_in(cursor, candidates_at(cursor, analysis.symbols).words)


def markdown(code: str, description: str) -> str:
    block = markdown_block(code.split("\n"), "rulelang")
    return f"{block}\n\n{markdown_text(description)}".strip()


def _checked(analysis: Analysis, offset: int) -> tuple[Span, Symbol] | None:
    """What the checker took this name for, or the declaration that it is."""
    for use in analysis.uses:
        # Each name of a path is looked up by itself.
        if use.span.start <= offset <= use.span.end and not _is_path(use.span):
            same = [s for s in analysis.symbols if s.name.span == use.declared.span]
            symbol = _likeliest(same, use.role) or Symbol(use.declared, use.role)
            return use.span, evolve(symbol, type=use.type or symbol.type)
    here = [
        symbol
        for symbol in analysis.symbols
        if (span := symbol.name.span).source is analysis.source and span.start <= offset <= span.end
    ]
    return (found.name.span, found) if (found := _likeliest(here, "input", "track")) else None


def _is_path(span: Span) -> bool:
    key = name_key(span.text)
    return "[" in key or ("." in key and "`" not in span.text)


def _likeliest(symbols: list[Symbol], *roles: str) -> Symbol | None:
    """One line declares both a procedure's input and a combatant's field."""
    return max(symbols, key=lambda symbol: symbol.role in roles, default=None)


def _by_name(analysis: Analysis, cursor: Cursor) -> tuple[Span, Symbol] | None:
    """For names outside formulas, and for lines with mistakes. A removed one is in the base."""
    spans = [cursor.cell.span, cursor.word] if cursor.cell else [cursor.word]
    for symbols in (analysis.symbols, analysis.base_symbols):
        likely = candidates_at(cursor, symbols).symbols
        if cursor.cell and not cursor.cell.column:
            likely = [s for s in symbols if s.owner in cursor.cell.heading[-1:]] + likely
        for span in spans:
            key = name_key(span.text)
            if symbol := next((s for s in likely if s.name.key == key), None):
                return span, symbol
    return None


def _declaration(analysis: Analysis, symbol: Symbol, asked: Span) -> Span:
    """From a name that `change` restates, the way leads on to the base."""
    if symbol.name.span == asked:
        for old in analysis.base_symbols:
            if (old.name, old.role, old.owner) == (symbol.name, symbol.role, symbol.owner):
                return old.name.span
    return symbol.name.span


def _dice_marks(word: Span) -> str:
    """What each mark does, on dice such as `4d6!!kh3`."""
    with suppress(RuleError):
        if [token.type for token in tokenize(word)] == ["DICE"]:
            marks = (mark * n if mark == "!" else mark for mark, n in literals.dice(word).suffixes)
            return " ".join(glossary.DICE_MARKS.get(mark, "") for mark in marks)
    return ""


def _built_in(cursor: Cursor, offered: Mapping[str, str]) -> Meaning | None:
    """What a word means where it is `offered` comes before what it means elsewhere."""
    word = cursor.word
    key = word.text.lower()
    if key in BUILT_IN and word.source.text[word.end : word.end + 1] == "(":
        return Meaning(word, markdown(function_shape(key), BUILT_IN[key].summary))
    at, line = len(cursor.before), cursor.line
    for phrase, meaning in glossary.PHRASES.items():
        words = phrase.split()
        if key in words and line[at - words.index(key) :][: len(words)] == words:
            return Meaning(word, markdown(phrase, meaning))
    if notation := _dice_marks(word):
        return Meaning(word, markdown(word.text, notation))
    known = glossary.OWN_WORDS | dict(offered)
    if "expect" in cursor.before:
        known |= glossary.PROBES | glossary.FIGHT
    return Meaning(word, markdown(key, known[key])) if key in known else None
