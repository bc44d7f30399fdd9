"""The forms for battles and decisions: what they parse to, and the slips that people make."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rulelang
from rulelang.diagnostics import Source, edited
from rulelang.limits import Limits
from rulelang.syntax import tree
from rulelang.syntax.parsing.cells import split_at_then
from rulelang.syntax.parsing.parser import parse
from rulelang.syntax.style.formatter import format_source
from rulelang.syntax.style.highlight import highlight

EVERY_FORM = """\
extends "a"
extends "b"

procedure attack:
  attacker input weapon = `Sword +1`
  change defender track hp = [head = 4, else = 1]

  step defend:
    defender chooses blocks usually damage >= hp when hit "Give up the shield?"  # why
    attacker chooses swing from [quick, heavy] usually [quick, heavy][1]
    stop chooses spent from -1 to 3 usually -1

kind fighter for attack

kind monster for attack "Wild":
  cost = 3

battle ambush "Two heroes meet raiders":
  side heroes: aldric, Brenna the Bold
  side raiders targets lowest hp: troll, 2 goblin  # more
  order random
  given dark = yes, aldric.hp[head] = 3

change battle raid: order together

example "Best" of ambush as a fight:
  every chain_mail.ac in 1 to 3
  rolled aldric.hp[head] = 3
  chosen blocks = yes then no
  playing for most ending = heroes as heroes against blow.defender
  expect mean(rounds) > 1
"""
PLACES = {
    "file": "{}\n",
    "battle": "battle b:\n  side a: x\n  {}\n",
    "procedure": "procedure p:\n  {}\n",
    "step": "procedure p:\n  step s:\n    {}\n",
    "example": 'example "e":\n  {}\n',
}


def nodes(text, sort):
    document = parse(Source("", text))
    assert not document.problems
    return [node for node in tree.walk(document) if isinstance(node, sort)]


def test_a_battle_has_its_sides_order_and_settings():
    heroes, raiders, order, dark, hp = nodes(EVERY_FORM, tree.Battle)[0].lines
    assert [(each.count, each.name.key) for each in heroes.combatants + raiders.combatants] == [
        (1, "aldric"), (1, "brenna_the_bold"), (1, "troll"), (2, "goblin"),
    ]  # fmt: skip
    assert (heroes.targeting, raiders.targeting.how, raiders.targeting.by.key) == (
        None,
        "lowest",
        "hp",
    )
    assert (order.how, dark.name.key, hp.name.key) == ("random", "dark", "aldric.hp[head]")


def test_a_decision_is_an_assignment():
    assert [
        (line.value.chooser.key, line.target.key, line.value.usually.span.text, line.description)
        for line in nodes(EVERY_FORM, tree.Assignment)
    ] == [
        ("defender", "blocks", "damage >= hp", "Give up the shield?"),
        ("attacker", "swing", "[quick, heavy][1]", ""),
        ("stop", "spent", "-1", ""),
    ]


@pytest.mark.parametrize(
    "word",
    [
        "battle",
        "side",
        "order",
        "targets",
        "attacker",
        "defender",
        "chooses",
        "usually",
        "chosen",
        "playing",
        "against",
    ],
)
def test_no_new_word_is_reserved(word):
    rules = rulelang.loads(
        f"kind {word}:\n  {word} = 1\n{word} one:\n  {word} = 2\n{word} two: {word} = 3\n"
        f"{word}:\n  | name | {word} |\n  | three | 4 |\n"
        f"procedure p:\n  input {word} = yes\n  output x = 0\n  step {word}:\n"
        f'    require {word} else "no"\n    x = one.{word} + two.{word} + three.{word}\n'
        f"procedure q:\n  input {word} = 2\n  output x = 0\n  step s:\n"
        f"    repeat {word} times: x += {word}\n"
        f'example "e" of q:\n  given {word} = 3\n  expect x == {word} * 3\n'
    )
    assert (rules["p"].resolve()["x"], rules["q"].resolve()["x"]) == (9, 4)


@pytest.mark.parametrize(
    ("cell", "turns"),
    [
        ("claw then Long Sword THEN Mail, Elven", ["claw", "Long Sword", "Mail, Elven"]),
        ("if big then 2 else 1 then 3", ["if big then 2 else 1", "3"]),
        ('[a, b] then "now then"', ["[a, b]", '"now then"']),
        ("then again", ["then again"]),
        ("Athena", ["Athena"]),
    ],
)
def test_a_cell_splits_into_turns(cell, turns):
    found = nodes(f"k:\n  | {cell} |\n", tree.Cell)[0]
    assert [turn.span.text for turn in split_at_then(found, Limits())] == turns


@pytest.mark.parametrize("gap", ["", "   "])
def test_the_formatter_restores_every_form(gap):
    untidy = EVERY_FORM.replace("\n\n", "\n").replace("from [", f"from{gap}[")
    for spaced in (" = ", ", ", ": "):
        untidy = untidy.replace(spaced, f"{gap}{spaced.strip()}{gap}")
    untidy = untidy.replace("usually [", f"usually{gap}[").replace("usually -", f"usually{gap}-")
    assert format_source(Source("", untidy)) == EVERY_FORM == format_source(Source("", EVERY_FORM))


@pytest.mark.parametrize(
    ("place", "line", "keywords"),
    [
        ("battle", "side order targets lowest first: side", "side targets lowest"),
        ("battle", "order together", "order together"),
        ("procedure", "attacker input attacker = [else = defender]", "attacker input else"),
        ("step", "defender chooses order from usually usually side", "chooses from usually"),
        ("step", "defender chooses", "chooses"),
        ("example", "playing for least most as a against b", "playing for least as against"),
    ],
)
def test_only_keywords_are_painted_as_keywords(place, line, keywords):
    text = PLACES[place].format(line)
    found = (h for h in highlight(text) if h.category == "keyword" and h.start >= text.index(line))
    assert " ".join(text[start:end] for start, end, _ in found) == keywords


def test_an_entrys_name_is_painted_whole():
    text = "armor:\n  | name |\n  | Plate (Full) +1 |\n"
    assert [text[a:b] for a, b, sort in highlight(text) if sort == "cell"] == ["Plate (Full) +1"]


#: By place: what was typed, and what the first fix makes of it. None is no fix.
SLIPS = {
    "battle": {
        "side b aldric, brenna": "side b: aldric, brenna",
        "side b targets lowest hp aldric": "side b targets lowest hp: aldric",
        "side b = aldric": "side b: aldric",
        "b: aldric": "side b: aldric",
        "team b: aldric": "side b: aldric",
        **dict.fromkeys(
            [
                f"side b: {each}"
                for each in ("2x orc", "2 x orc", "2×orc", "2orc", "orc x2", "orc (2)", "orc 2")
            ],
            "side b: 2 orc",
        ),
        **dict.fromkeys(
            [f"side b: elf{sign}2 orc" for sign in (" and ", ", and ", " & ", " + ", "; ", " ")],
            "side b: elf, 2 orc",
        ),
        "side b: [elf, orc]": "side b: elf, orc",
        'side b: "elf"': "side b: elf",
        "side b: elf vs orc": "side b: elf\n  side foes: orc",
        "elf, ent vs. 2 orc": "side heroes: elf, ent\n  side foes: 2 orc",
        "side b: 2 orc targets lowest hp": "side b targets lowest hp: 2 orc",
        "side b target random: orc": "side b targets random: orc",
        "side b targets weakest: orc": "side b targets lowest hp: orc",
        "side b targets randomly: orc": "side b targets random: orc",
        "side b targets random hp: orc": "side b targets random: orc",
        "order: random": "order random",
        "order simultaneous": "order together",
        "dark = yes": "given dark = yes",
        **dict.fromkeys(
            ["side: orc", "side b:", "side b: d4 orc", "side b: 0 orc", "order a first"]
        ),
    },
    "file": {
        "fight b:\n  side a: x": "battle b:\n  side a: x",
        "kind k of attack": "kind k for attack",
        "kind k for attack:": "kind k for attack",
        "kind k for attack\n  cost = 1": "kind k for attack:\n  cost = 1",
        'extends "a", "b"': 'extends "a"\nextends "b"',
        "choice c: Plate (Full), Very Small, tiny": "choice c: `Plate (Full)`, `Very Small`, tiny",
        "armor Mail, Elven like Chain +1": "armor `Mail, Elven` like `Chain +1`",
        "change kind fighter for attack:": "change kind fighter for attack",
        "define x = [head = 2, else: 1]": "define x = [head = 2, else = 1]",
        **dict.fromkeys(
            ["battle:\n  side a: x", "battle b like c:\n  order random", "option `a b` = 1"]
        ),
    },
    "procedure": {
        **dict.fromkeys(
            [
                "input defender x = 1",
                "defender x = 1",
                "defender's input x = 1",
                "defendor input x = 1",
                "input x = 1 for defender",
            ],
            "defender input x = 1",
        ),
        "attacker change track x = 1": "change attacker track x = 1",
        "attacker output x = 1": "output x = 1",
        "defender chooses x usually no": None,
    },
    "step": {
        'a chooses x "usually?"': 'a chooses x usually no "usually?"',
        "a chooses x from [p, q] when hit": "a chooses x from [p, q] usually p when hit",
        "a chooses x from 0 to n - 1": "a chooses x from 0 to n - 1 usually 0",
        **dict.fromkeys(
            [f"a chooses x {each} usually p" for each in ("from p, q", "in [p, q]", "[p, q]")],
            "a chooses x from [p, q] usually p",
        ),
        "a chooses x[p, q] usually p": "a chooses x from [p, q] usually p",
        "a chooses x: flag usually no": "a chooses x usually no",
        "x = 1 unless a or b for the record": "x = 1 when not (a or b) for the record",
        "a chooses x usually p from [p, q]": "a chooses x from [p, q] usually p",
        "a chooses x between 0 and 3 usually 0": "a chooses x from 0 to 3 usually 0",
        **dict.fromkeys(
            [
                f"{each} x usually no"
                for each in ("a choose", "a picks", "the a chooses", "a chooses to")
            ]
            + [
                f"a chooses x{each}"
                for each in (
                    ", usually no",
                    " (usually no)",
                    " = no",
                    " default no",
                    " usually: no",
                )
            ],
            "a chooses x usually no",
        ),
        "a chooses x usually when hit": "a chooses x usually hit",
        "a chooses x when hit usually no": "a chooses x usually no when hit",
        'a chooses x "Well?" usually no': 'a chooses x usually no "Well?"',
        **dict.fromkeys(
            ["chooses x usually no", "a chooses from [p] usually p", "a chooses x from xs"]
        ),
    },
    "example": {
        **dict.fromkeys(
            [
                "playing most hp",
                "playing for hp",
                "playing for max hp",
                "most hp",
                "playing for most mean(hp)",
            ],
            "playing for most hp",
        ),
        'playing for most ending is "down"': 'playing for most ending = "down"',
        "playing for most hp as a vs b": "playing for most hp as a against b",
        "playing for most hp against b as a": "playing for most hp as a against b",
        "playing for most hp for a": "playing for most hp as a",
        "a chooses x = yes": "chosen x = yes",
        "chosen x = 1 and y = 2": "chosen x = 1, y = 2",
        "playing for most hp > 3": None,
    },
}


@pytest.mark.parametrize(
    ("place", "typed"), [(place, typed) for place in SLIPS for typed in SLIPS[place]]
)
def test_a_slip_is_recognised_and_mended(place, typed):
    source, meant = Source("", PLACES[place].format(typed)), SLIPS[place][typed]
    (found,) = parse(source).problems
    assert found.hint and found.code not in ("unexpected-word", "unexpected-end", "prose")
    mended = [edited(source, fix.edits) for fix in found.fixes]
    assert [each.text for each in mended[:1]] == ([PLACES[place].format(meant)] if meant else [])
    assert not any(parse(each).problems for each in mended)


@pytest.mark.parametrize(
    ("place", "typed", "code"),
    [
        ("battle", "side b: y vs side c: z", "sides-on-one-line"),
        ("battle", "side b targets: y", "missing-target"),
        ("battle", "targets random", "misplaced-targets"),
        ("file", "battle b for attack:\n  side a: x", "battle-with-procedure"),
        ("file", "battle heroes vs. goblins:\n  side a: x", "sides-on-one-line"),
        ("file", "kind fighter for attack, parry", "kind-without-procedure"),
        ("procedure", "attacker:\n    input a = 1", "misplaced-role"),
        ("step", "x = a chooses y usually no", "decision-opening"),
        ("step", "a chooses y usually", "misspelt-usually"),
    ],
)
def test_a_slip_with_no_one_mending_is_named(place, typed, code):
    (found,) = parse(Source("", PLACES[place].format(typed))).problems
    assert (found.code, found.fixes) == (code, ())


@pytest.mark.parametrize("title", ["", "weapon:\n", "Simple Weapons\n\n"])
@pytest.mark.parametrize("separator", ["\t", ",", ";", " | "])
def test_a_pasted_table_gets_one_message_which_names_import(title, separator):
    rows = [("Name", "Cost"), ("Club (old", "1 sp"), ("Table leg", "2 gp"), ("Axe", "d6: big")]
    text = title + "".join(f"{separator.join(row)}\n" for row in rows) + "option x =\n"
    pasted, later = parse(Source("", text)).problems
    assert "`rulelang import " in pasted.hint
    assert later.line == text.count("\n")


def test_sentences_with_commas_are_no_pasted_table():
    (found,) = parse(Source("", "These are my rules, mostly\nchoice size: small, large\n")).problems
    assert found.code == "prose"


SCRAPS = 'side battle chooses usually from vs x 2 ` : , = . [ ] ( " targets attacker for else \n \t'


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.integers(0, len(EVERY_FORM)),
    st.integers(0, 9),
    st.lists(st.sampled_from(SCRAPS.split(" ")), max_size=3),
)
def test_any_edit_is_formatted_or_explained(start, length, scraps):
    text = EVERY_FORM[:start] + " ".join(scraps) + EVERY_FORM[start + length :]
    document = parse(Source("", text))
    for found in document.problems:
        assert found.hint
        for fix in found.fixes:
            assert edited(found.span.source, fix.edits).text != text
    if not document.problems:
        tidy = format_source(Source("", text))
        assert parse(Source("", tidy)) == document
        assert (format_source(Source("", tidy)), tidy.count("#")) == (tidy, text.count("#"))
