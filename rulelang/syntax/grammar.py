"""The Lark parser, built once from `grammar/rules.lark`."""

import json
import zlib
from collections.abc import Iterator
from functools import cache
from typing import Any

import lark
from lark.lexer import Lexer

from rulelang.diagnostics import Diagnostic, RuleError
from rulelang.shipped import GRAMMAR
from rulelang.syntax.builder import TreeBuilder

#: Plain JSON, unlike Lark's own cache. `tests/syntax/test_tables.py` writes it.
TABLES = GRAMMAR / "rules.tables.json"


class _NoLexer(Lexer):
    """`lexer.tokenize` matches the terminals, at a third of the cost of Lark's own lexer."""

    def __init__(self, settings: object) -> None:
        pass

    def lex(self, *state: object) -> Iterator[lark.Token]:
        return iter(())


@cache
def lark_parser() -> lark.Lark:
    """It holds no state between parses, so threads share it."""
    if lark.__version__.startswith("0."):
        message = f"The installed Lark is version {lark.__version__}, which is too old."
        hint = "The `d20` package installs `lark-parser` over Lark's files, and `pip check` doesn't"
        hint += " notice. Reinstalling Lark mends both:\n  pip install --force-reinstall lark"
        raise RuleError(Diagnostic("lark-too-old", message, hint=hint))
    grammar = (GRAMMAR / "rules.lark").read_text("utf-8")
    return _load_tables(grammar) or build_parser(grammar)


def build_parser(grammar: str) -> lark.Lark:
    return lark.Lark(
        grammar,
        parser="lalr",
        lexer=_NoLexer,
        start=["file", "cell", "unparsed"],
        transformer=TreeBuilder(),
        maybe_placeholders=False,
        keep_all_tokens=True,
    )


def stamp_of(grammar: str) -> str:
    """Lark's saved form is good only for the version that wrote it."""
    return f"rules.lark {zlib.crc32(grammar.encode()):08x}, Lark {lark.__version__}"


def _load_tables(grammar: str) -> lark.Lark | None:
    """Building the tables takes a third of a command's time, so they ship ready made."""
    if not TABLES.is_file():
        return None
    saved = json.loads(TABLES.read_text("utf-8"), object_hook=_with_number_keys)
    if saved["stamp"] != stamp_of(grammar):
        return None
    saved["data"]["options"] |= {"lexer": _NoLexer, "transformer": TreeBuilder()}
    saved["data"]["parser"]["lexer_conf"]["lexer_type"] = _NoLexer
    return lark.Lark.load(saved)


def _with_number_keys(mapping: dict[str, Any]) -> dict[Any, Any]:
    return {int(key) if key.isdigit() else key: value for key, value in mapping.items()}
