"""Files and values as editors, word processors and rulebooks have them."""

import json
import re
import unicodedata
from fractions import Fraction

import pytest
from click.testing import CliRunner
from small_rules import load, procedure, refusal, run, value

import rulelang
from rulelang.cli.group import cli

CLEAN = """\
ruleset "Épées"
choice harm: blunt, percé
kind weapon:
  damage: dice
  bonus: whole
weapon:
  | name | damage | bonus |
  | Épée | d4 - 1 | -2    |
table factor:
  | roll | factor |
  | 1-2  | -1     |
  | 3-4  | (2 * 2) |
procedure attack:
  input weapon = épée
  input harm = percé
  output taken = 0
  output note = "touché"
  step strike:
    taken = roll(weapon.damage) * factor(roll(d4))
    if harm != blunt and weapon.bonus <= -2 and (weapon.bonus
        >= -2):
      taken -= weapon.bonus
      taken *= 2
"""
#: 3/2 from the dice, times 3/2 from the table, plus 2, doubled.
MEAN = Fraction(17, 2)
SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "trailing spaces": CLEAN.replace("\n", " \t\n") + "  ",
    "non-breaking spaces": CLEAN.replace(" ", "\u00a0").replace("\n", "\u00a0\n"),
    "tab indents": re.sub("(?m)^ +", lambda found: "\t" * (len(found[0]) // 2), CLEAN),
    "blank lines": "\n \n" + CLEAN.replace("\n", "\n\n       \n"),
    "comment lines": "# a\n" + CLEAN.replace("\n", '\n# (b\n         # "c | d\n'),
    "comments at ends": CLEAN.replace("\n", "  # it's | (e\n"),
    "combining accents": unicodedata.normalize("NFD", CLEAN),
    "both forms of accent": CLEAN.replace("= épée", "= e\u0301pe\u0301e"),
    **{f"minus U+{ord(dash):X}": CLEAN.replace("-", dash) for dash in "−–—‑"},
    "times": CLEAN.replace("*", "×"),
    "comparisons": CLEAN.replace("<=", "≤").replace(">=", "≥").replace("!=", "≠"),
    "curly quotes": re.sub('"(.*?)"', r"“\1”", CLEAN),
    "low quotes": re.sub('"(.*?)"', r"„\1“", CLEAN),
    "no closing pipes": re.sub(r"(?m) *\|$", "", CLEAN),
    "Markdown rules": re.sub(r"(\| (?:name|roll) .*\n)", r"\1  |:---|---:| --- |\n", CLEAN),
    "empty rows": re.sub(r"(\| (?:name|roll) .*\n)", r"\1  |  |  |\n", CLEAN),
    "rows at the margin": re.sub(r"(?m)^ +\|", "|", CLEAN),
    "capitals": CLEAN.upper().replace("TOUCHÉ", "touché").replace("ÉPÉES", "Épées"),
}


def command(*words):
    return CliRunner().invoke(cli, [str(word) for word in words])


@pytest.mark.parametrize("form", SAVED)
def test_a_file_reads_as_the_clean_one(form, tmp_path):
    path = tmp_path / "saved.rules"
    path.write_bytes(SAVED[form].encode())
    for rules in (rulelang.load(path), rulelang.loads(SAVED[form])):
        odds = rules.default.odds()
        assert (rules.title, odds["taken"].mean, *odds["note"]) == ("Épées", MEAN, "touché")


@pytest.mark.parametrize("form", ["byte-order mark", "CRLF", "CR", "non-breaking spaces"])
def test_an_error_is_placed_as_in_the_clean_file(form):
    with pytest.raises(rulelang.RuleError) as caught:
        rulelang.loads(SAVED[form].replace("percé", "perce", 1))
    assert [(found.line, found.column) for found in caught.value.diagnostics] == [(15, 16)]


def in_formula(kind, text, tmp_path):
    return run(procedure(f"input x: {kind} = {text}\noutput y = {READ[kind]}"))["y"]


def in_cell(kind, text, tmp_path):
    table = f"kind item:\n  x: {kind}\n  y = {READ[kind]}\nitem:\n  | name | x |\n  | It | {text} |"
    return value("it.y", table)


def in_api(kind, text, tmp_path):
    return run(procedure(f"input x: {kind}\noutput y = {READ[kind]}"), x=text)["y"]


def on_command_line(kind, text, tmp_path):
    path = tmp_path / "typed.rules"
    path.write_text(procedure(f"input x: {kind}\noutput y = {READ[kind]}"))
    result = command("resolve", path, f"x={text}", "--format", "json")
    if result.exit_code == 1:
        raise rulelang.RuleError(rulelang.Diagnostic("failed", result.stderr))
    found = json.loads(result.stdout)["outputs"]["y"]
    return Fraction(found) if isinstance(found, str) else found


READ = {"whole": "x", "number": "x", "flag": "x", "dice": "average(x)"}
everywhere = pytest.mark.parametrize("typed", [in_formula, in_cell, in_api, on_command_line])


@everywhere
@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        *(("whole", f"{dash}2", -2) for dash in "-−–—"),
        ("whole", "+10", 10),
        ("whole", "007", 7),
        ("whole", "\u00a03\u00a0", 3),
        ("whole", "(2×3)", 6),
        ("number", "−1.5", Fraction(-3, 2)),
        ("number", ".5", Fraction(1, 2)),
        ("number", "50\u00a0%", Fraction(1, 2)),
        ("number", "3÷4", Fraction(3, 4)),
        *(("flag", text, True) for text in ("Yes", "true", "TRUE", "2 ≤ 2", "2 ≥ 2", "1 ≠ 2")),
        *(("flag", text, False) for text in ("No", "false")),
        ("dice", "2D6", 7),
        ("dice", "1d8 + 1", Fraction(11, 2)),
        ("dice", "9+2d6", 16),
        ("dice", "-d4", Fraction(-5, 2)),
        ("dice", "d6-1", Fraction(5, 2)),
        ("dice", "2d6–1", 6),
        ("dice", "2d4×10", 50),
        ("dice", "d00", Fraction(101, 2)),
        ("dice", "D%", Fraction(101, 2)),
        ("dice", "+10", 10),
    ],
)
def test_a_value_reads_as_expected(typed, kind, text, expected, tmp_path):
    assert typed(kind, text, tmp_path) == expected


@everywhere
@pytest.mark.parametrize(
    ("kind", "text", "advice"),
    [
        ("dice", "d66", "10 * d6 + d6"),
        ("dice", "1D66", "10 * d6 + d6"),
        ("dice", "d66-1", "10 * d6 + d6"),
        ("dice", "d666", "100 * d6"),
        ("dice", "2d", "`2d6`"),
        ("dice", "2d-1", "`2d6`"),
        ("dice", "3w6", "`3d6`"),
        ("dice", "W6", "`d6`"),
        ("dice", "6d(2)", "`6d6`"),
        ("number", "1,5", "`1.5`"),
        ("whole", "1,000", "`1000`"),
        ("number", "2½", "`2.5`"),
        ("number", "1 1/2", "`1.5`"),
        ("whole", "2²", "can't read"),
    ],
)
def test_a_value_that_could_be_misread_says_what_to_write(typed, kind, text, advice, tmp_path):
    assert advice in refusal(typed, kind, text, tmp_path)


@pytest.mark.parametrize("typed", [in_cell, in_api, on_command_line])
@pytest.mark.parametrize("kind", ["whole", "dice"])
@pytest.mark.parametrize("text", ["1-6", "2–12"])
def test_a_range_is_never_taken_for_a_subtraction(typed, kind, text, tmp_path):
    assert "is a range" in refusal(typed, kind, text, tmp_path)


def test_curly_quotes_and_accents_in_inputs():
    text = procedure("input x: list of text\ninput harm\noutput y = x\noutput z = harm")
    found = run("choice harm: percé", text, x="“a, b”, c", harm="PERCE\u0301")
    assert found == {"y": ("a, b", "c"), "z": "percé"}


def test_rolled_results_on_the_command_line(tmp_path):
    path = tmp_path / "fate.rules"
    path.write_text(procedure("output x = 0", "x = roll(4dF)"))
    for typed, expected in (("−2", -2), ("+3", 3)):
        result = command("resolve", path, "--rolled", f"x={typed}", "--format", "json")
        assert json.loads(result.stdout)["outputs"] == {"x": expected}


@pytest.mark.parametrize(
    ("key", "low", "high"),
    [
        ("01–02", 1, 2),
        ("96-00", 96, 100),
        ("96 – 00", 96, 100),
        ("00", 100, 100),
        ("08", 8, 8),
        ("0 to 3", 0, 3),
        ("-3--1", -3, -1),
        ("−3–−1", -3, -1),
        ("-3 to +1", -3, 1),
        ("+2", 2, 2),
        ("3 or less", -5, 3),
        ("3 or lower", -5, 3),
        ("99 Or More", 99, 105),
        ("99+", 99, 105),
    ],
)
def test_range_keys(key, low, high):
    table = f"table t:\n  | roll | hit |\n  | {key} | yes |\n  | else | no |"
    assert value("[x for x in -5 to 105 if t(x)]", table) == tuple(range(low, high + 1))


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (CLEAN.replace("!=", "="), "`==`"),
        (CLEAN.replace("strike:", "strike"), "Put a `:` after `strike`"),
        (re.sub(r" *\| *", "\t", CLEAN), "| name | damage | bonus |"),
        (re.sub(r"(?m)^\t|\t$", "", re.sub(r" *\| *", "\t", CLEAN)), "`rulelang import FILE"),
    ],
)
def test_a_file_that_could_be_misread_says_what_to_write(text, advice):
    assert advice in refusal(load, text)


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 2), ("utf-16", 1), ("utf-16-le", 1)])
def test_a_file_that_is_not_utf_8_says_so_and_where(encoding, line, tmp_path):
    path = tmp_path / "saved.rules"
    text = "option a = 1\noption b = 2\n" if encoding == "utf-16-le" else "# Rules\n" + CLEAN
    path.write_bytes(text.encode(encoding))
    result = command("check", path)
    assert result.exit_code == 1
    assert f"saved.rules:{line}:" in result.stderr
    assert "UTF-8" in result.stderr
    assert "UTF-8" in refusal(rulelang.load, path)


@pytest.mark.parametrize(
    ("text", "code", "hint"),
    [
        ("define x = y between 1 and 5", "comparison-in-words", "whether the ends count"),
        ("define x = 2²", "number-notation", "no power sign"),
        ("define x = 2x y", "number-with-unit", "`2 *`"),
        ("define x = 6 divided by 2", "word-for-sign", "`/`"),
        ("define x = d66kh1", "digit-dice", "Say which"),
        ("define x = 1 + \x1b[31m2", "colour-codes", "escape character"),
        ("x += 1", "set-outside-step", "inside a `step`"),
        ('procedure p:\n  step s:\n    require yes "No"', "require-without-message", "`else`"),
        ("procedure p:\n  step s:\n    repeat:\n      x = 1", "missing-times", "repeat 3 times"),
        ("choice size: small | large", "borrowed-sign", "commas between"),
    ],
)
def test_rarer_mistakes_are_told_apart(text, code, hint):
    with pytest.raises(rulelang.RuleError) as raised:
        rulelang.loads(text)
    first = raised.value.diagnostics[0]
    assert first.code == code
    assert hint in first.hint


def test_a_colour_code_in_a_comment_or_in_quotes_is_no_mistake():
    assert not rulelang.loads('# \x1b[31m\nabout "\x1b[0m"').warnings
