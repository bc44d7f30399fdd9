"""What to offer as the author types."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rulelang.analysis.editing.analysis import Analysis
from rulelang.analysis.editing.candidates import candidates_at
from rulelang.analysis.editing.cursor import Cursor, cursor_at
from rulelang.check.expressions.functions import BUILT_IN
from rulelang.loader import bundled
from rulelang.syntax import glossary
from rulelang.syntax.fixes import typed_name

_CALLED = ("formula", "table", "procedure", "battle", "function")


class Completion(NamedTuple):
    label: str
    #: A symbol's role, or else "keyword", "word", "function", "bundled" or "file".
    role: str
    detail: str = ""
    signature: str = ""
    description: str = ""


def completions_at(
    analysis: Analysis, offset: int, files: Iterable[str] = ()
) -> tuple[int, list[Completion]]:
    """Where the word being typed starts, and what it may be, the likeliest first.

    `files` are the names of those that could be extended.
    """
    cursor = cursor_at(analysis, offset)
    start = cursor.word.start
    if cursor.quoted and cursor.line[:1] == ["extends"] and cursor.quoted.text[0] != "#":
        start, found = cursor.quoted.start + 1, _bases(files)
    elif cursor.word.text[:1].isdigit():
        return start, []
    else:
        found = _names(analysis, cursor)
    distinct: dict[tuple[str, bool], Completion] = {}
    for each in found:
        distinct.setdefault((each.label, each.role in _CALLED), each)
    return start, list(distinct.values())


def function_shape(name: str) -> str:
    return BUILT_IN[name].shape.replace("?", "")


def _names(analysis: Analysis, cursor: Cursor) -> Iterator[Completion]:
    is_amending = cursor.before[:1] in (["change"], ["remove"]) and len(cursor.before) < 3
    found = candidates_at(cursor, analysis.base_symbols if is_amending else analysis.symbols)
    for symbol in found.symbols:
        if symbol.name.span != cursor.word:
            detail = f"{symbol.role}: {symbol.type}" if symbol.type else symbol.role
            label = symbol.name.key if cursor.cell else typed_name(symbol.name.key)
            yield Completion(label, symbol.role, detail, symbol.signature, symbol.description)
    for word, meaning in found.words.items():
        is_own = word in glossary.OWN_WORDS or meaning in glossary.IN_PLACE
        yield Completion(word, "keyword" if is_own else "word", description=meaning)
    for name, function in BUILT_IN.items() if found.built_in_functions else ():
        shape = function_shape(name)
        yield Completion(name, "function", shape, shape, function.summary)


def _bases(files: Iterable[str]) -> Iterator[Completion]:
    yield from (Completion(name, "bundled", "bundled") for name in bundled())
    for name in files:
        if name.isprintable() and '"' not in name:
            yield Completion(f"./{name}", "file")
