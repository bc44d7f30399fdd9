"""Authors' text made safe for Markdown."""

import re
from collections.abc import Collection, Iterable, Sequence

from rulelang.names import printable

# An underscore inside a word, and the sign in "<0.01%", mean nothing to Markdown.
_MARK = r"[\\`*\[\]|&~$]|<(?![\d.]+%(?:\s|$))|(?<![^\W_])_|_(?![^\W_])"
# GitHub links a bare address with any backslashes in it, so an address is made a link outright.
_ADDRESS = r"(?:(?<![a-z])(?:https?|ftp)://|(?<![^\W_])www\.)[^\W_][^\s<>]*"
#: What would start one of GitHub's links, or make a picture of one of these.
_NEAR_ADDRESS = r":(?=//)|(?<=www)\.|!(?=https?:|ftp:|www\.)"
# It finds `@name`, `#12` and `GH-12` after it has read the escapes, except in code.
_TAG = r"@[a-z0-9][a-z0-9-]*|gh-[0-9]+|#[0-9]+"
_REFERENCE = rf"(?:(?<![a-z0-9])|(?=#))(?:{_TAG})+"
_INLINE = re.compile(
    rf"(?P<address>{_ADDRESS})|(?P<reference>{_REFERENCE})|{_MARK}|{_NEAR_ADDRESS}",
    re.IGNORECASE,
)
#: At the end of an address, these belong to the sentence.
_PUNCTUATION = "?!.,:;*_~'\"’”»。，"
_OPENERS = {")": "(", "]": "["}
_BLOCK_MARK = re.compile(r"^[#>=:+-]|(?<=\s)#(?=#*$)")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?=\s|$)")


def markdown_text(text: str) -> str:
    """One line that shows as written, whether it starts a paragraph, a heading or a list item."""
    return _LIST_NUMBER.sub(r"\1\\\2", _BLOCK_MARK.sub(r"\\\g<0>", _inline(text)))


def markdown_code(text: str) -> str:
    """The text as a code span, outside a table."""
    text = printable(text.replace("\n", " ")).strip()
    fence = _fence(text, least=1)
    return f"{fence} {text} {fence}" if "`" in text or not text else f"`{text}`"


def markdown_block(lines: Iterable[str], language: str) -> str:
    text = "\n".join(map(printable, lines))
    fence = _fence(text, least=3)
    return f"{fence}{language}\n{text}\n{fence}"


def markdown_table(
    header: Sequence[str], rows: Iterable[Sequence[str]], right: Collection[int] = ()
) -> list[str]:
    """The lines of a table of plain text. `right` holds the columns to align right, from 0."""
    cells = [[_inline(cell) for cell in row] for row in (header, *rows)]
    # One long cell shouldn't pad out every other row.
    widths = [min(40, max(3, *map(len, column))) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * (w - 1) + (":" if n in right else "-") for n, w in enumerate(widths)])
    aligns = [f"{'>' if n in right else '<'}{w}" for n, w in enumerate(widths)]
    return [f"| {' | '.join(map(format, row, aligns))} |" for row in cells]


def _inline(text: str) -> str:
    return _INLINE.sub(_defused, printable(text.replace("\n", " ")).strip())


def _defused(found: re.Match[str]) -> str:
    if found["reference"]:
        return f"`{found[0]}`"
    if not found["address"]:
        return "\\" + found[0]
    address = _without_punctuation(found[0])
    after = _escaped(found[0][len(address) :])
    is_whole = address[:4].lower() != "www."
    if is_whole and not re.search(r"[\\`|]|&#?\w+;", address):
        return f"<{address}>{after}"
    target = _escaped(address if is_whole else f"http://{address}").replace("\\&", "&amp;")
    return f"[{_escaped(address)}](<{target}>){after}"


def _escaped(text: str) -> str:
    return re.sub(_MARK, r"\\\g<0>", text)


def _without_punctuation(address: str) -> str:
    """A closing bracket belongs to the address only if it closes one that the address opened."""
    spare = {close: address.count(close) - address.count(open) for close, open in _OPENERS.items()}
    end = len(address)
    while (last := address[end - 1]) in _PUNCTUATION or spare.get(last, 0) > 0:
        spare[last] = spare.get(last, 0) - 1
        end -= 1
    return address[:end]


def _fence(text: str, least: int) -> str:
    """More backticks than the text has in a row, so that nothing in it can end the code."""
    return "`" * max([least, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
