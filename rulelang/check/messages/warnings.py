"""Warnings about rules that load, but do less than they seem to."""

from rulelang.check.messages.base import DECLARED_WITH, warning, where
from rulelang.diagnostics import Diagnostic, Span
from rulelang.names import listing
from rulelang.program.nodes import Slot
from rulelang.syntax import tree


def unused(node: tree.Slot | tree.Define | tree.Table) -> Diagnostic:
    what = DECLARED_WITH[type(node)]
    message = f"Nothing uses the {what} `{node.name.spelling}`."
    return warning("unused", message, node.name.span, "Use it in a rule, or take it out.")


def until_reads_changed_input(until: tree.Until, name: tree.Name, change: Span) -> Diagnostic:
    message = (
        f"`{name.spelling}` is an input, so it starts each round afresh, and this `until` never "
        f"sees the change on {where(change, until.span)}."
    )
    hint = f"To carry it from round to round, make it a `track`, on {where(name.span, until.span)}."
    return warning("until-reads-changed-input", message, until.condition.span, hint)


def until_never_changes(until: tree.Until, tracks: list[Slot]) -> Diagnostic:
    track = tracks[0].name if tracks else None
    why = f"No step changes `{track.spelling}`" if track else "This reads no track"
    message = f"{why}, so this `until` is true from the start or never."
    hint = (
        f"Add a line to a step, such as `{track.spelling} -= 1`."
        if track
        else "Only a `track` carries over from round to round. Declare one, as in `track hp = 12`, "
        "and change it in a step."
    )
    return warning("until-never-changes", message, until.condition.span, hint)


def rows_dropped(table: tree.Name, dropped: list[tree.Cell]) -> Diagnostic:
    message = (
        f"`change table` replaces the whole table, so `{table.spelling}` no longer has a row for "
        f"{listing((cell.span.brief for cell in dropped), 'or', most=8)}."
    )
    hint = "Copy in the rows that stay as they are, or add an `else` row."
    return warning("rows-dropped", message, table.span, hint)


def left_out(procedure: tree.Name, cause: Diagnostic) -> Diagnostic:
    assert cause.span
    message = f"This doesn't fit the base's `{procedure.spelling}`, so that is left out."
    hint = f"{cause.message} To keep it, mend that with `change procedure {procedure.key}`."
    return warning("procedure-left-out", message, cause.span, hint)
