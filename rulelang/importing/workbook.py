"""Reads an .xlsx workbook, each cell as the text that stands for its value.

openpyxl streams rows and gives number formats. Calamine does neither, and ends the process on a
small file with a cell in the far corner.
"""

import re
import warnings
from collections.abc import Iterator
from datetime import date, time, timedelta
from decimal import Decimal
from fractions import Fraction
from io import BytesIO
from typing import Any, cast
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.utils.cell import range_boundaries

from rulelang.diagnostics import Fault, RuleError, Source
from rulelang.importing.job import Job, Row, Sheet, line_spans, refuse

#: A cell's markup is this many times as long as its text, or so.
_MARKUP = 16
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3}[0-9]{1,7}:[A-Z]{1,3}[0-9]{1,7})"')
#: In a number format: quoted or escaped text, a currency, and then what shows nothing.
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|([$€£¥%+])|\[[^\]]*\]|[_*].|E\+')


def read_workbook(job: Job, name: str, data: bytes) -> list[Sheet]:
    try:
        with ZipFile(BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            parts = (part for part in archive.infolist() if "/media/" not in part.filename)
            job.limits.check("file_size", sum(part.file_size for part in parts) // _MARKUP)
            return list(_Reader(job, name, archive).sheets(data))
    except (RuleError, Fault):
        raise
    except Exception:  # openpyxl lets through whatever a damaged part raises
        hint = "Open it in a spreadsheet, and save it as .xlsx or as CSV."
        refuse("not-a-workbook", f"`{name}` is damaged, or isn't an .xlsx workbook.", None, hint)


def _last_row(markup: bytes) -> int | None:
    """The last with a value. A sheet may also list its millionth row, only to give its height."""
    end = max(markup.rfind(closing) for closing in (b"</v>", b"</is>", b"</f>"))
    row = re.match(rb'<row [^>]*?\br="([0-9]{1,9})"', markup[markup.rfind(b"<row ", 0, end) : end])
    return int(row[1]) if row and end > 0 else None


class _Reader:
    def __init__(self, job: Job, name: str, archive: ZipFile) -> None:
        self.job, self.name, self.archive = job, name, archive
        self.size = self.filled = 0

    def sheets(self, data: bytes) -> Iterator[Sheet]:
        values, formulas = (
            load_workbook(BytesIO(data), read_only=True, data_only=only, keep_links=False)
            for only in (True, False)
        )
        for sheet, written in zip(values.worksheets, formulas.worksheets, strict=True):
            if sheet.sheet_state != "visible":
                self.job.say(f"The hidden sheet `{sheet.title}` is left out.")
                continue
            # Streaming tells neither where the values end nor which cells are merged.
            markup = self.archive.read(cast(Any, sheet)._worksheet_path)
            grid = list(self._grid(sheet, written, _last_row(markup)))
            self._fill_merged(grid, markup)
            # Messages show a row as a line of text, whose number is the row's.
            lines = [" | ".join(" ".join(cell.split()) for cell in cells) for cells in grid]
            source = Source(f"{self.name}[{sheet.title}]", "\n".join(lines))
            rows = list(map(Row, line_spans(source), map(tuple, grid)))
            yield Sheet(sheet.title, rows, "point", may_slip=False)

    def _grid(self, sheet: Any, written: Any, last: int | None) -> Iterator[list[str]]:
        self.job.limits.check("tokens", last or 0)
        sheet.reset_dimensions()  # some programs state them wrongly
        written.reset_dimensions()
        for row, formulas in zip(
            *(each.iter_rows(max_row=last) for each in (sheet, written)), strict=True
        ):
            cells = []
            for cell, formula in zip(row, formulas, strict=True):
                if cell.value is None and formula.data_type == "f" and cell.data_type != "str":
                    place = f"{formula.coordinate} of `{sheet.title}`"
                    hint = "Open the workbook in a spreadsheet and save it, which works it out."
                    message = f"The formula in {place} was saved without its value."
                    refuse("formula-without-value", message, None, hint)
                cells.append("" if cell.value is None else self._text(cell))
            self._count(cells)
            yield cells

    def _count(self, cells: list[str]) -> None:
        self.size += 1 + len(cells) + sum(map(len, cells))
        self.filled += sum(map(bool, cells))
        self.job.limits.check("file_size", self.size)
        self.job.limits.check("tokens", self.filled)

    def _fill_merged(self, grid: list[list[str]], markup: bytes) -> None:
        """A cell that spans rows belongs to each of them."""
        for found in _MERGED.finditer(markup):
            left, top, _, bottom = (end or 1 for end in range_boundaries(found[1].decode()))
            if top <= len(grid) and left <= len(grid[top - 1]):
                for cells in grid[top:bottom]:
                    cells += [""] * (left - len(cells))
                    cells[left - 1] = grid[top - 1][left - 1]
                    self._count(cells[left - 1 : left])

    def _text(self, cell: Any) -> str:
        value = cell.value
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, date | time | timedelta):
            return str(value).removesuffix(" 00:00:00")
        if not isinstance(value, int | float):
            return str(value)
        sections = cell.number_format.split(";")
        shown = sections[1 if value < 0 and sections[1:] else 0]
        unit = "".join("".join(found) for found in _LITERAL.findall(shown)).strip(" +-()")
        # A spreadsheet keeps 15 digits, and the rest is binary noise.
        number = Decimal(f"{value:.15g}") * (100 if "%" in re.sub(r'"[^"]*"|\\.', "", shown) else 1)
        text = f"{number.normalize():f}"
        third = Fraction(number).limit_denominator(12)
        if len(text) > 14 and third.denominator > 1 and abs(third - Fraction(number)) < 1e-13:
            whole, part = divmod(abs(third), 1)
            text = f"{'-' * (third < 0)}{f'{whole} ' if whole else ''}{part}"
        if self.job.options.decimal == "comma":
            text = text.replace(".", ",")
        return text + unit if unit == "%" else f"{text} {unit}".strip()
