"""Percentages written as a rulebook has them. Here `30%` is only the number 0.3."""

import re

from rulelang.diagnostics import Diagnostic, Span

_CHANGE = re.compile(r"([\w.]+) ?([-−–+]) ?([0-9]{1,4}) ?%")


def _amount(percentage: Span) -> str:
    return percentage.brief.rstrip("% ")


def as_scaling(formula: str) -> str | None:
    """`taken - 25%` as it was meant: `taken * 75%`."""
    found = _CHANGE.fullmatch(formula)
    if not found or found[1][0].isdigit():
        return None
    name, sign, amount = found.groups()
    return f"{name} * {100 + int(amount) if sign == '+' else 100 - int(amount)}%"


def compared_with_whole(whole: Span, percentage: Span) -> Diagnostic:
    amount = _amount(percentage)
    if amount == percentage.brief:
        return Diagnostic(
            "compared-with-whole",
            f"`{whole.brief}` is a whole number, but `{amount}` holds a percentage, and `45%` is "
            "only 45/100.",
            percentage,
            f"For percentile dice, write `{amount} * 100`, or roll with `chance({amount})`.",
            severity="warning",
        )
    return Diagnostic(
        "compared-with-whole",
        f"`{whole.brief}` is a whole number, and `{percentage.brief}` is only {amount}/100.",
        percentage,
        f"For a roll of percentile dice, write `{amount}`, or let `chance({amount}%)` do the "
        f"rolling. For a share of something, multiply, as in `most * {amount}%`.",
        severity="warning",
    )


def added_to_whole(formula: Span, whole: Span, percentage: Span) -> Diagnostic:
    amount = _amount(percentage)
    meant = as_scaling(formula.brief) or "damage * 150%"
    return Diagnostic(
        "added-to-whole",
        f"`{percentage.brief}` is only {amount}/100 here, and not a share of `{whole.brief}`.",
        formula,
        f"To change it by a share, multiply, as in `{meant}`. If you do mean the fraction, write "
        f"`{amount}/100`.",
        severity="warning",
    )
