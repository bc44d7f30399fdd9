"""The Lark parser, built once from `grammar/rules.lark`."""

from collections.abc import Iterator
from functools import cache

import lark
from lark.lexer import Lexer

from rulelang.diagnostics import Diagnostic, RuleError
from rulelang.shipped import GRAMMAR
from rulelang.syntax.builder import TreeBuilder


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
    return lark.Lark(
        (GRAMMAR / "rules.lark").read_text("utf-8"),
        parser="lalr",
        lexer=_NoLexer,
        start=["file", "cell", "unparsed"],
        transformer=TreeBuilder(),
        maybe_placeholders=False,
        keep_all_tokens=True,
    )
