"""Text that the parser would take for something that wasn't meant, so it is looked for first."""

import re
from collections.abc import Iterator

from rulelang.diagnostics import Diagnostic, Span, write
from rulelang.names import shorten
from rulelang.syntax.errors.words import block_sort, opener_of, starts_battle
from rulelang.syntax.fixes import across, error
from rulelang.syntax.glossary import SHAPES
from rulelang.syntax.layout import Line
from rulelang.syntax.tokens import Token

_RICH_TEXT = "{\\rtf"
_COLOUR_CODE = re.compile(r"\x1b(?:\[[0-9;:?]*[A-Za-z]|\(B)")


def rich_text(file: Span) -> Diagnostic | None:
    if not file.text.startswith(_RICH_TEXT):
        return None
    message = "This file is saved as rich text, and rules must be plain text."
    hint = "In TextEdit, choose Format, then Make Plain Text, and save it again. "
    hint += "In other editors, choose Save As, and pick plain text."
    return error("rich-text", message, file.part(0, len(_RICH_TEXT)), hint)


def colour_codes(file: Span, tokens: list[Token]) -> Diagnostic | None:
    """Each opens a `[`. Those in quotes, comments and rows are no mistake by themselves."""
    for token in tokens:
        if token.word == "\x1b" and (code := _COLOUR_CODE.match(file.text, token.span.start)):
            message = "This file has a terminal's colour codes in it."
            hint = "Each starts with the invisible escape character, U+001B."
            fix = write(file, _COLOUR_CODE.sub("", file.text), "Take them all out")
            return error("colour-codes", message, file.part(*code.span()), hint, fix)
    return None


def misreadings(line: Line) -> Iterator[Diagnostic]:
    tokens = line.tokens
    if tokens[-1].type == "ROW":
        yield from _two_word_heading([token for token in tokens if token.type != "TEXT"])
    if starts_battle(line.headers[0] if line.headers else tokens):
        from rulelang.syntax.errors.battles import misread

        yield from misread(line)
    # `hp =- 2` would set `hp` to -2.
    for equals, sign, value in zip(tokens, tokens[1:], tokens[2:], strict=False):
        is_pair = equals.word == "=" and sign.word in ("+", "-") and equals.touches(sign)
        if is_pair and not sign.touches(value):
            pair = across(equals.span, sign.span)
            gap = pair.part(0, value.span.start - pair.start)
            fixes = [write(gap, f"= {sign.word}", "To set it afresh, write {}")]
            if block_sort(line) == "step" or opener_of(tokens) in ("step", "modifier"):
                verb = "add to" if sign.word == "+" else "take from"
                fixes.insert(0, write(pair, f"{sign.word}=", f"To {verb} a value, write {{}}"))
            message = f"`={sign.word}` has its signs the wrong way round."
            yield error("signs-reversed", message, pair, *fixes)


def _two_word_heading(tokens: list[Token]) -> Iterator[Diagnostic]:
    """The grammar takes any word where `table` belongs, so that `table` stays a free name."""
    words = [token.word for token in tokens]
    heading = tokens[words[0] == "change" : words.index(":")] if ":" in words else []
    if len(heading) > 1 and heading[0].word not in SHAPES:
        first, last = heading[0], heading[-1]
        message = "Rows can't go under this heading."
        misspelt = error("misplaced-rows", message, first.span).suggesting(["table"])
        if misspelt.fixes:
            yield misspelt
        hint = "Above entries goes only the name of their kind, as in `armor:`. Above a lookup "
        hint += f"table go `table` and its name, as in:\n  table {shorten(last.word)}:"
        yield error("misplaced-rows", message, across(first.span, last.span), hint)
