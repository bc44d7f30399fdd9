"""A document as one HTML page that needs nothing else, and prints well."""

from collections.abc import Sequence
from html import escape
from typing import assert_never

from rulelang.names import printable
from rulelang.report.document import blocks
from rulelang.report.numbers import ROUNDED

_TAGS = {"strong": "strong", "term": "var", "code": "code"}
#: Paper can't scroll, so a table with more columns than this is split.
_MOST_COLUMNS = 12
#: A section with more rows or items than this may run over a page.
_ROWS_KEPT_TOGETHER = {"table": 30, "step": 7}
STYLE = """
:root { --ink: #211d1a; --soft: #5b534c; --accent: #7c2119; --line: #d5ccc0; --tint: #f6f1e9 }
* { box-sizing: border-box }
body { max-width: 58rem; margin: 0 auto; padding: 2rem 1.25rem; color: var(--ink); background: #fff;
  font: 1rem/1.4 Charter, "Iowan Old Style", Georgia, "Liberation Serif", serif;
  overflow-wrap: break-word; print-color-adjust: exact }
h1, h2, h3, h4 { margin: 1.1em 0 .35em; line-height: 1.15; break-after: avoid }
h1, h2, .step > h3 { color: var(--accent) }
h1 { margin-top: 0; padding-bottom: .15em; border-bottom: 4px double; font-size: 2.4em }
h2 { padding-bottom: .1em; border-bottom: 1.5px solid; font-size: 1.5em }
h3 { font-size: 1.05em }
p { margin: .4em 0 }
h1 + p { font-size: 1.1em }
h2 + p, .table > p:first-of-type:not(.note) { break-after: avoid }
ul { margin: .25em 0; padding-left: 1.4em }
li { margin: .15em 0 }
li:not(:has(li)), .rule { break-inside: avoid }
li::marker { color: var(--soft) }
.rule { margin: .3em 0; padding: .2em .5em; border-left: 2px solid var(--accent);
  background: var(--tint); list-style: none }
.rule > ul { margin: 0; padding: 0; list-style: none; color: var(--soft); font-size: .95em }
.note { color: var(--soft); font-size: .88em }
ul.note strong { color: var(--ink) }
main > section > p.note:last-child { margin-top: 1.5em }
ul.note { padding: 0; list-style: none; columns: 2 18rem; column-gap: 2em; break-before: avoid }
ul.note li { margin: 0 0 .1em 1em; text-indent: -1em }
.wide { margin: .5em 0; overflow-x: auto }
table { min-width: 50%; border-collapse: collapse; border-bottom: 1px solid var(--ink);
  font-size: .92em; font-variant-numeric: lining-nums tabular-nums }
table.full { width: 100% }
th, td { padding: .18em .6em; text-align: left; vertical-align: top }
thead th { border-bottom: 1px solid var(--ink); vertical-align: bottom; line-height: 1.15;
  font: bold .78em/1.2 system-ui, "Liberation Sans", sans-serif; text-transform: uppercase }
tbody tr:nth-child(even) { background: var(--tint) }
tr { break-inside: avoid }
.figure { text-align: center }
.short { white-space: nowrap }
.step { display: flow-root; padding: .4em 0; border-bottom: 1px solid var(--line) }
.step > h3 { margin: .1em 0; font-size: 1.1em }
.step > p { margin: 0 }
.step > ul { margin: 0; font-size: .94em }
@media print, (min-width: 44rem) {
  .step > h3, .step > p { float: left; clear: left; width: 27% }
  .step > ul { margin-left: 30% }
}
.sheet > .table > ul:not(.note) { padding: 0; list-style: none; columns: 2 20rem; column-gap: 2em }
.sheet > .table > ul > li { break-inside: avoid }
@page { margin: 16mm 16mm 18mm;
  @bottom-center { content: counter(page); font: 9pt Georgia, serif } }
@page sheet { margin: 11mm 12mm 13mm }
@media print {
  body { max-width: none; padding: 0; font-size: 10pt; line-height: 1.3 }
  .wide { overflow: visible }
  .together { break-inside: avoid }
  ul.note { columns: 2 }
  .sheet { page: sheet; font-size: 8.5pt; line-height: 1.16 }
  .sheet h1 { font-size: 1.9em }
  .sheet h2 { margin-top: .7em; font-size: 1.25em }
  .sheet :is(th, td) { padding-block: .05em }
  .sheet > .table { break-inside: auto }
  .sheet > .table > ul:not(.note) { columns: 2 }
}
"""


def as_html(document: blocks.Section, stylesheet: str = "") -> str:
    """With a `stylesheet`, it is for a frame: its style is there, and its policy is the page's."""
    style = [
        '<meta http-equiv="Content-Security-Policy"',
        "  content=\"default-src 'none'; style-src 'unsafe-inline'\">",
        f"<style>{STYLE}</style>",
    ]
    lines = [
        "<!doctype html>",
        "<html>",
        '<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{_text(document.title)}</title>",
        *([f'<link rel="stylesheet" href="{escape(stylesheet)}">'] if stylesheet else style),
        f"<main>{_block(document, 1)}</main>",
        "</html>",
    ]
    return "\n".join(lines)


def _text(text: str) -> str:
    return escape(printable(text))


def _line(words: blocks.Words) -> str:
    tagged = ((_TAGS.get(run.style), _text(run.text)) for run in words)
    return "".join(f"<{tag}>{text}</{tag}>" if tag else text for tag, text in tagged)


def _classes(**wanted: bool) -> str:
    names = " ".join(name for name, is_wanted in wanted.items() if is_wanted)
    return f' class="{names}"' if names else ""


def _block(block: blocks.Block, level: int) -> str:
    match block:
        case blocks.Section():
            inside = "\n".join(_block(inner, level + 1) for inner in block.blocks)
            rows = sum(len(inner.rows) for inner in block.blocks if isinstance(inner, blocks.Table))
            rows += sum(
                len(inner.items) for inner in block.blocks if isinstance(inner, blocks.Bullets)
            )
            together = rows <= _ROWS_KEPT_TOGETHER.get(block.role, -1)
            heading = f"h{min(level, 6)}"
            return (
                f"<section{_classes(**{block.role: True}, together=together)}>"
                f"<{heading}>{_text(block.title)}</{heading}>\n"
                f"{inside}</section>"
            )
        case blocks.Paragraph():
            return f"<p{_classes(note=block.is_note)}>{_line(block.words)}</p>"
        case blocks.InlineList():
            return f"<p>{_text(block.text(ROUNDED))}</p>"
        case blocks.Bullets():
            return _items(block.items, block.is_note)
        case blocks.Patch():
            return "<pre>" + "\n".join(map(_text, block.lines)) + "</pre>"
        case blocks.Table():
            return "\n".join(_table(block, columns) for columns in _parts(block))
        case _:
            assert_never(block)


def _items(items: Sequence[blocks.Item], is_note: bool = False) -> str:
    lines = (
        f"<li{_classes(rule=item.is_rule)}>{_line(item.words)}"
        + f"<br><code>{_text(item.command)}</code>" * bool(item.command)
        + f"{_items(item.inside)}</li>"
        for item in items
    )
    return f"<ul{_classes(note=is_note)}>" + "\n".join(lines) + "</ul>" if items else ""


def _parts(table: blocks.Table) -> list[list[int]]:
    naming, rest = range(table.naming), range(table.naming, len(table.header))
    each = max(1, _MOST_COLUMNS - table.naming)
    return [[*naming, *rest[start : start + each]] for start in range(0, max(1, len(rest)), each)]


def _table(table: blocks.Table, columns: Sequence[int]) -> str:
    def cell(tag: str, column: int, text: str, scope: str = "") -> str:
        short = scope != "col" and " " in text and len(text) <= 18
        start = tag + _classes(figure=table.is_right(column), short=short)
        return f"<{start}{f' scope={scope}' if scope else ''}>{_text(text)}</{tag}>"

    texts = [list(map(ROUNDED, row)) for row in table.rows]
    header = "".join(cell("th", n, table.header[n], "col") for n in columns)
    rows = (
        "".join(
            cell("th", n, row[n], "row") if n < table.naming else cell("td", n, row[n])
            for n in columns
        )
        for row in texts
    )
    body = "\n".join(f"<tr>{row}</tr>" for row in rows)
    full = len(columns) > 4 or any(len(row[n]) > 24 for row in texts for n in columns)
    return (
        f'<div class="wide"><table{_classes(full=full)}><thead><tr>{header}</tr></thead>\n'
        f"<tbody>{body}</tbody></table></div>"
    )
