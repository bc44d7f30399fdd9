"""Each `.rules` file in the folders here makes a mistake. The `.txt` beside it is what we say.

A file in `several/` makes more than one, and marks each with `# !`. Under each message a snapshot
has its code, which hosts rely on, and the lines that each fix gives. After adding a file or
rewording a message, refresh the snapshots and read the diff:

    REFRESH_SNAPSHOTS=1 python -m pytest tests/mistakes
"""

import difflib
import os
import random
import re
from functools import cache
from itertools import pairwise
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
#: Text that a hint tells the author to write, unless its sentence shows it to be an illustration.
PRESCRIBED = re.compile(
    r"(?:\b[Ww]rite|Did you mean) `([^`]+)`|[Ww]rite it like this:\s+`?([^`\n]+)"
)
ILLUSTRATION = re.compile(r"\b(as in|such as|for example)\b|\.\.\.|\bNAME\b")
each_mistake = pytest.mark.parametrize(
    "path", MISTAKES, ids=lambda path: f"{path.parent.name}/{path.stem}"
)


def checked(path, text, base=BASE):
    """What loading says, and then what running says."""
    try:
        rules = rulelang.loads(text, name=path.name, resolver={"./base.rules": base}.get)
    except rulelang.RuleError as error:
        return error.diagnostics, ()
    try:
        if path.parent.name == "running":
            rules.default.resolve(rng=random.Random(1))
        verdicts = run_examples(rules)
    except rulelang.RuleError as error:
        return rules.warnings, error.diagnostics
    return rules.warnings, tuple(found for verdict in verdicts for found in verdict.diagnostics)


@cache
def diagnostics_of(path):
    try:
        loading, running = checked(path, decode(path.name, path.read_bytes()).text)
    except rulelang.RuleError as error:
        return error.diagnostics
    return (*loading, *running)


def described(found):
    lines = [str(found), f"  [{found.code}]"]
    for fix in found.fixes:
        source = found.span.source
        old, new = (each.text.splitlines() for each in (source, edited(source, fix.edits)))
        changes = list(difflib.unified_diff(old, new, n=0))[2:]
        added = [line for line in changes if line[0] == "+"]
        lines.append(f"  {'upgrade' if fix.keeps_figures else 'fix'}: {fix.title}")
        lines += [f"  {line}".rstrip() for line in added or changes[1:]]
    return "\n".join(lines)


def place_after(fix, span):
    """From the first to the last of the mistake and its edits, in the edited text."""
    spans = [span, *(edit.span for edit in fix.edits)]
    growth = sum(len(edit.text) - len(edit.span.text) for edit in fix.edits)
    return min(each.start for each in spans), max(each.end for each in spans) + growth


@each_mistake
def test_message(path):
    diagnostics = diagnostics_of(path)
    message = "\n\n".join(map(described, diagnostics)) + "\n"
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
        assert all(len(line) <= 80 for line in str(found).splitlines())
        assert re.fullmatch("[a-z][a-z0-9]*(-[a-z0-9]+)*", found.code)


@each_mistake
def test_each_fix_gets_past_its_mistake(path):
    before = diagnostics_of(path)
    for found in before:
        assert sum(fix.keeps_figures for fix in found.fixes) <= 1
        others = [(each.code, each.message) for each in before if each is not found]
        for fix in found.fixes:
            source = found.span.source
            assert all(edit.span.source is source for edit in fix.edits), "it edits this file"
            spans = sorted((edit.span.start, edit.span.end) for edit in fix.edits)
            assert all(first[1] <= second[0] for first, second in pairwise(spans))
            loading, running = checked(path, edited(source, fix.edits).text)
            # An example may fail once its file loads, and a warning may be waiting behind an error.
            after = running if path.parent.name in ("running", "failing") else ()
            after += tuple(each for each in loading if each.severity in ("error", found.severity))
            start, end = place_after(fix, found.span)
            for new in after:
                if (new.code, new.message) not in others:
                    is_here = new.span.start <= end and start <= new.span.end
                    assert not is_here and new.code != found.code, f"{fix.title}\n{new}"


@each_mistake
def test_text_to_write_comes_as_a_fix(path):
    for found in diagnostics_of(path):
        written = [fix.title for fix in found.fixes]
        written += [edited(found.span.source, fix.edits).text for fix in found.fixes]
        for sentence in re.split(r"(?<=[^.][.?]) (?=[A-Z])", found.hint):
            for match in () if ILLUSTRATION.search(sentence) else PRESCRIBED.finditer(sentence):
                assert any(match[match.lastindex] in text for text in written), sentence


def test_every_snapshot_has_its_file():
    assert {path.with_suffix(".rules") for path in HERE.glob("*/*.txt")} == set(MISTAKES)


def test_the_base_of_the_house_rules_is_sound():
    assert not rulelang.loads(BASE).warnings
