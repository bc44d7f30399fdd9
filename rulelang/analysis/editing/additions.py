"""Folds an import into the file that it was fitted to, as its author would have typed it."""

from collections.abc import Iterator, Sequence

from rulelang.diagnostics import Edit, Source, Span, edited
from rulelang.limits import Limits
from rulelang.names import name_key
from rulelang.syntax import tree
from rulelang.syntax.fixes import across, end_of, line_end, new_line, start_of
from rulelang.syntax.lexer import tokenize
from rulelang.syntax.parsing.cells import cell_spans, is_rule_row
from rulelang.syntax.parsing.parser import parse
from rulelang.syntax.style.alignment import align_rows

#: Stands for the first column, which holds the names whatever its title is.
_NAMES = "|"


def with_addition(source: Source, addition: str, limits: Limits) -> str:
    """What the file itself declares is changed in place. The rest goes at its end."""
    extra, own = Source("", addition), parse(source, limits).declarations
    grids = [_Grid(node) for node in own if _has_header(_item(node))]
    edits: list[Edit] = []
    for node in parse(extra, limits).declarations:
        item = _item(node)
        if isinstance(item, tree.EntryTable):
            edits += _place_rows(_Grid(node), grids)
        elif (folded := _folded(item, own)) or isinstance(node, tree.Heading):
            edits += [*folded, Edit(node.span, "")]
    edits += (edit for grid in grids for edit in grid.edits())
    parts = [edited(source, edits).text, *edited(extra, edits).text.split("\n\n")]
    return "\n\n".join(filter(None, (part.strip("\n") for part in parts))) + "\n"


def _item(node: tree.Node) -> tree.Node:
    return node.item if isinstance(node, tree.Change) else node


def _has_header(item: tree.Node) -> bool:
    return isinstance(item, tree.EntryTable) and bool(item.rows)


def _folded(new: tree.Node, own: Sequence[tree.Node]) -> list[Edit]:
    for old in map(_item, own):
        match old, new:
            case tree.Choice(), tree.Choice() if old.name.key == new.name.key:
                added = "".join(f", {each.span.text}" for each in new.members[len(old.members) :])
                return [Edit(end_of(old.members[-1].span), added)]
            case tree.Kind(), tree.Kind() if old.name.key == new.name.key:
                return _with_fields(old, [field.span.text for field in new.fields])
    return []


def _with_fields(kind: tree.Kind, fields: list[str]) -> list[Edit]:
    last = kind.fields[-1].span if kind.fields else kind.span
    has_block = last.line > kind.span.line
    margin = new_line(last, deeper=not has_block)
    added = Edit(line_end(last), "".join(margin + field for field in fields))
    if has_block:
        return [added]
    if not kind.fields:
        return [Edit(end_of(last), ":"), added]
    heading = across(kind.span, start_of(last))  # its one field follows the colon
    return [Edit(heading, heading.text.rstrip() + margin), added]


class _Grid:
    """A table of entries, as the text of each row's cells by their column."""

    def __init__(self, node: tree.Node) -> None:
        table = _item(node)
        assert isinstance(table, tree.EntryTable)
        self.node, self.kind, self.is_change = node, table.kind.key, table is not node
        # The tree leaves out Markdown's `|---|` and blank rows, which need new columns too.
        tokens = tokenize(across(table.rows[0].span, table.span))
        self.spans = [token.span for token in tokens if token.type == "ROW"]
        split = [cell_spans(span) for span in self.spans]
        columns = [_NAMES, *(name_key(cell.text) for cell in split[0][0][1:])]
        self.rows = [dict(zip(columns, (c.text for c in row), strict=False)) for row, _ in split]
        self.rules = {number for number, (row, _) in enumerate(split) if is_rule_row(row)}
        self.comments = [f"  {comment.text}" if comment else "" for _, comment in split]
        self.is_edited = False
        self.numbers = {_key(row): number for number, row in enumerate(self.rows) if number}

    def take(self, other: "_Grid", number: int) -> None:
        row, self.is_edited = other.rows[number], True
        self.rows[0] |= {k: title for k, title in other.rows[0].items() if k not in self.rows[0]}
        if same := self.numbers.get(_key(row)):
            self.rows[same] |= {key: text for key, text in row.items() if text}
        else:
            self.numbers[_key(row)] = len(self.rows)
            self.rows.append(row)
            self.comments.append(other.comments[number])

    def edits(self) -> Iterator[Edit]:
        if not self.is_edited:
            return
        lines = []
        for number, row in enumerate(self.rows):
            cells = (row.get(column, "-" * (number in self.rules)) for column in self.rows[0])
            lines.append(f"|{'|'.join(cells)}|{self.comments[number]}")
        aligned = list(align_rows([Span(Source("", line), 0, len(line)) for line in lines]))
        last = len(self.spans) - 1
        aligned[last:] = [new_line(self.spans[last]).join(aligned[last:])]
        yield from map(Edit, self.spans, aligned)


def _key(row: dict[str, str]) -> str:
    return name_key(row.get(_NAMES, ""))


def _place_rows(new: _Grid, grids: Sequence[_Grid]) -> list[Edit]:
    """Each goes to the table that has its name, or else to the first of its sort, or else stays."""
    mine = [grid for grid in grids if grid.kind == new.kind]
    alike = [grid for grid in mine if grid.is_change == new.is_change]
    moved = []
    for number, row in enumerate(new.rows[1:], 1):
        if homes := [grid for grid in mine if _key(row) in grid.numbers] or alike:
            homes[0].take(new, number)
            moved.append(across(end_of(new.spans[number - 1]), new.spans[number]))
    if len(moved) == len(new.rows) - 1:
        moved = [across(new.node.span, new.spans[-1])]
    return [Edit(span, "") for span in moved]
