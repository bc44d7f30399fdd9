"""Diagnostics that the checker treats specially, and what every message's wording shares."""

from collections.abc import Collection

from attrs import frozen

from rulelang.diagnostics import Diagnostic, Fault, Span
from rulelang.names import listing
from rulelang.syntax import tree
from rulelang.syntax.fixes import Advice, advised

#: For something that any skipped line might have supplied.
ANYTHING = ""
DECLARED_WITH = {tree.Slot: "option", tree.Define: "define", tree.Table: "table"}


@frozen
class Missing(Diagnostic):
    """Something isn't there. That goes unsaid if a line with its own mistake may supply it."""

    #: The name that such a line would have in it, if that isn't the marked one.
    needs: str | None = None


class MissingRoll(Diagnostic):
    """Dice stand where their result is needed. An earlier line may be the one to mend."""


def absent(
    code: str, message: str, span: Span, *advice: Advice, needs: str | None = None
) -> Missing:
    return advised(Missing(code, message, span, needs=needs), *advice)


def unknown(
    code: str,
    message: str,
    span: Span,
    known: Collection[str],
    lead: str,
    if_none: str = "",
    most: int = 12,
) -> Missing:
    """For a name that isn't among the known ones. It offers the nearest, or else lists them."""
    hint = f"{lead} {listing(known, most=most)}." if known else if_none
    return absent(code, message, span, hint).suggesting(known)


def located(fault: Fault, span: Span, needs: str = ANYTHING) -> Missing:
    """For a fault that the engine raises too, where a caller makes the same mistake."""
    return absent(fault.code, fault.message, span, fault.hint, needs=needs)


def warning(code: str, message: str, span: Span, *advice: Advice) -> Diagnostic:
    return advised(Diagnostic(code, message, span, severity="warning"), *advice)


def where(other: Span, here: Span) -> str:
    return f"line {other.line}" + (
        "" if other.source is here.source else f" of {other.source.name}"
    )
