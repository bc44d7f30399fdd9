"""Pieces that fixes to formulas are made of."""

import re

from attrs import evolve

from rulelang.diagnostics import Fix, Span
from rulelang.syntax.fixes import write
from rulelang.syntax.tokens import RESERVED

_INNERMOST = re.compile(r"[(\[][^()\[\]]*[)\]]")


def keeping(span: Span, text: str, title: str) -> Fix:
    """The spelling of what this text meant before it was refused."""
    return evolve(write(span, text, title), keeps_figures=True)


def called(function: str, span: Span, title: str = "Write {}") -> Fix:
    return write(span, f"{function}({span.text})", title)


def operand(span: Span) -> str:
    """The text, in brackets unless a sign or `[` after it would apply to all of it."""
    outside = span.text
    for _ in range(3):
        outside = _INNERMOST.sub("", outside)
    return span.text if re.fullmatch(r"[\w.%!]*", outside) else f"({span.text})"


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def is_free_name(key: str) -> bool:
    """Whether something new could be called this, as far as the syntax goes."""
    is_dice = re.fullmatch(r"d([0-9]+|f)([kd][hl]?[0-9]*)*", key)
    return key.isidentifier() and key not in RESERVED and not is_dice
