"""Lookup tables whose cells are sentences, and need no quotes."""

import re
from collections.abc import Sequence

from rulelang.check import messages
from rulelang.check.expressions.checker import Checker
from rulelang.names import name_key, nearest
from rulelang.program.nodes import Expr
from rulelang.syntax import tree
from rulelang.syntax.tokens import RESERVED

_WORD = re.compile(r"(?<!\w)[^\W\d_]{2,}(?!\w)")
_LIKE_A_FORMULA = re.compile(r"\w_\w|[^\W\d]\((?!s\))|^if .* then |^\[|==")
_CELLS_SAMPLED = 12


def is_prose(checker: Checker, body: Sequence[tree.Cell]) -> bool:
    """Whether most cells are words that mean nothing to the rules, and some are more than a name.

    A table of formulas or members with a slip in it must not load as text.
    """
    filled = [cell for cell in body if cell.parts]
    sample = filled[:: 1 + len(filled) // _CELLS_SAMPLED]
    wordy = [cell for cell in sample if _is_quoted(cell) or _is_wordy(checker, cell)]
    return len(wordy) * 2 > len(sample) and any(
        not _is_quoted(cell)
        and re.search(r"(?<!,) |[.!?。]$", cell.span.text)
        and _is_wordy(checker, cell)
        for cell in filled[:200]
    )


def text_values(checker: Checker, rows: Sequence[tree.Row]) -> list[Expr]:
    for row in rows:
        last = row.cells[-1].span
        # What follows would be a comment, and so be lost without a word.
        if re.match(r"\s*#(?:\S|.*\|)", row.span.text[last.end - row.span.start :]):
            checker.context.report(messages.entries.hash_in_cell(last))
    cells = (cell for row in rows for cell in row.cells[1:])
    return [checker.check(tree.Literal(c.span, "text", c.text if c.parts else "")) for c in cells]


def _is_quoted(cell: tree.Cell) -> bool:
    return cell.text != cell.span.text


def _is_wordy(checker: Checker, cell: tree.Cell) -> bool:
    text, declared = cell.span.text[:400], checker.declared
    if _LIKE_A_FORMULA.search(text) or checker.is_known(name_key(text)):
        return False
    words = [word for word in map(str.lower, _WORD.findall(text)) if word not in RESERVED]
    unknown = [w for w in words if not checker.is_known(w) and w not in declared.functions]
    if len(words) > 3:
        return len(unknown) * 2 > len(words)
    known = [*checker.vocabulary.owners, *declared.values]
    phrases = [name_key(part.span.text) for part in cell.parts[:3]]
    is_sum = any(isinstance(part, tree.Binary) and part.operator in "+-*/" for part in cell.parts)
    return (
        bool(unknown) and not is_sum and not any(p in known or nearest(p, known) for p in phrases)
    )
