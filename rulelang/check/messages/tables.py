"""Mistakes in lookup tables."""

import re
from collections.abc import Collection, Iterable, Sequence

from rulelang.check.messages.base import ANYTHING, absent, warning, where
from rulelang.diagnostics import Diagnostic, Edit, Fix, Span, write
from rulelang.names import counted, listing, name_key
from rulelang.program.declarations import Vocabulary
from rulelang.program.types import BUILT_IN, Type
from rulelang.syntax import tree
from rulelang.syntax.fixes import (
    Advice,
    advised,
    error,
    is_free_name,
    keeping,
    margin_of,
    new_line,
    operand,
    quoted,
)

_NUMBER = r"\s*(-?[0-9]{1,9})"
#: How books write a key with one open end, to how far inside it the first number is, and our words.
_OPEN_KEYS = {
    f"(?:<|under|below|less than){_NUMBER}": (-1, " or less"),
    f"(?:<=|≤|up to|at most){_NUMBER}": (0, " or less"),
    f"{_NUMBER} (?:and|or) (?:under|below|fewer)": (0, " or less"),
    f"(?:>|over|above|more than){_NUMBER}": (1, "+"),
    f"(?:>=|≥|at least){_NUMBER}": (0, "+"),
    f"{_NUMBER} (?:and|or) (?:up|over|above|greater)": (0, "+"),
}
_WORDS_FOR_ELSE = ("other", "others", "otherwise", "default", "any", "rest", "*")


def ragged_row(row: tree.Row, width: int) -> Diagnostic:
    count = len(row.cells)
    message = f"This row has {counted(count, 'cell')}, but the header has {width}."
    hint = (
        "Put a `|` after every cell, even an empty one."
        if count < width
        else "Take out the extra cell, or add its column to the header."
    )
    return error("ragged-row", message, row.span, hint)


def pasted_table(table: tree.EntryTable | tree.Table, cells: Sequence[tree.Cell]) -> Diagnostic:
    shown = listing(dict.fromkeys(cell.span.brief for cell in cells[:3]))
    is_lookup = isinstance(table, tree.Table)
    name = table.name if isinstance(table, tree.Table) else table.kind
    return error(
        "pasted-table",
        f"This table is written as a book has it, with cells such as {shown}.",
        name.span,
        "Save it in a file of its own, and this turns it into rules:\n"
        f"  rulelang import FILE --{'lookup' if is_lookup else 'kind'} {name.key}",
    )


def table_too_small(name: tree.Name) -> Diagnostic:
    message = f"The table `{name.spelling}` needs a header, a row, and at least two columns."
    hint = "The first column holds the keys:\n  | roll | place |\n  | 1-2  | limb  |"
    return absent("table-too-small", message, name.span, hint, needs=ANYTHING)


def empty_cell(span: Span) -> Diagnostic:
    message = "This cell is empty."
    hint = "A lookup table has no defaults, so every cell needs a value."
    return error("empty-cell", message, span, hint)


def bad_key(span: Span) -> Diagnostic:
    words = span.brief.lower()
    advice: Advice = (
        "Keys are all names, all dice, or all numbers, such as `4`, `1-3`, `27+` or `0 or less`. "
        "The key `else` covers all the rest."
    )
    if words in _WORDS_FOR_ELSE:
        advice = write(span, "else", "For all the rest, write {}")
    for shape, (inside, ending) in _OPEN_KEYS.items():
        if found := re.fullmatch(shape, words):
            advice = write(span, f"{int(found[1]) + inside}{ending}")
    message = f"`{span.brief}` can't be a key of this table." if words else "A key is missing here."
    return error("bad-key", message, span, advice)


def whole_among_percentages(key: tree.Node, first: Span, table: tree.Name) -> Diagnostic:
    span = key.span
    return error(
        "percentage-against-whole",
        f"`{span.brief}` is a whole number, but the keys of `{table.spelling}`, such as "
        f"`{first.brief}`, are fractions of 1.",
        span,
        write(span, f"{operand(span)} * 1%", "For a roll of percentile dice, write {}"),
        keeping(write(span, f"{operand(span)} / 1", "If each 1 of it is 100%, write {}")),
    )


def comma_in_key(span: Span) -> Diagnostic:
    message = "A comma separates one key from the next."
    fix = write(span, re.sub(",(?=[0-9]{3})", "", span.text), "For thousands, write {}")
    hint = "For several keys, put a space after each comma."
    return error("comma-in-number", message, span, fix, hint)


def unknown_key(name: tree.Name, owner: Type | None, members: Collection[str]) -> Diagnostic:
    span = name.span
    if not (owner and owner.is_named):
        message = f"`{name.spelling}` isn't a member of any choice, or an entry of any kind."
        hint = "A key of text goes in double quotes."
        return absent("unknown-key", message, span, hint).suggesting(members)
    problem = absent("unknown-key", f"There is no {owner.name} called `{name.spelling}`.", span)
    if name.key in _WORDS_FOR_ELSE:
        return advised(problem, write(span, "else", "For all the rest, write {}"))
    ends = [end.strip() for end in re.split("[-−–—‐‑]", span.text)]
    places = [owner.positions.get(name_key(end), -1) for end in ends]
    if owner.form == "choice" and len(ends) == 2 and 0 <= places[0] < places[1]:
        run = write(span, " to ".join(ends), "For these and all between them, write {}")
        return advised(problem, run)
    known = f"The keys can be {listing([*owner.positions, 'else'], 'or', most=12)}."
    return advised(problem, known).suggesting(owner.positions)


def undeclared_keys(
    keys: Sequence[tree.Node], line: str, table: tree.Table, vocabulary: Vocabulary
) -> Diagnostic:
    message = f"The names of these {line}s aren't declared anywhere."
    problem = absent("undeclared-keys", message, keys[0].span)
    if line == "row":
        caption = table.rows[0].cells[0]
        return advised(problem, _declaring(keys, caption, table, vocabulary, "Declare them"))
    return advised(
        problem,
        "With more than two columns, the header holds a second key, and each cell is one answer. "
        "For columns that each mean something else, write a table for each, or use a `kind`.",
        _declaring(keys, None, table, vocabulary, "If these are keys, declare them"),
    )


def undeclared_values(
    parts: Sequence[tree.Node], table: tree.Table, vocabulary: Vocabulary
) -> Diagnostic:
    message = "The words in this table aren't declared anywhere."
    caption = table.rows[0].cells[1] if len(table.rows[0].cells) == 2 else None
    words = [part.span for part in parts if isinstance(part, tree.Name)]
    quoting = tuple(Edit(word, quoted(word.text)) for word in words)
    advice = [
        _declaring(parts, caption, table, vocabulary, "If rules test them, declare them"),
        Fix("If they are only to be read, put each in double quotes", quoting),
    ]
    are_phrases = any(" " in word.text for word in words)
    problem = absent("undeclared-values", message, parts[0].span)
    return advised(problem, *(reversed(advice) if are_phrases else advice))


def _declaring(
    members: Sequence[tree.Node],
    caption: tree.Cell | None,
    table: tree.Table,
    vocabulary: Vocabulary,
    lead: str,
) -> Advice:
    """Puts a choice above the table."""
    taken = {*BUILT_IN, "list", *vocabulary.types}
    keys = dict.fromkeys(name_key(member.span.text) for member in members)
    names = [name_key(caption.span.text)] if caption else []
    names += [f"{table.name.key}_key", f"{table.name.key}_value"]
    name = next((name for name in names if is_free_name(name) and name not in taken), None)
    if not name or not all(map(is_free_name, keys)):
        return f"{lead} in a `choice`."
    declaration = f"choice {name}: {', '.join(keys)}{new_line(table.span) * 2}"
    return write(margin_of(table.span), declaration, f"{lead}: {{}}")


def unclear_keys(span: Span, owners: Sequence[Type], line: str, corner: Span) -> Diagnostic:
    def caption(owner: Type) -> str:
        rows, slash, columns = corner.text.replace("\\", "/").partition("/")
        if line == "row":
            return f"{owner.name} / {columns.strip()}" if slash else owner.name
        return f"{rows.strip() or 'row'} / {owner.name}"

    return error(
        "unclear-keys",
        f"These keys could be {listing((owner.name for owner in owners), 'or')}.",
        span,
        "Say which in the header's first cell.",
        *(write(corner, caption(each), f"For `{each.name}`, write {{}}") for each in owners[:3]),
    )


def backward_range(node: tree.Node) -> Diagnostic:
    assert isinstance(node, tree.Binary), "only a range with two ends can run backward"
    span, low, high = node.span, node.left.span, node.right.span
    advice = write(span, f"{high.text} to {low.text}", "Put the smaller number first: {}")
    if low.text == "00":
        advice = write(low, "0", "`00` means 100, as on percentile dice. For zero, write {}")
    return error("backward-range", f"The range `{span.brief}` runs backward.", span, advice)


def overlap(span: Span, other: Span, shared: object) -> Diagnostic:
    message = f"This key and `{other.brief}`, on {where(other, span)}, both cover {shared}."
    hint = "Change one of them, so that each key has only one answer."
    return error("keys-overlap", message, span, hint)


def key_twice(key: tree.Node, other: Span) -> Diagnostic:
    shown = key.spelling if isinstance(key, tree.Name) else key.span.brief
    message = f"`{shown}` is already a key, on {where(other, key.span)}."
    hint = "Take one out, so that each key has only one answer."
    return error("key-twice", message, key.span, hint)


def gap(span: Span, line: str, low: object, high: object) -> Diagnostic:
    missing = f"{low}" if low == high else f"{low} to {high}"
    message = f"No {line} covers {missing}."
    hint = f"Widen a range, add a {line}, or add an `else` {line} for all the rest."
    return error("gap-in-keys", message, span, hint)


def keys_missing(
    table: tree.Name, line: str, missing: Iterable[str], lookup: Span | None
) -> Diagnostic:
    """`lookup` is one that nothing guards. In a house rule, the warning goes there."""
    hint = f"Looking that up will be an error. Add the {line}, or an `else` {line}"
    is_elsewhere = lookup and lookup.source is not table.span.source
    span = lookup if lookup and is_elsewhere else table.span
    return warning(
        "keys-missing",
        f"The table `{table.spelling}` has no {line} for {listing(missing, 'or', most=8)}.",
        span,
        f"{hint}, or guard the lookup on {where(lookup, span)}." if lookup else f"{hint}.",
    )
