from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulelang.limits import Limits
from rulelang.syntax.style.highlight import highlight

DENTED = (Path(__file__).parents[1] / "examples/dented-armor.rules").read_text("utf-8")


def painted(text, limits=None):
    return " ".join(f"{text[start:end]}/{kind}" for start, end, kind in highlight(text, limits))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('about "é 🎲" # why', 'about/keyword "é 🎲"/text # why/comment'),
        (
            "define f(x: whole) = 2d6 + 50%",
            "define/keyword f/function x/name whole/type =/operator 2d6/dice +/operator 50%/number",
        ),
        ("choice step: before, after", "choice/keyword step/type before/name after/name"),
        ("armor ring of fire like b", "armor/type ring/name of/name fire/name like/keyword b/name"),
        ("remove step stop", "remove/keyword step/keyword stop/name"),
        ('option x = "unfinished if', 'option/keyword x/name =/operator "unfinished if/text'),
        (
            "step = max(a, b.from if",
            "step/name =/operator max/function a/name b/name from/name if/keyword",
        ),
    ],
)
def test_a_line(text, expected):
    assert painted(text) == expected


def test_a_table():
    text = 'table t:\n | key | v |\n |---|\n # c\n | Two-Handed Axe | d6 - 1 || "a|b" # d\n'
    assert painted(text) == (
        "table/keyword t/function |/pipe key/column |/pipe v/column |/pipe |/pipe ---/pipe |/pipe "
        "# c/comment |/pipe Two-Handed Axe/cell |/pipe d6/dice -/operator 1/number |/pipe |/pipe "
        '"a|b"/text # d/comment'
    )


def test_a_formula_of_plain_words_in_a_cell():
    assert painted("k:\n | v\n | if a then 1 else 2").endswith(
        "if/keyword a/cell then/keyword 1/number else/keyword 2/number"
    )


def test_text_past_a_limit_stays_plain():
    assert painted("option a\noption b\n", Limits(tokens=4)) == "option/keyword a/name"


@settings(max_examples=60)
@given(
    st.integers(0, len(DENTED)), st.integers(0, 30), st.text('|"#(\r\n d6é🎲\ufeff-', max_size=8)
)
def test_any_edit_gives_ordered_stretches_within_lines(start, length, typed):
    text = DENTED[:start] + typed + DENTED[start + length :]
    done = 0
    for first, end, _ in highlight(text):
        assert done <= first < end <= len(text)
        assert not set(text[first:end]) & set("\r\n")
        done = end
    assert done > len(text) - 45
