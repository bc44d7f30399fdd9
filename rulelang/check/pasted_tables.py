"""Gives a table that was pasted from a book one message, and not one for each cell."""

import re
from bisect import bisect_right

from rulelang.check import messages
from rulelang.diagnostics import Diagnostic
from rulelang.syntax import tree

#: A figure with a unit or a word, a range, a multiplier, or bold type.
_AS_PRINTED = re.compile(r"[0-9] ?[^\W\dd]|[0-9] d[^0-9]|[0-9][-–,][0-9]|[$€£½¼¾]|[x×][0-9]|\*\*")
_FEWEST_PROBLEMS = 4


def merge_pasted(problems: list[Diagnostic], document: tree.Document) -> list[Diagnostic]:
    """A table that was typed keeps all its messages: it has few, or they are in one row."""
    nodes = (each.item if isinstance(each, tree.Change) else each for each in document.declarations)
    tables = [node for node in nodes if isinstance(node, tree.EntryTable | tree.Table)]
    starts = [table.span.start for table in tables]
    found: dict[int, list[Diagnostic]] = {}
    for problem in problems:
        # `upgrade` needs each of those that it can mend.
        if problem.span and problem.span.source is document.span.source and not problem.upgrade:
            at = bisect_right(starts, problem.span.start) - 1
            if at >= 0 and tables[at].rows and problem.span.start <= tables[at].rows[-1].span.end:
                found.setdefault(at, []).append(problem)
    for at, own in found.items():
        if len(own) >= _FEWEST_PROBLEMS and (cells := _printed_cells(tables[at], own)):
            problems = [problem for problem in problems if problem not in own]
            problems.append(messages.tables.pasted_table(tables[at], cells))
    return problems


def _printed_cells(
    table: tree.EntryTable | tree.Table, problems: list[Diagnostic]
) -> list[tree.Cell]:
    """The failed cells that are written as books write them, if several rows have one."""
    places = [problem.span.start for problem in problems if problem.span]
    cells = [
        cell
        for row in table.rows
        for cell in row.cells
        if any(cell.span.start <= place <= cell.span.end for place in places)
        and _AS_PRINTED.search(cell.span.text)
    ]
    return cells if len({cell.span.line for cell in cells}) > 1 else []
