"""Imports point only up the list in docs/architecture.md."""

import ast
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[1] / "rulelang"
ROOMS = [
    *(
        "names",
        "shipped",
        "diagnostics",
        "limits",
        "dice",
        "syntax",
        "check",
        "engine",
        "loader",
        "upgrade",
        "files",
    ),
    *("analysis", "report", "service", "play", "lsp", "cli"),
]
FILES = sorted(p for p in SOURCE.rglob("*.py") if p.parent != SOURCE or not p.name.startswith("__"))


def imported_rooms(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, "write imports in full"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (name.split(".")[1] for name in names if name.startswith("rulelang."))


@pytest.mark.parametrize("path", FILES, ids=lambda path: str(path.relative_to(SOURCE)))
def test_imports_point_up(path):
    room = path.relative_to(SOURCE).parts[0].removesuffix(".py")
    assert set(imported_rooms(path)) <= set(ROOMS[: ROOMS.index(room) + 1])
