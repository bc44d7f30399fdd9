"""Imports point only up the list in docs/architecture.md, and make no circle at any depth.

Every import counts, including those inside functions and those that are only for types.
"""

import ast
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = [
    *("version", "names", "shipped", "diagnostics", "limits"),
    *("dice", "syntax", "program", "check", "engine"),
    *("loader", "upgrade", "files", "importing", "analysis", "report"),
    *("service", "play", "lsp", "cli"),
]


def imports_in(root):
    """Each module's parts, as in `("rulelang", "cli", "__init__")`, with those that it imports."""
    paths = {path.relative_to(root).with_suffix("").parts: path for path in sources(root)}

    def module(name):
        parts = tuple(name.split("."))
        return next((found for found in (parts, (*parts, "__init__")) if found in paths), None)

    def imported(path):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                assert not node.level, "write imports in full"
                yield from (
                    module(f"{node.module}.{alias.name}") or module(node.module)
                    for alias in node.names
                )
            elif isinstance(node, ast.Import):
                yield from (module(alias.name) for alias in node.names)

    return {parts: set(filter(None, imported(path))) for parts, path in paths.items()}


def sources(root):
    return sorted((root / "rulelang").rglob("*.py"))


def circle(imports, group):
    """A circle among the groups that modules fall into, if there is one. `None` is no group."""
    graph = {}
    for importer, imported in imports.items():
        graph.setdefault(group(importer), set()).update(map(group, imported))
    edges = {node: others - {node, None} for node, others in graph.items() if node}
    try:
        TopologicalSorter(edges).prepare()
    except CycleError as error:
        return " <- ".join(error.args[1])
    return None


def within(folder):
    """Groups a folder's modules by subfolder, with its own files as one more group."""

    def group(parts):
        if parts[: len(folder)] != folder:
            return None
        return "/".join(parts[: min(len(folder) + 1, len(parts) - 1)])

    return group


IMPORTS = imports_in(ROOT)
FOLDERS = sorted({parts[:-1] for parts in IMPORTS if len(parts) > 2})


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_up(layer):
    used = {other[1] for parts in IMPORTS if parts[1] == layer for other in IMPORTS[parts]}
    assert used <= set(LAYERS[: LAYERS.index(layer) + 1])


def test_every_module_is_in_a_layer():
    assert {parts[1] for parts in IMPORTS} == {*LAYERS, "__init__", "__main__"}


def test_files_make_no_circle():
    assert circle(IMPORTS, ".".join) is None


@pytest.mark.parametrize("folder", FOLDERS, ids="/".join)
def test_a_folder_and_its_subfolders_make_no_circle(folder):
    assert circle(IMPORTS, within(folder)) is None


def test_hidden_circles_are_found(tmp_path):
    files = {
        "a/top.py": "def later():\n    from rulelang.a.b import inner",
        "a/bottom.py": "",
        "a/b/inner.py": "import rulelang.a.bottom\nif TYPE_CHECKING:\n    import rulelang.a.b.twin",
        "a/b/twin.py": "from rulelang.a.b.inner import Name",
    }
    for name, text in files.items():
        (tmp_path / "rulelang" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "rulelang" / name).write_text(text)
    imports = imports_in(tmp_path)
    assert "twin" in circle(imports, ".".join)
    assert "rulelang/a/b" in circle(imports, within(("rulelang", "a")))
