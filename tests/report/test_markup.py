import csv
import io
import re
from fractions import Fraction
from html import unescape
from urllib.parse import unquote

import cmarkgfm
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from rulelang.analysis.balance.figures import Figure
from rulelang.report import markup
from rulelang.report.document import blocks
from rulelang.report.document.blocks import Paragraph, Run, Section, Table, say
from rulelang.report.document.csv import as_csv
from rulelang.report.document.html import as_html
from rulelang.report.document.markdown import as_markdown
from rulelang.report.document.text import as_text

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


GITHUB_PIECES = [*PIECES, *"@/w", "https://", "www.", "a.org", "GH-", "@a", "#1", "_(a)"]
GITHUB_TEXTS = st.lists(st.sampled_from(GITHUB_PIECES), min_size=1, max_size=8).map("".join)
#: What GitHub's documentation says that it goes on to link, in the rendered text.
LIVE = re.compile(r"(?<!\w)(@[a-z0-9]|GH-\d)|#\d", re.IGNORECASE)


def on_github(markdown):
    """The text that shows, and each link's target and text. Nothing else may be live."""
    html = cmarkgfm.github_flavored_markdown_to_html(markdown)
    for text in re.split(r"<code>.*?</code>|<a .*?</a>|<[^>]*>", html):
        assert not LIVE.search(unescape(text)), html
    assert "<img" not in html
    links = re.findall(r'<a href="(.*?)">(.*?)</a>', html)
    shows = unescape(re.sub(r"<[^>]*>", "", html))
    return shows.split(), [(unquote(unescape(to)), unescape(text)) for to, text in links]


@settings(max_examples=800)
@given(GITHUB_TEXTS.filter(str.strip))
def test_on_github_text_shows_as_written_and_a_link_leads_where_it_says(text):
    for markdown in (markup.markdown_text(text), "\n".join(markup.markdown_table([text], []))):
        shows, links = on_github(markdown)
        assert shows == text.split()
        for target, words in links:
            assert target in [start + unquote(words) for start in ("", "http://", "mailto:")]


@pytest.mark.parametrize(
    "address",
    [
        "https://en.wikipedia.org/wiki/Mail_(armour)",
        "https://example.org/~gm/rules?armor=1&page=2#12",
        "https://example.org/@gm/_notes_/a*b$c[1]",
        "https://example.org/a|b?x&amp;y",
        "www.example.org/Plate_(armour)",
    ],
)
@pytest.mark.parametrize("around", ["{}", "See {}.", "(from {}), page 2", "Look!{} now", "*{}*"])
def test_an_address_leads_to_itself_on_github(address, around):
    text, target = around.format(address), "http://" * address.startswith("www") + address
    page = as_markdown(Section("T", [Paragraph(say("{}: {}", Run(text, "strong"), text))]))
    assert on_github(page) == (f"T {text}: {text}".split(), [(target, address)] * 2)
    assert on_github("\n".join(markup.markdown_table([text], [])))[1] == [(target, address)]


@pytest.mark.parametrize(
    "text", ["Ask @gm", "Rule #12", "#12", "@club/refs", "club/rules#3", "gh-7", "#1@gm"]
)
def test_nobody_is_mentioned_and_no_issue_is_cited_on_github(text):
    assert LIVE.search(text)
    assert on_github(markup.markdown_text(text)) == (text.split(), [])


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
    text = as_csv(Table(["a", "b"], [[Figure(value), Figure(1)]]), False, None)
    assert list(csv.reader(io.StringIO(text))) == [["a", "b"], [cell, "1"]]


def test_nothing_in_a_code_block_ends_it():
    lines = ["```", "````` x", "# not a heading"]
    (block,) = MARKDOWN.parse(markup.markdown_block(lines, "diff"))
    assert (block.info, block.content.splitlines()) == ("diff", lines)


def test_a_command_is_whole_in_every_form():
    command = "rulelang odds 'a <b>.rules' " + "--of taken " * 9 + "x=`y`"
    item = blocks.Item(blocks.say("Try this"), command=command)
    document = blocks.Section("", [blocks.Bullets([item])])
    assert command in as_text(document, 40)
    for page in (as_html(document), MarkdownIt().render(as_markdown(document))):
        assert f"<code>{command}</code>" in unescape(page)
        assert "<b>" not in page
