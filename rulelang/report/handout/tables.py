"""A handout's tables of entries and lookups, with every value worked out."""

from collections.abc import Iterable, Sequence
from typing import Any

from rulelang.analysis.parts import range_text
from rulelang.engine.api.ruleset import Ruleset
from rulelang.engine.values import brief, bulk, display, exact_text
from rulelang.program.declarations import Kind, Varying
from rulelang.program.nodes import Axis, Expr, KeyRange, Slot
from rulelang.program.nodes import Table as Lookup
from rulelang.program.types import FLAG, Type
from rulelang.report.document.blocks import Bullets, Item, Paragraph, Section, Table, say
from rulelang.report.handout.wording import Wording, lead, sentence
from rulelang.syntax import tree

_MOST_ITEMS = 100
#: In characters, for the items that would be shown.
_LONGEST_LIST = 5_000


def in_words(value: Any, found: Type, wording: Wording, written: Iterable[str] = ()) -> str:
    """A value. A number takes after the way that it, or the rest of its column, is `written`."""
    return wording.paid_for(_value(value, found, wording, tuple(written)))


def _value(value: Any, found: Type, wording: Wording, written: Sequence[str]) -> str:
    if found.is_sequence:
        if bulk(value[:_MOST_ITEMS], _LONGEST_LIST) > _LONGEST_LIST:
            return brief(value, found)
        items = [_value(item, found.inner, wording, written) for item in value[:_MOST_ITEMS]]
        items = [f"({item})" for item in items] if found.inner.is_sequence else items
        if found.keys:
            names = (wording.name(member.spelling) for member in found.keys.members)
            items = [f"{name} {item}" for name, item in zip(names, items, strict=False)]
        items += [f"and {len(value) - _MOST_ITEMS:,} more"] * (len(value) > _MOST_ITEMS)
        return ", ".join(items) or "-"
    if found.form == "text":
        return str(value)
    text = display(value, found)
    if not found.is_numeric:
        return wording.name(text) if found.is_named else text
    if found.form == "number" and any(each.endswith("%") for each in written):
        percent = display(value * 100, found)
        text = text if "/" in percent else percent + "%"
    elif any("/" in each for each in written):
        text = exact_text(value)
    return wording.figure("+" * (value > 0 and any(t.startswith("+") for t in written)) + text)


def kind_section(key: str, wording: Wording) -> Section:
    kind, declared = wording.rules.program.kinds[key], wording.declared.kinds[key]
    groups = _groups(wording.rules, key)
    blocks = lead(declared.description)
    fields = list(kind.fields.values())
    if declared.procedure:
        entries = wording.declared.entries[key].values()
        stated = {field for entry in entries for field in entry.written}
        fields = [f for f in fields if f.key in stated or not declared.fields[f.key].combatant]
        note = "These fight by the rules of {}, which give whatever isn't listed here."
        blocks.append(Paragraph(say(note, wording.procedure(declared.procedure.key))))
    for caption, positions in groups.items():
        table = _entry_table(kind, fields, positions, wording, keeps_blank=len(groups) == 1)
        if len(groups) > 1:
            blocks.append(Section(caption or "Others", [table], "table"))
        else:
            blocks += [*lead(caption), table]
    legend = [
        Item(say("{}: {}", wording.strong(f.name), sentence(f.description)))
        for f in fields
        if f.description
    ]
    blocks += [Bullets(legend, is_note=True)] * bool(legend)
    title = wording.title(declared.name.spelling)
    return Section(title, blocks, "table" if len(groups) == 1 else "part")


def lookup_section(table: Lookup, wording: Wording) -> Section:
    node, folder = wording.declared.functions[table.name.key], wording.rules.instance.folder()
    assert isinstance(node, tree.Table)
    written = _styles(cell.span.text for row in node.rows[1:] for cell in row.cells[1:])
    header = [wording.name(cell.span.text) for cell in node.rows[0].cells]
    if len(table.axes) == 2:
        header[1:] = _keys(table.axes[1], len(header) - 1, wording)
    keys = _keys(table.axes[0], len(table.cells), wording)
    rows = [
        [key, *(in_words(folder.evaluate(c, node.span), table.type, wording, written) for c in row)]
        for key, row in zip(keys, table.cells, strict=True)
    ]
    figures = frozenset(range(1, len(header)) if _is_figure(table.type) else ())
    blocks = [*lead(node.description), Table(header, rows, figures)]
    return Section(wording.title(table.name.spelling), blocks, "table")


def _is_figure(found: Type) -> bool:
    return found.is_numeric or found.form in ("dice", "flag")


def _styles(texts: Iterable[str]) -> list[str]:
    """One of the texts for each way of writing a number that is among them."""
    return list({(t[:1] == "+", t[-1:] == "%", "/" in t): t for t in texts}.values())


def _groups(rules: Ruleset, kind: str) -> dict[str, list[int]]:
    """The entries' positions, under the descriptions of the tables that first listed them."""
    captions = {
        row.cells[0].span: node.description
        for document in rules.documents
        for node in document.declarations
        if isinstance(node, tree.EntryTable) and node.kind.key == kind
        for row in node.rows
        if row.cells
    }
    groups: dict[str, list[int]] = {}
    for position, entry in enumerate(rules.program.declared.entries[kind].values()):
        groups.setdefault(captions.get(entry.name.span, ""), []).append(position)
    return groups


def _entry_table(
    kind: Kind, fields: Sequence[Slot], positions: list[int], wording: Wording, keeps_blank: bool
) -> Table:
    entries = [wording.rules.instance.entries[kind.type.name][position] for position in positions]
    declared = wording.declared.entries[kind.type.name]
    columns = [["name", *(wording.name(entry.spelling) for entry in entries)]]
    figures, shown = set(), {field.key for field in fields}
    for number, field in enumerate(kind.fields.values()):
        if field.key not in shown:
            continue
        values = [entry.values[number] for entry in entries]
        if field.type != FLAG or None in values:
            sources = [kind.entries[position][number] for position in positions]
            written = _styles(source.span.text for source in sources)
            cells = [
                _varying(source.value, wording)
                if value is None
                else in_words(value, field.type, wording, written)
                for value, source in zip(values, sources, strict=True)
            ]
        elif any(values) or keeps_blank:
            cells = ["yes" if value else "-" for value in values]
        else:
            continue
        figures |= {len(columns)} if _is_figure(field.type) else set()
        columns.append([wording.name(field.name.spelling), *cells])
    notes = [declared[entry.key].description for entry in entries]
    columns += [["notes", *notes]] * any(notes)
    header, *rows = zip(*columns, strict=True)
    return Table(header, rows, frozenset(figures))


def _varying(cell: Expr, wording: Wording) -> str:
    """A combatant's field that is rolled, or differs from blow to blow."""
    if not isinstance(cell, Varying) or not (cell.runs or cell.rolled):
        return "as usual"
    folder = wording.rules.instance.folder()
    runs = (in_words(folder.evaluate(run, cell.span), cell.type, wording) for run in cell.runs)
    return ", then ".join(runs) or wording.paid_for(cell.span.text)


def _keys(axis: Axis, count: int, wording: Wording) -> list[str]:
    rules, found = wording.rules, [list[str]() for _ in range(count)]
    for key, position in axis.keys:
        if not isinstance(key, KeyRange):
            value = rules.instance.folder().evaluate(key, rules.documents[-1].span)
            found[position].append(in_words(value, axis.type, wording))
        else:
            found[position].append(wording.figure(range_text(key)))
    if axis.otherwise is not None:
        found[axis.otherwise].append("any other")
    return [", ".join(keys) for keys in found]
