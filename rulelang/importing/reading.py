"""Bytes or text to sheets, by whichever reader suits them."""

import re
from importlib.util import find_spec

from attrs import evolve

from rulelang.diagnostics import Source
from rulelang.importing.delimited import read_delimited
from rulelang.importing.job import Job, Sheet, refuse
from rulelang.importing.markdown import is_markdown, read_markdown
from rulelang.limits import Limits
from rulelang.loader import MOST_BYTES_A_CHARACTER
from rulelang.names import composed, shorten

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
#: Characters with no width, and a terminal's colour codes.
_INVISIBLE = re.compile("[\ufeff\u200b\u00ad]|\x1b\\[[0-9;]*[mK]")
_BOLD = re.compile(r"(?<![\w*])\*\*(\w[^*]*)\*\*")
_ENCODINGS = (
    "Save it as CSV UTF-8, or name its encoding. Excel's plain CSV is `--encoding cp1252` in "
    "western Europe and the Americas, and its Unicode Text is `--encoding utf-16`."
)


def most_bytes(limits: Limits) -> int:
    return limits.file_size * MOST_BYTES_A_CHARACTER


def read_sheets(job: Job, name: str, data: bytes | str) -> list[Sheet]:
    if isinstance(data, bytes) and len(data) > most_bytes(job.limits):
        job.limits.check("file_size", len(data))
    if isinstance(data, bytes) and data.startswith((_ZIP, _OLD_OFFICE)):
        sheets = _workbook(job, name, data)
    else:
        text = data if isinstance(data, str) else _decoded(job, name, data)
        job.limits.check("file_size", len(text))
        source = Source(name, _INVISIBLE.sub("", text))  # or they would hide a bar or a quote
        job.limits.check("tokens", len(source.line_starts))
        if "\0" in source.text:
            refuse("wrong-encoding", f"`{name}` isn't text in this encoding.", None, _ENCODINGS)
        is_page = not job.options.separator and is_markdown(source)
        sheets = read_markdown(job, source) if is_page else [read_delimited(job, source)]
    job.limits.check("tokens", sum(len(row.filled) for sheet in sheets for row in sheet.rows))
    areas = (len(s.rows) * max((len(row.cells) for row in s.rows), default=0) for s in sheets)
    job.limits.check("file_size", sum(areas))
    for sheet in sheets:
        sheet.rows[:] = (
            evolve(r, cells=tuple(c and _tidy(c) for c in r.cells)) for r in sheet.rows
        )
    return sheets


def _decoded(job: Job, name: str, data: bytes) -> str:
    encoding = job.options.encoding or "UTF-8"
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        message = f"`{name}` isn't saved as {encoding}, so I can't read line {line:,}."
    except (LookupError, ValueError):
        message = f"There is no encoding called `{shorten(encoding)}`."
    refuse("wrong-encoding", message, None, _ENCODINGS)


def _workbook(job: Job, name: str, data: bytes) -> list[Sheet]:
    if data.startswith(_OLD_OFFICE) or b"opendocument" in data[:100]:
        message = f"`{name}` is an .xls or .ods workbook, or has a password."
        refuse("not-a-workbook", message, None, "Save it as .xlsx or as CSV, with no password.")
    if not find_spec("openpyxl"):
        message = "Reading a workbook needs the `xlsx` extra, which isn't installed."
        hint = "Save the sheet as CSV, or in the folder that you installed rulelang from, run:\n"
        refuse("extra-missing", message, None, hint + '  pip install ".[xlsx]"')
    from rulelang.importing.workbook import read_workbook

    return read_workbook(job, name, data)


def _tidy(cell: str) -> str:
    """One space between words, and one break between lines."""
    lines = _BOLD.sub(r"\1", _INVISIBLE.sub("", cell)).splitlines()
    return composed("\n".join(filter(None, (" ".join(line.split()) for line in lines))))
