"""Runs every rule file, command and Python snippet in the docs, and compares the output shown.

Each page runs from top to bottom in an empty folder of its own. The blocks are:

- `rules`: a whole file, which must load and pass its examples. `rules file=NAME` saves it too,
  `rules file=NAME append` adds to that file, and `rules file=NAME broken` is saved but must fail.
- `rules part`: a fragment, which must parse at the top level, in a procedure or in a step.
- `console`: `$ command` lines, each followed by its output. A line of `...` stands for any lines.
- `sh` blocks and table cells that ask `rulelang` a question: run, and must succeed.
- `python`: run in one script for the page. A `text` block straight after is what it prints.
"""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import rulelang
from rulelang.analysis.examples import run_examples
from rulelang.diagnostics import Source
from rulelang.syntax.parsing.parser import parse

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^(`{3,})(\w*) *(.*)\n((?:.*\n)*?)\1$", re.MULTILINE)
UNSHOWN = re.compile(
    r"(?:^|\| `)(rulelang (?:resolve|odds|fight|audit|diff) [a-z]+[-.](?:\\\n|[^`\n])*)(?:` \|)?$",
    re.MULTILINE,
)
NEXT_SNIPPET = "--- next snippet ---"
HOMES = ("", "procedure p:\n", "procedure p:\n step s:\n", 'example "e":\n', "kind k:\n")
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "COLUMNS": "80",
    "PYTHONUTF8": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    **{f"GIT_{role}_NAME": "Test" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "test@example.com" for role in ("AUTHOR", "COMMITTER")},
}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def run(command, folder):
    return subprocess.run(
        command,
        cwd=folder,
        env=ENVIRONMENT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def assert_shown(printed, shown, command):
    lines = [line.rstrip() for line in shown.strip("\n").splitlines()]
    pattern = "".join(
        r"(?:.*\n)*?" if line.strip() == "..." else re.escape(line) + r"\n" for line in lines
    )
    found = "".join(line.rstrip() + "\n" for line in printed.strip("\n").splitlines())
    assert re.fullmatch(pattern, found), f"{command}\nprinted:\n{found}\nthe page shows:\n{shown}"


def check_rules(words, text, folder):
    if "part" in words:
        tries = (home + textwrap.indent(text, "  " * bool(home)) for home in HOMES)
        assert any(not parse(Source("part", whole)).problems for whole in tries), text
        return
    name = next((word.removeprefix("file=") for word in words if "=" in word), None)
    path = folder / (name or ".snippet.rules")
    path.parent.mkdir(exist_ok=True)
    path.write_text((path.read_text("utf-8") + "\n" if "append" in words else "") + text, "utf-8")
    try:
        problems = [d for verdict in run_examples(rulelang.load(path)) for d in verdict.diagnostics]
    except rulelang.RuleError as error:
        problems = list(error.diagnostics)
    assert bool(problems) == ("broken" in words), "\n".join(map(str, problems))
    if not name:
        path.unlink()


def check_commands(text, folder):
    for command, shown in re.findall(
        r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE
    ):
        done = run(["bash", "-c", command], folder)
        assert_shown(done.stdout, shown, command)
        assert "Traceback" not in done.stdout
        assert done.returncode == 0 or shown, command


def check_python(snippets, folder):
    script = f"\nif __name__ == '__main__': print({NEXT_SNIPPET!r})\n".join(s for s, _ in snippets)
    (folder / "page.py").write_text(script, "utf-8")
    done = run([sys.executable, "page.py"], folder)
    assert done.returncode == 0, done.stdout
    for (code, shown), printed in zip(snippets, done.stdout.split(NEXT_SNIPPET), strict=True):
        assert_shown(printed, shown, code)


@each_page
def test_the_page_runs_as_shown(page, tmp_path):
    blocks = [found[1:] for found in BLOCK.findall(page.read_text("utf-8"))]
    unshown = UNSHOWN.findall(page.read_text("utf-8"))
    snippets = []
    for (language, words, text), following in zip(
        blocks, [*blocks[1:], ("", "", "")], strict=False
    ):
        if language == "rules":
            check_rules(words.split(), text, tmp_path)
        elif language == "csv" and words.startswith("file="):
            (tmp_path / words.removeprefix("file=")).write_text(text, "utf-8")
        elif language == "console":
            check_commands(text, tmp_path)
        elif language == "python":
            snippets.append((text, following[2] if following[0] == "text" else ""))
    if snippets:
        check_python(snippets, tmp_path)
    for command in unshown:
        done = run(["bash", "-c", command], tmp_path)
        assert done.returncode == 0, f"{command}\nprinted:\n{done.stdout}"
    if not (snippets or unshown or any(kind in ("rules", "console") for kind, *_ in blocks)):
        pytest.skip("this page has nothing to run")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_its_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text("utf-8")))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), f"{target}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [
        page.name for page in (ROOT / "docs").glob("*.md") if f"docs/{page.name}" not in readme
    ] == []
