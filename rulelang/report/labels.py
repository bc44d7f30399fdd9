"""Labels made short enough to show, without making any two look alike."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile

from rulelang.names import printable

_CUT = "..."
_SHORTEST_PIECE = 8


def abridged(labels: Iterable[str], most: int) -> list[str]:
    """Each in at most `most` printable characters. What is kept is where they differ.

    If that isn't enough to tell two apart, they are numbered.
    """
    labels = list(labels)
    texts = {label: printable(label) for label in labels}
    places = {label: [0] for label in texts}
    for _ in range(max(1, most // (_SHORTEST_PIECE + len(_CUT)))):
        short = {label: _around(text, places[label], most) for label, text in texts.items()}
        alike = defaultdict(list)
        for label, text in short.items():
            alike[text].append(label)
        if len(alike) == len(short):
            return [short[label] for label in labels]
        for group in (group for group in alike.values() if len(group) > 1):
            columns = zip(*(texts[label] for label in group), strict=False)
            shared = sum(1 for _ in takewhile(lambda letters: len(set(letters)) == 1, columns))
            for label in group:
                places[label] = sorted({*places[label], shared})
    seen = Counter[str]()
    for label, text in short.items():
        if len(alike[text]) > 1:
            seen[text] += 1
            number = f" ({seen[text]})"
            short[label] = text[: most - len(number)] + number
    return [short[label] for label in labels]


def _around(text: str, places: Sequence[int], most: int) -> str:
    """The stretches of the text round these places, the first of which is its start."""
    if len(text) <= most:
        return text
    size = max(1, most // len(places) - len(_CUT))
    kept, done = "", 0
    for place in places:
        start = max(done, min(place - size * 2 // 3, len(text) - size))
        kept += _CUT * (start > done) + text[start : start + size]
        done = start + size
    return kept + _CUT * (done < len(text))
