"""The three-way merge of an order."""

from collections.abc import Collection, Hashable
from typing import TypeVar

K = TypeVar("K", bound=Hashable)


def merged_order(old: Collection[K], first: Collection[K], second: Collection[K]) -> list[K]:
    """Every key of either side, each addition after the key that it followed.

    At one place the first side's come first. So does its order, unless only the second reordered.
    """
    is_swapped = is_reordered(old, second) and not is_reordered(old, first)
    lead, other = (second, first) if is_swapped else (first, second)
    following: dict[K | None, list[K]] = {}
    anchor = None
    for key in other:
        if key in lead:
            anchor = key
        else:
            following.setdefault(anchor, []).append(key)
    order, waiting = [], following.get(None, [])
    for key in lead:
        if key in other or is_swapped:
            order += waiting
            waiting = following.get(key, [])
        order.append(key)
    return order + waiting


def is_reordered(old: Collection[K], new: Collection[K]) -> bool:
    return [key for key in old if key in new] != [key for key in new if key in old]
