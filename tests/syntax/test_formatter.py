import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulelang import LimitError, Limits, RuleError, loads
from rulelang.diagnostics import Source
from rulelang.syntax.parsing.parser import parse
from rulelang.syntax.style.formatter import format_source
from rulelang.syntax.style.spacing import Spacing

ROOT = Path(__file__).parents[2]
FOLDERS = ("rulesets", "docs/cookbook", "tests/published", "tests/examples")
SHIPPED = [file for folder in FOLDERS for file in sorted((ROOT / folder).rglob("*.rules"))]


def formatted(text, limits=None):
    return format_source(Source("test.rules", text), limits)


@pytest.mark.parametrize("file", SHIPPED, ids=lambda file: file.name)
def test_shipped_files_are_formatted(file):
    text = file.read_bytes().decode()
    assert formatted(text) == text


@pytest.mark.parametrize("name", ["dented-armor", "splintered-shields"])
def test_a_mangled_file_comes_back(name):
    text = (ROOT / f"tests/examples/{name}.rules").read_text("utf-8")
    mangled = re.sub(r" *\| *(?=.*\|)", "|", text.replace("  |", "\t|")).replace("\n|", "\n\t|")
    mangled = mangled.replace("  ", "\t").replace(" = ", "=").replace("(", " ( ")
    assert formatted(mangled.replace("\n\n", " \n\n\n")) == text


@pytest.mark.parametrize(
    ("typed", "tidy"),
    [
        ("a+b*- c", "a + b * -c"),
        ("f (a , - 1)- [ 1,2 ] [ 1 ]", "f(a, -1) - [1, 2][1]"),
        ("not(a)and b in[1]", "not (a) and b in [1]"),
        ("a . b . c", "a.b.c"),
        ("1 / 6*5 / 6", "1/6 * 5/6"),
        ("a/2/3", "a / 2 / 3"),
        ("a/-2/3", "a / -2 / 3"),
        ("step-1+from [1]", "step - 1 + from[1]"),
        ("IF Yes THEN 2D6×3 ELSE − 50 %", "IF Yes THEN 2D6 × 3 ELSE −50 %"),
        ("d6!==d6 and d6!=3", "d6! == d6 and d6 != 3"),
        ('"a  ,b"# c  ', '"a  ,b"  # c'),
    ],
)
def test_spacing(typed, tidy):
    assert formatted(f"define x={typed}") == f"define x = {tidy}\n"


LAYOUTS = {
    "nothing": ("\n \n", ""),
    "bounds": ("option x :whole from-1 to+2=0", "option x: whole from -1 to +2 = 0\n"),
    "blank lines": (
        "\n\noption a=1\n\n\n\noption b=1\n# On k\nkind k:\n\n    x=1\noption c=1\n\n",
        "option a = 1\n\noption b = 1\n\n# On k\nkind k:\n  x = 1\n\noption c = 1\n",
    ),
    "steps": (
        "procedure p:\n step a:\n  x=1\n # On b\n step b:\n  x=2\n step c:x=3\n",
        "procedure p:\n  step a:\n    x = 1\n\n  # On b\n  step b:\n    x = 2\n  step c: x = 3\n",
    ),
    "comments keep their block": (
        "kind k:\n# first\n    x=1\n    # last\n# after\n      # more\n",
        "kind k:\n  # first\n  x = 1\n  # last\n\n# after\n# more\n",
    ),
    "continuation": (
        "define x = max( # why\n1,\n\n      min(2,\n# note\n3\n ),\n     )",
        "define x = max(  # why\n  1,\n  min(2,\n    # note\n    3\n  ),\n)\n",
    ),
    "table": (
        'k:|name|v\n|:-|-:|\n# note\n    |Long  Sword|d6+1 #c\n|a|"|#"|\n',
        "k:\n  | name        | v    |\n  |:------------|-----:|\n  # note\n"
        '  | Long  Sword | d6+1 |  #c\n  | a           | "|#" |\n',
    ),
    "wide and combining letters": (
        "k:\n |name|v|\n |鎖帷子|1|\n |e\u0301pe\u0301e|2|\n",
        "k:\n  | name   | v |\n  | 鎖帷子 | 1 |\n  | e\u0301pe\u0301e   | 2 |\n",
    ),
    "a short row stays legal": (
        "k:\n |name|v\n |a|\n |b|10\n",
        "k:\n  | name | v\n  | a    |\n  | b    | 10\n",
    ),
    "a short row stays a mistake": ("k:\n |name|v|\n |a|\n", "k:\n  | name | v |\n  | a    |\n"),
    "Windows": ("\ufeffkind k:\r\n\tx=1\n\ty=2", "\ufeffkind k:\r\n  x = 1\r\n  y = 2\r\n"),
    "old Mac": ("kind k:\r\tx=1", "kind k:\r  x = 1\r"),
}


@pytest.mark.parametrize(("typed", "tidy"), LAYOUTS.values(), ids=LAYOUTS)
def test_layout(typed, tidy):
    assert formatted(typed) == tidy
    assert formatted(tidy) == tidy


def test_one_long_cell_does_not_widen_its_column():
    assert formatted(f"k:\n |name|v|\n |{'x' * 101}|1|").splitlines()[1] == "  | name | v |"


def test_indents_stop_growing():
    lines = formatted("define x = " + "(\n" * 500 + "1" + ")" * 500).splitlines()
    assert len(lines[400]) == len(lines[200]) > len(lines[50])


def test_an_ending_with_no_label_keeps_its_name():
    text = 'procedure p:\n track hp=1\n until hp<=0\n until hp>9 "up"\n step s:hp-=1\n'
    assert '  until hp<=0\n  until hp > 9 "up"\n' in formatted(text)
    assert loads(formatted(text))["p"].fight({}).endings["hp<=0"] == 1


def test_a_syntax_error_is_raised_with_its_place():
    with pytest.raises(RuleError) as caught:
        formatted("option a=1\noption b=(\n")
    assert caught.value.diagnostics[0].line == 2


def test_limits_hold():
    with pytest.raises(LimitError):
        formatted("option a=1", Limits(tokens=2))


@pytest.mark.parametrize("typed", ["remove k a  b", "option a=1 #c"])
def test_a_layout_that_changed_the_content_would_be_refused(typed, monkeypatch):
    def careless(self, left, right):
        return "" if right.word == "b" else " #" if right.type == "COMMENT" else " "

    monkeypatch.setattr(Spacing, "between", careless)
    with pytest.raises(RuleError, match="would change what it says"):
        formatted(typed)


# In these templates, `~` is room for spaces and `^` is room for a line break inside brackets.
NAMES = st.sampled_from(["x", "Hp", "step", "from", "a", "times", "épée", "鎖"])
FORMULAS = st.recursive(
    NAMES | st.sampled_from(["1", "20", ".5", "50 %", "d6", "2D6!", "d%", "yes", '"a  b"']),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [f"{{}}~{sign}~{{}}" for sign in ("+", "-", "−", "*", "/", " and ", " or ")]
            + [" -~{}", "(^{}~<=~{}^)", "(^not {})", "f~(^{}~,^{}^)", "[^{},^]", "x~[{}]~.~y"]
            + ["(if {} then^ {} else 1)", "[{}^ for x in ({})]", "({} in~[{} to 2])"]
        ),
        inner,
        inner,
    ),
    max_leaves=5,
)
STATEMENTS = ["x~=~@", "x~[1]~-=~@ when @", "x~:~whole from -1~=~@", "stop", "if @:~stop"]
PARTS = ["input x~=~@", "until (@)", 'until (@) "end"', "modifier m~:~x~+=~@", "remove step s"]
ROWS = ["|~Chain  Mail~|~@~|", "|a|", "|---|:-:|", '|~|"a|b"', "|~-~|~1,2~|~|", '| 6" |', "|"]


def blocks(heading, lines):
    return st.tuples(st.just(heading), st.lists(lines, min_size=1, max_size=3))


BODIES = st.recursive(
    st.sampled_from(STATEMENTS),
    lambda inner: blocks("if @~:", inner) | blocks("for each x in @:", inner),
    max_leaves=3,
)
DECLARATIONS = st.one_of(
    st.sampled_from(['about~"#"', "option x~=~@", 'define f~(x~,~y)~=~@~"d"', "choice c~:~x~,~y"]),
    blocks("change procedure p~:", st.sampled_from(PARTS) | blocks('step s~"d"~:', BODIES)),
    blocks("armor~:", st.sampled_from(ROWS)),
    blocks("armor ring  of fire like x:", st.just("x~=~@")),
    blocks('example "e" of p:', st.sampled_from(["given x~=~@~,~y=1", "expect (@)"])),
)


@st.composite
def untidy_files(draw):
    """A file's text, and its comments in order."""

    def pick(*choices):
        return draw(st.sampled_from(choices))

    def lines(nodes, indent):
        for node in nodes:
            text, block = (node, ()) if isinstance(node, str) else node
            text = re.sub("@", lambda _: draw(FORMULAS), text)
            breaks = ("",) if text[0] == "|" else ("", "", "\n", " §\n\t", "\n\n§\n")
            text = re.sub(r"\^", lambda _, breaks=breaks: pick(*breaks), text)
            text = re.sub("~", lambda _: pick("", " ", " \t"), text)
            yield indent + text + pick("", "", " ", "§")
            yield from pick((), (), ("",), ("§",), (indent + "§", ""), ("\t\t §",))
            yield from lines(block, indent + pick(" ", "    ", "\t"))

    text = "\n".join(lines(draw(st.lists(DECLARATIONS, min_size=1, max_size=3)), ""))
    first, *rest = text.split("§")
    comments = [f"#{number}: ( |  é" for number in range(len(rest))]
    text = first + "".join(comment + part for comment, part in zip(comments, rest, strict=True))
    return pick("", "\ufeff") + text.replace("\n", pick("\n", "\r\n")), comments


@settings(max_examples=150)
@given(untidy_files())
def test_the_laws(file):
    text, comments = file
    before = parse(Source("", text))
    assert not before.problems
    tidy = formatted(text)
    assert parse(Source("", tidy)) == before
    assert re.findall(r"#\d[^\r\n]*", tidy) == comments
    assert formatted(tidy) == tidy
    assert re.sub(r"[\s|:-]", "", tidy) == re.sub(r"[\s|:-]", "", text)
