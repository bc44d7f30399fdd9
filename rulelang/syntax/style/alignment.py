"""Lines up the rows of a pipe table. A cell may be plain text, so its inside is never touched."""

from collections.abc import Iterator
from itertools import zip_longest

from rulelang.diagnostics import Span, text_width
from rulelang.syntax.parsing.cells import cell_spans, is_rule_row

#: A longer cell juts out, so that it doesn't push every other row off the screen.
_WIDEST_COLUMN = 100
#: Past these rows, so does the longest cell in 50, or padding would be most of the file.
_LONG_TABLE = 1000


def align_rows(rows: list[Span]) -> Iterator[str]:
    """Each row's new text, comment included."""
    split = [cell_spans(row) for row in rows]
    filled = [cells for cells, _ in split if not is_rule_row(cells)]
    widths = [_column_width(column) for column in zip_longest(*filled)]
    stays_open = _needs_open_end(filled)
    for cells, comment in split:
        draw = _rule if is_rule_row(cells) else _padded
        sized = zip(cells, widths + [1] * len(cells), strict=False)
        text = "|" + "".join(f"{draw(cell.text, width)}|" for cell, width in sized)
        if stays_open and len(cells) == len(filled[0]) and cells[-1].text:
            text = text[:-1].rstrip()
        yield f"{text}  {comment.text}" if comment else text


def _column_width(column: tuple[Span | None, ...]) -> int:
    widths = sorted(text_width(cell.text) for cell in column if cell)
    if len(widths) > _LONG_TABLE:
        del widths[-len(widths) // 50 :]
    return max([1, *(width for width in widths if width <= _WIDEST_COLUMN)])


def _padded(text: str, width: int) -> str:
    return f" {text}{' ' * (width - text_width(text))} "


def _rule(text: str, width: int) -> str:
    left, right = (":" if end == ":" else "-" for end in (text[0], text[-1]))
    return left + "-" * width + right


def _needs_open_end(rows: list[list[Span]]) -> bool:
    """A row may leave out its last cell only while the header has no closing pipe."""
    if not any(len(cells) == len(rows[0]) - 1 for cells in rows):
        return False
    last = rows[0][-1]
    return (
        not last.source.line(last.line)[last.column - 1 + len(last.text) :].lstrip().startswith("|")
    )
