"""A page edits plain lines. A file keeps its own line endings and byte-order mark."""

from collections import Counter
from difflib import SequenceMatcher

from rulelang.diagnostics import LINE_BREAK

_BYTE_ORDER_MARK = "\ufeff"


def plain_lines(text: str) -> str:
    return LINE_BREAK.sub("\n", text.removeprefix(_BYTE_ORDER_MARK))


def with_endings_of(old: str, text: str) -> str:
    """Each line that was in `old` ends as it did, edited or not. A new one ends as most do."""
    mark = _BYTE_ORDER_MARK if old.startswith(_BYTE_ORDER_MARK) else ""
    old_endings = LINE_BREAK.findall(old)
    tally = Counter(old_endings)
    lines = plain_lines(text).split("\n")
    endings = [max(tally, key=tally.__getitem__, default="\n")] * len(lines)
    if len(tally) > 1:
        for was, now in _same_lines(plain_lines(old).split("\n"), lines):
            if was < len(old_endings):
                endings[now] = old_endings[was]
    endings[-1] = ""
    for number in range(1, len(lines)):
        # Side by side, these two would be read as one line break.
        if (endings[number - 1], lines[number], endings[number]) == ("\r", "", "\n"):
            endings[number] = "\r"
    return mark + "".join(line + ending for line, ending in zip(lines, endings, strict=True))


def _same_lines(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """Where each line was and is, including those that were edited in place."""
    pairs: list[tuple[int, int]] = []
    for _, was, was_end, now, now_end in SequenceMatcher(None, old, new).get_opcodes():
        pairs += zip(range(was, was_end), range(now, now_end), strict=False)
    return pairs
