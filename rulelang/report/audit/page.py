"""An audit as a document."""

from collections.abc import Sequence

from rulelang.analysis.audit.findings import Audit, Finding
from rulelang.names import counted
from rulelang.report.document.blocks import (
    Block,
    Bullets,
    Item,
    Paragraph,
    Run,
    Section,
    say,
    with_code,
)
from rulelang.report.numbers import ROUNDED

#: As many findings, and names in a list, as fit a screen.
_ON_A_SCREEN, _NAMES = 6, 4


def audit_page(audit: Audit, shows_all: bool, with_hints: bool = True) -> Section:
    """The hints are for the command line."""
    count = len(audit.findings)
    shown = audit.findings if shows_all else audit.findings[:_ON_A_SCREEN]
    lead = counted(count, "finding") if count else "No findings"
    more = f" The main {len(shown)} follow; --all shows the rest." * (len(shown) < count)
    covered = list(audit.covered)
    if not shows_all and covered[2:]:
        covered[1:] = [counted(len(covered) - 1, "more procedure")]
    blocks: list[Block] = [
        Paragraph(say("{}.{}", lead, more + " Unnamed inputs have their defaults." * bool(count))),
        *[findings_list(shown, shows_all)] * bool(count),
        Paragraph(say("Covered: {}.", with_code("; ".join(covered))), is_note=True),
    ]
    if audit.omissions:
        texts = (f"{each.what} {each.hint * with_hints}".strip() for each in audit.omissions)
        missed = [Item(with_code(text)) for text in texts]
        blocks += Paragraph(say("Not covered:"), is_note=True), Bullets(missed, is_note=True)
    return Section(f"Audit of {audit.ruleset}", blocks, "answer")


def findings_list(findings: Sequence[Finding], in_full: bool) -> Bullets:
    items = []
    for each in findings:
        figures = ", ".join(f"{label} {ROUNDED(figure)}" for label, figure in each.figures.items())
        words = say(
            "{}: {}{}",
            Run(each.code, "strong"),
            with_code(each.short(None if in_full else _NAMES)),
            f" {each.measure[:1].upper()}{each.measure[1:]}: {figures}." * bool(figures),
        )
        items.append(Item(words, command=each.command))
    return Bullets(items)
