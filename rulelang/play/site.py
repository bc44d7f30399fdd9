"""What both forms of the workbench are made of: the page's files, and the rules that it offers."""

from functools import cache
from importlib import resources

from rulelang.diagnostics import Source
from rulelang.loader import SUFFIX, bundled, bundled_source
from rulelang.play.documents import HANDOUT_STYLE
from rulelang.play.line_endings import plain_lines
from rulelang.play.opened import digest
from rulelang.report.data import Data
from rulelang.report.document.html import STYLE
from rulelang.shipped import COOKBOOK
from rulelang.syntax import tree
from rulelang.syntax.parsing.parser import parse

FIRST_SYSTEM = "armor-value"
MANIFEST = "workbench.json"
MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def page_files() -> dict[str, bytes]:
    folder = resources.files("rulelang.play").joinpath("page")
    served = (file for file in folder.iterdir() if file.name.endswith(tuple(MEDIA_TYPES)))
    return {file.name: file.read_bytes() for file in served} | {HANDOUT_STYLE: STYLE.encode()}


def manifest(start: str, file: Data | None) -> Data:
    """What the page reads first. It opens `file` if there is one, and else the system `start`."""
    return {"start": "file" if file else start, "file": file, **_library()}


@cache
def _library() -> Data:
    recipes = (
        Source(file.name, file.read_text("utf-8"))
        for file in COOKBOOK.iterdir()
        if file.name.endswith(SUFFIX)
    )
    systems = sorted(bundled(), key=lambda name: name != FIRST_SYSTEM)
    return {
        "systems": [_listed(bundled_source(name)) for name in systems],
        "cookbook": [_listed(source) for source in sorted(recipes, key=lambda each: each.name)],
    }


def _listed(source: Source) -> Data:
    declarations = parse(source).declarations
    first = {n.word.key: n.text for n in reversed(declarations) if isinstance(n, tree.Heading)}
    text = plain_lines(source.text)
    return {
        "id": source.name.removesuffix(SUFFIX),
        "name": source.name,
        "title": first.get("ruleset", source.name),
        "about": first.get("about", ""),
        "text": text,
        "version": digest(text.encode()),
    }
