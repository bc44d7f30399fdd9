"""Writes the workbench as a static site, which runs this same interpreter in Pyodide."""

import io
import json
import zipfile
from collections.abc import Iterator
from importlib import metadata, resources
from importlib.resources.abc import Traversable
from importlib.util import find_spec
from pathlib import Path

from attrs import asdict

from rulelang.diagnostics import Diagnostic, RuleError
from rulelang.files import write_atomically
from rulelang.limits import Limits
from rulelang.names import listing
from rulelang.play import site
from rulelang.play.opened import OpenedFile
from rulelang.shipped import GRAMMAR, RULESETS

PYODIDE_VERSION = "314.0.8"
PYODIDE_ADDRESS = f"https://cdn.jsdelivr.net/pyodide/v{PYODIDE_VERSION}/full/"
_PYODIDE_FILES = (
    *("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm"),
    *("python_stdlib.zip", "pyodide-lock.json"),
)
_PACKAGES = ("rulelang", "lark", "attr", "attrs")
#: The page fetches these when it is first given a workbook.
_FOR_WORKBOOKS = ("openpyxl", "et_xmlfile", "defusedxml")
_PAGES_OWN = ("__init__.py", "methods.py", "cards.py", "documents.py", "editing.py")
#: Front ends, and folders that a wheel has inside `rulelang` but a checkout has beside it.
_LEFT_OUT = {
    f"rulelang/{name}" for name in ("cli", "lsp", "play", "cookbook", "grammar", "rulesets")
}


def export(
    folder: Path, start: str, opened: OpenedFile | None, limits: Limits, pyodide: Path | None
) -> None:
    """It replaces an earlier export's files, and nobody else's."""
    file = {"name": opened.name, "bases": opened.bases(), **opened.snapshot()} if opened else None
    manifest = site.manifest(start, file) | {
        "pyodide": "pyodide/" if pyodide else PYODIDE_ADDRESS,
        "limits": asdict(limits),
    }
    files = {site.MANIFEST: json.dumps(manifest).encode(), "rulelang.zip": _code()}
    files["workbooks.zip"] = _workbook_code()
    files |= site.page_files() | (_pyodide_files(pyodide) if pyodide else {})
    taken = [name for name in sorted(files) if (folder / name).exists()]
    if taken and not _holds_an_export(folder):
        raise RuleError(
            Diagnostic(
                "file-exists",
                f"`{folder}` already has {listing(taken, most=3)}, which I won't overwrite.",
                hint="Name a new folder, or one that holds an earlier export.",
            )
        )
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, content)


def _holds_an_export(folder: Path) -> bool:
    try:
        found = json.loads((folder / site.MANIFEST).read_bytes())
    except (OSError, ValueError):
        return False
    return isinstance(found, dict) and {"pyodide", "cookbook"} <= found.keys()


def _pyodide_files(folder: Path) -> dict[str, bytes]:
    if missing := [name for name in _PYODIDE_FILES if not (folder / name).is_file()]:
        raise RuleError(
            Diagnostic(
                "pyodide-missing",
                f"`{folder}` doesn't hold Pyodide: it has no {listing(missing, 'or')}.",
                hint=f"`npm install pyodide@{PYODIDE_VERSION}` puts it in node_modules/pyodide.",
            )
        )
    return {f"pyodide/{name}": (folder / name).read_bytes() for name in _PYODIDE_FILES}


def _code() -> bytes:
    files = dict(_licences("lark", "attrs"))
    for package in _PACKAGES:
        files.update(_sources(resources.files(package), package))
    for name in (*_PAGES_OWN, "page/starter.rules"):
        files[f"rulelang/play/{name}"] = (Path(__file__).parent / name).read_bytes()
    for data in (GRAMMAR, RULESETS):
        files.update(_sources(data, f"rulelang/{data.name}"))
    return _zipped(files)


def _workbook_code() -> bytes:
    """Without the `xlsx` extra it is empty, and the site says so when it is given a workbook."""
    installed = list(filter(find_spec, _FOR_WORKBOOKS))
    files = dict(_licences(*installed))
    for package in installed:
        files.update(_sources(resources.files(package), package))
    return _zipped(files)


def _zipped(files: dict[str, bytes]) -> bytes:
    """The same bytes each time, so that a site kept in git changes only when the code does."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for name in sorted(files):
            zipped.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED)
    return archive.getvalue()


def _sources(folder: Traversable, path: str) -> Iterator[tuple[str, bytes]]:
    for item in folder.iterdir():
        inner = f"{path}/{item.name}"
        if item.is_dir() and inner not in _LEFT_OUT:
            yield from _sources(item, inner)
        elif item.name.endswith((".py", ".lark", ".tables.json", ".rules")):
            yield inner, item.read_bytes()


def _licences(*libraries: str) -> Iterator[tuple[str, bytes]]:
    for library in libraries:
        for file in metadata.files(library) or ():
            if file.name.startswith(("LICENSE", "LICENCE")):
                yield f"licences/{library}/{file.name}", file.read_binary()
