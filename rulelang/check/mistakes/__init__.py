"""One function for each mistake, so that wording stays out of the checker's logic."""

import re

from attrs import evolve, frozen

from rulelang.diagnostics import Diagnostic, Fix, Span

#: For something that any skipped line might have supplied.
ANYTHING = ""
_CLOSERS = re.compile(r"(?:(?:\s|#[^\r\n]*+)*+\))*")


@frozen
class Missing(Diagnostic):
    """Something isn't there. That goes unsaid if a line with its own mistake may supply it."""

    #: The name that such a line would have in it, if that isn't the marked one.
    needs: str | None = None


class Unrolled(Diagnostic):
    """Dice stand where their result is needed. An earlier line may be the one to mend."""


def where(other: Span, here: Span) -> str:
    return f"line {other.line}" + (
        "" if other.source is here.source else f" of {other.source.name}"
    )


def keeping(fix: Fix) -> Fix:
    return evolve(fix, keeps_figures=True)


def after_formula(span: Span) -> Span:
    """The place after a line's formula. Its span leaves out any brackets around the whole."""
    closers = _CLOSERS.match(span.source.text, span.end)
    end = closers.end() if closers else span.end
    return Span(span.source, end, end)
