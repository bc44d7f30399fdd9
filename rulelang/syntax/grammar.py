"""The Lark parser, built once from `grammar/rules.lark`."""

from collections.abc import Iterator
from functools import cache

import lark
from lark.lexer import Lexer

from rulelang.diagnostics import Diagnostic, RuleError
from rulelang.shipped import GRAMMAR
from rulelang.syntax.builder import TreeBuilder


class _KeepEveryToken:
    """Stops Lark from dropping the terminals that no rule uses, which layout and messages need."""

    always_accept = ("COMMENT", "NUMBER_AND_LETTERS", "STRAY")

    def process(self, stream: Iterator[lark.Token]) -> Iterator[lark.Token]:
        return stream


class _NoLexer(Lexer):
    """`tokens.tokenize` matches the terminals, at a third of the cost of Lark's own lexer."""

    def __init__(self, settings: object) -> None:
        pass

    def lex(self, *state: object) -> Iterator[lark.Token]:
        return iter(())


@cache
def lark_parser() -> lark.Lark:
    """It holds no state between parses, so threads share it."""
    if lark.__version__.startswith("0."):
        raise RuleError(
            Diagnostic(
                "lark-too-old",
                f"The installed Lark is version {lark.__version__}, which is too old.",
                hint="The `d20` package installs `lark-parser` over Lark's files, and `pip check` "
                "doesn't notice. Reinstalling Lark mends both:\n"
                "  pip install --force-reinstall lark",
            )
        )
    return lark.Lark(
        (GRAMMAR / "rules.lark").read_text("utf-8"),
        parser="lalr",
        lexer=_NoLexer,
        start=["file", "cell"],
        postlex=_KeepEveryToken(),
        transformer=TreeBuilder(),
        maybe_placeholders=False,
        keep_all_tokens=True,
    )
