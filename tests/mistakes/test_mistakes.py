"""Each `.rules` file in the folders here makes a mistake. The `.txt` beside it is what we say.

A file in `several/` makes more than one, and marks each with `# !`. After adding a file or
rewording a message, refresh the snapshots and read the diff:

    REFRESH_SNAPSHOTS=1 python -m pytest tests/mistakes
"""

import os
import random
import re
from functools import cache
from pathlib import Path

import pytest

import rulelang
from rulelang.analysis.examples import run_examples
from rulelang.diagnostics import edited
from rulelang.loader import decode

HERE = Path(__file__).parent
MISTAKES = sorted(HERE.glob("*/*.rules"))
BASE = (HERE / "base.rules").read_text("utf-8")
JARGON = re.compile(
    r"\b(_NL|_INDENT|_DEDENT|[LR]PAR|[LR]SQB|STRAY|None|True|False|Fraction|Traceback|token)\b"
)


@cache
def diagnostics_of(path, source=None):
    try:
        source = source or decode(path.name, path.read_bytes())
        rules = rulelang.loads(source.text, name=source.name, resolver={"./base.rules": BASE}.get)
        if path.parent.name == "running":
            rules.default.resolve(rng=random.Random(1))
        verdicts = run_examples(rules)
    except rulelang.RuleError as error:
        return error.diagnostics
    return (*rules.warnings, *(found for verdict in verdicts for found in verdict.diagnostics))


@pytest.mark.parametrize("path", MISTAKES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_message(path):
    diagnostics = diagnostics_of(path)
    message = "\n\n".join(map(str, diagnostics)) + "\n"
    snapshot = path.with_suffix(".txt")
    if os.environ.get("REFRESH_SNAPSHOTS"):
        snapshot.write_text(message, "utf-8")
    assert message == snapshot.read_text("utf-8")

    # These hold whatever the snapshot says.
    if path.parent.name == "several":
        lines = enumerate(path.read_text("utf-8").splitlines(), 1)
        marked = [number for number, line in lines for _ in range(line.count("# !"))]
        assert [found.line for found in diagnostics] == marked
    else:
        assert len(diagnostics) == 1, "one mistake gets one message"
    for found in diagnostics:
        assert found.file == path.name
        assert found.severity == ("warning" if path.parent.name == "warnings" else "error")
        assert not JARGON.search(f"{found.message} {found.hint}")
        assert found.hint or found.notes, "a message says what to do, or how it came about"
    assert all(len(line) <= 80 for line in message.splitlines())


@pytest.mark.parametrize("path", MISTAKES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_each_fix_gets_past_its_mistake(path):
    before = diagnostics_of(path)
    for found in before:
        for fix in found.fixes:
            after = diagnostics_of(path, edited(found.span.source, fix.edits))
            codes = [[each.code for each in group].count(found.code) for group in (before, after)]
            assert codes[1] < codes[0], fix.title


def test_every_snapshot_has_its_file():
    assert {path.with_suffix(".rules") for path in HERE.glob("*/*.txt")} == set(MISTAKES)


def test_the_base_of_the_house_rules_is_sound():
    assert not rulelang.loads(BASE).warnings
