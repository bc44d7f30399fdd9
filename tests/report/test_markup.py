import csv
import io
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from rulelang.report import markup

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()<>|&~$#!+-=:.;% a1", "&amp;", "<b>", "<1%", "1.", "---", "[a](b)", "é"]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.strip)


def shown(markdown):
    """The text of each block or cell, once a reader has parsed it; it must have no markup."""
    spans = [token.children for token in MARKDOWN.parse(markdown) if token.type == "inline"]
    assert all(part.type == "text" for parts in spans for part in parts)
    return ["".join(part.content for part in parts) for parts in spans]


@given(TEXTS, st.sampled_from(["", "## ", "- "]))
def test_markdown_text_shows_as_written(text, lead):
    assert shown(lead + markup.markdown_text(text)) == [text.strip()]


@given(TEXTS, TEXTS)
def test_no_text_breaks_a_markdown_table(first, second):
    lines = markup.markdown_table([first, "x"], [[second, first]], right=[1])
    assert shown("\n".join(lines)) == [first.strip(), "x", second.strip(), first.strip()]


@given(TEXTS)
def test_markdown_code_shows_as_written(text):
    (span,) = MARKDOWN.parse("x " + markup.markdown_code(text))[1].children[1:]
    assert (span.type, span.content) == ("code_inline", text.strip())


def test_ordinary_markdown_stays_readable():
    assert (
        markup.markdown_text("attack_bonus is <0.01% (or -2)") == "attack_bonus is <0.01% (or -2)"
    )


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("+A1", "'+A1"),
        ("-2+3", "'-2+3"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("\t =1", "'  =1"),
        ("\r=1", "\ufffd=1"),
        ("a;=1+1", "a;'=1+1"),
        ("\x1b[2J", "\ufffd[2J"),
        ('a,"b"', 'a,"b"'),
        ("-3", "-3"),
        (-3, "-3"),
        (Fraction(-1, 4), "-0.25"),
        (Fraction(2, 3), "0.666666666667"),
        (Fraction(1, 10**400), "1e-400"),
        (1 - Fraction(1, 10**40), "0.999999999999"),
    ],
)
def test_csv_cells(value, cell):
    assert list(csv.reader(io.StringIO(markup.csv_table([[value, 1]])))) == [[cell, "1"]]


def test_nothing_in_a_code_block_ends_it():
    lines = ["```", "````` x", "# not a heading"]
    (block,) = MARKDOWN.parse(markup.markdown_block(lines, "diff"))
    assert (block.info, block.content.splitlines()) == ("diff", lines)
