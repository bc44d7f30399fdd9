"""A unified diff of a file and its formatted self, in linear time.

`difflib` takes quadratic time to find which lines correspond. Formatting keeps every word in
order, so here lines correspond when the same amount of wording comes before them.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher
from itertools import accumulate, pairwise

from rulelang.diagnostics import LINE_BREAK

#: Spaces, and what the frames of tables are drawn with.
_LAYOUT = re.compile(r"[\s|:-]+")


def layout_diff(before: str, after: str) -> Iterator[str]:
    """The hunks, each with one line of context."""
    old, new = _lines(before), _lines(after)
    for hunk in _Matcher(old, new).get_grouped_opcodes(1):
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        yield f"@@ -{_range(old_start, old_end)} +{_range(new_start, new_end)} @@"
        for tag, old_start, old_end, new_start, new_end in hunk:
            yield from ((" " if tag == "equal" else "-") + line for line in old[old_start:old_end])
            if tag != "equal":
                yield from ("+" + line for line in new[new_start:new_end])


class _Matcher(SequenceMatcher[str]):
    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__()
        self.old, self.new = old, new

    def get_matching_blocks(self) -> list[Match]:
        old, new = self.old, self.new
        old_places, new_places = _places(old), _places(new)
        blocks: list[Match] = []
        i = j = 0
        while i < len(old) and j < len(new):
            size = 0
            while i + size < len(old) and j + size < len(new) and old[i + size] == new[j + size]:
                size += 1
            if size:
                blocks.append(Match(i, j, size))
                i, j = i + size, j + size
            else:
                i, j = i + (old_places[i] <= new_places[j]), j + (new_places[j] <= old_places[i])
        return [*blocks, Match(len(old), len(new), 0)]


def _lines(text: str) -> list[str]:
    lines = LINE_BREAK.split(text)
    return lines if lines[-1] else lines[:-1]


def _places(lines: Sequence[str]) -> list[tuple[int, int]]:
    """Where each line starts and ends, counting only what formatting can't change."""
    return list(pairwise(accumulate((len(_LAYOUT.sub("", line)) for line in lines), initial=0)))


def _range(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"
