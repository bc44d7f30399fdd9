"""Breaking text into lines, by the cells that it fills in a terminal."""

import re
from collections.abc import Iterator

from rich.cells import cell_len

_WORD = re.compile(r"[^ ]+")
_ITEM = re.compile(r"[^ ].*?(?:,(?= )|$)")
#: An exact figure stays whole, so that it can be copied.
_FRACTION = re.compile(r"(?:[a-z]+ )?-?[0-9]+/[0-9]+,?")


def wrap(text: str, width: int, hang: int = 0, *, is_list: bool = False) -> list[str]:
    """Later lines are indented by `hang`. A list breaks between its items, where it can."""
    if cell_len(text) <= width:
        return [text]
    lines = (text[line] for line in line_slices(text, width, hang, is_list=is_list))
    first, *later = (line.rstrip(",") if cell_len(line) > width else line for line in lines)
    return [first, *(" " * hang + line for line in later)]


def chop(text: str, width: int) -> Iterator[str]:
    """Rich has this too, but some of its versions turn the text backwards."""
    start = used = 0
    for position, cells in enumerate(map(cell_len, text)):
        if used and used + cells > width:
            yield text[start:position]
            start, used = position, 0
        used += cells
    yield text[start:]


def line_slices(text: str, width: int, hang: int = 0, *, is_list: bool = False) -> Iterator[slice]:
    room, start, end = width, len(text) - len(text.lstrip(" ")), 0
    for first, last in _pieces(text, width, hang, is_list):
        if end > start and cell_len(text[start:last]) > room:
            yield slice(start, end)
            room, start = width - hang, first
        end = last
    yield slice(start, end)


def _pieces(text: str, width: int, hang: int, is_list: bool) -> Iterator[tuple[int, int]]:
    """The stretches that aren't to be broken."""

    def fits(found: re.Match[str]) -> bool:
        room = width - hang if found.start() else width
        return cell_len(found[0]) <= room or bool(_FRACTION.fullmatch(found[0]))

    for item in (_ITEM if is_list else _WORD).finditer(text):
        for word in [item] if fits(item) else _WORD.finditer(text, *item.span()):
            start = word.start()
            for part in [word[0]] if fits(word) else chop(word[0], max(2, width - hang)):
                yield start, (start := start + len(part))
