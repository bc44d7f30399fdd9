"""The layout that all tables in a terminal share."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import zip_longest

from rich.cells import cell_len

GAP = "  "


def span(widths: Collection[int]) -> int:
    """How wide these columns are together."""
    return sum(widths) + len(GAP) * (len(widths) - 1)


def split(widths: Sequence[int], naming: int, room: int) -> Iterator[dict[int, int]]:
    """The columns of each part of a table, with their widths, as many to a part as fit.

    The first `naming` columns are in every part. One that is too wide by itself is left so.
    """
    part = dict(enumerate(widths[:naming]))
    for column, width in enumerate(widths[naming:], naming):
        if len(part) > naming and span([*part.values(), width]) > room:
            yield part
            part = dict(enumerate(widths[:naming]))
        part[column] = width
    yield part


def row_lines(
    cells: Sequence[Sequence[str]], widths: Mapping[int, int], right: Collection[int]
) -> Iterator[str]:
    """One row. `cells` has the lines of a cell for each column in `widths`."""
    for texts in zip_longest(*cells, fillvalue=""):
        yield GAP.join(
            _padded(text, width, column in right)
            for text, (column, width) in zip(texts, widths.items(), strict=True)
        )


def header_lines(
    cells: Sequence[Sequence[str]], widths: Mapping[int, int], right: Collection[int]
) -> list[str]:
    """As `row_lines`, but each cell stands at the bottom, over its column."""
    return list(row_lines([cell[::-1] for cell in cells], widths, right))[::-1]


def _padded(text: str, width: int, is_right: bool) -> str:
    space = " " * (width - cell_len(text))
    return space + text if is_right else text + space
