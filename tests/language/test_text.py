"""Comments, indentation, names and descriptions."""

import pytest
from small_rules import failures, load, procedure, refusal, run, value

RESERVED = "and or not if then else for in is to when yes no true false".split()  # noqa: SIM905
#: Words that are keywords, types or functions somewhere, and names everywhere else.
FREE = [
    *("armor", "type", "damage", "source", "table", "roll", "size", "save", "step", "a", "each"),
    *("times", "about", "ruleset", "extends", "input", "track", "output", "until", "modifier"),
    *("stop", "require", "repeat", "given", "rolled", "every", "expect", "of", "from", "per"),
    *("like", "as", "before", "after", "fight", "change", "remove", "choice", "option", "kind"),
    *("define", "procedure", "example", "name", "description", "length", "count", "rank", "mean"),
    *("odds", "rounds", "ending", "refused", "dice", "list", "text", "number", "d", "d6_bonus"),
    *("rüstung", "броня", "防具", "कवच", "درع"),
]
DECLARING = {"change", "remove", "choice", "option", "kind", "define", "procedure", "example"}
TYPES = {"dice", "list", "text", "number"}
#: Each file puts NAME in one position, and gives 7.
POSITIONS = {
    "kind": """
        kind NAME:
          soak: whole
        NAME:
          | name | soak |
          | Oak  | 2    |
        NAME elm:
          soak = 4
        NAME ash like oak: soak = 1
        procedure p:
          input held: NAME = oak
          output result = held.soak + sum([it.soak for it in NAME]) - 2
    """,
    "choice": """
        choice NAME: low, high
        procedure p:
          input NAME: NAME = high
          track hp: whole per NAME = [low = 1, high = 5]
          output result = hp[NAME] + rank(NAME)
    """,
    "member": """
        choice wide: NAME, other
        choice tall:
          NAME
          another
        table worth:
          | wide  | worth |
          | NAME  | 5     |
          | other | 0     |
        procedure p:
          input x: wide = NAME
          input y: list of tall = [NAME, another]
          output result = worth(x) + (if x is NAME and NAME in y then 2 else 0)
    """,
    "entry": """
        kind item:
          soak: whole
        item NAME:
          soak = 3
        item copy like NAME
        procedure p:
          input held = NAME
          output result = held.soak + copy.soak + NAME.soak - 2
    """,
    "field": """
        kind item:
          NAME: whole
          more = NAME + 1
          most = 0
        item:
          | item | NAME | most     |
          | Oak  | 1    | NAME + 1 |
        item elm:
          NAME = 2
        procedure p:
          output result = oak.NAME + oak.more + oak.most + elm.NAME
    """,
    "input": """
        procedure p:
          input NAME: whole from 0 = 3
          output result = 0
          until NAME > 5
          modifier bonus: NAME += 1
          step s:
            repeat NAME times: result += 1
            result += NAME - 1 when NAME > 0
        example "It can be given" of p:
          given NAME = 1
          expect result == 3 and NAME == 2
        example "It can be varied":
          every NAME in 0 to 1
          expect NAME > 0
    """,
    "value": """
        procedure p:
          output result = 0
          step s:
            NAME = roll(d1)
            NAME += 2
            if NAME > 0: NAME *= 2
            result = NAME + 1
        example "It can be fixed":
          rolled NAME = 1
          expect NAME == 6
    """,
    "list": """
        procedure p:
          output result = 0
          step s:
            NAME: list of whole = [1, 2]
            NAME[1] = 5
            for each it in NAME: result += it
    """,
    "loop": """
        procedure p:
          output result = sum([NAME for NAME in 1 to 2]) + sum([NAME for each NAME in [1]])
          step s:
            for each NAME in [1]: result += NAME
            for NAME in [2]:
              result += NAME
    """,
    "table": """
        table NAME:
          | key | NAME |
          | 1-6 | 7    |
        procedure p:
          output result = 0
          step s: result = NAME(roll(d6))
    """,
    "formula": """
        define NAME(NAME) = NAME + 6
        procedure p:
          output result = 0
          step s: result = NAME(roll(d1))
    """,
    "define": "define NAME = 7\nprocedure p:\n  output result = NAME",
    "option": "option NAME = 7\nprocedure p:\n  output result = NAME",
    "parts": """
        procedure p:
          output result = 0
          step s: result = NAME(x = 3).y
        procedure NAME:
          input x = 0
          output y = 0
          modifier NAME as NAME after NAME: y += 4
          step NAME: y = x
        example "It can be tested" of NAME:
          expect y == 4
    """,
}


@pytest.mark.parametrize("position", POSITIONS)
def test_a_free_word_can_name_anything(position):
    taken = {"kind": DECLARING | TYPES, "choice": TYPES}.get(position, set())
    for word in (word for word in FREE if word not in taken):
        text = POSITIONS[position].replace("NAME", word)
        assert run(text)["result"] == 7, word
        assert "example" not in POSITIONS[position] or not failures(text), word


@pytest.mark.parametrize("word", RESERVED)
@pytest.mark.parametrize(
    "text",
    [
        "option NAME = 1",
        "define NAME(x) = x",
        "choice size: small, NAME",
        "kind armor:\n  NAME: whole",
        "procedure p:\n  input NAME = 1",
        "procedure p:\n  step s:\n    NAME = 1",
    ],
)
def test_a_reserved_word_says_that_it_is_one(text, word):
    assert f"`{word}` is a reserved word" in refusal(load, text.replace("NAME", word))


def test_a_hash_starts_a_comment_except_in_text():
    assert value('"No. #1" # the best') == "No. #1"


@pytest.mark.parametrize("unit", [" ", "    ", "\t"])
def test_blocks_are_indented_by_spaces_or_tabs(unit):
    text = "procedure p:\n>output x = 0\n>step s:\n>>if no:\n>>>x = 1\n>>x += 2"
    assert run(text.replace(">", unit)) == {"x": 2}


def test_a_line_goes_on_while_a_bracket_is_open():
    assert value("sum([1,  # one\n2,\n\n      3,\n]) * (1\n+ 1)") == 12


def test_a_block_of_one_line_may_follow_its_colon():
    lines = "if no: x = 1\nelse if no: x = 2\nelse: x = 3\nrepeat 2 times: x *= 2"
    assert run(procedure("output x = 0", lines)) == {"x": 12}


def test_names_and_keywords_ignore_case():
    text = "PROCEDURE P:\n  Input Bonus: WHOLE = 2\n  OUTPUT X = 0\n  Step S:\n"
    assert run(text + "    x = Round_Down(BONUS / 2) + ROLL(D1) WHEN NOT No", bOnUs=4) == {"x": 3}


@pytest.mark.parametrize(
    ("declared", "used"),
    [("Броня", "БРОНЯ"), ("οδος", "ΟΔΟΣ"), ("İsabet", "isabet"), ("Épée", "e\u0301pe\u0301e")],
)
def test_case_is_ignored_in_any_script(declared, used):
    assert value(used, f"define {declared} = 3") == 3


ARMOR = """
    kind armor:
      soak: whole
    armor:
      | name           | soak |
      | Chain Mail     | 4    |
      | Knight's Plate | 6    |
    table price:
      | armor         | price |
      | chain-mail    | 75    |
      | knights_plate | 1500  |
    procedure p:
      input armor = chain_mail
      output worn = armor
      output cost = price(armor)
"""


@pytest.mark.parametrize("spelling", ["Chain Mail", "chain-mail", "chain_mail", " CHAIN  MAIL "])
def test_spaces_hyphens_and_underscores_spell_one_name(spelling):
    assert run(ARMOR, armor=spelling) == {"worn": "chain_mail", "cost": 75}


@pytest.mark.parametrize("spelling", ["Knight's Plate", "knight’s plate", "knights_plate"])
def test_an_apostrophe_is_dropped(spelling):
    assert run(ARMOR, armor=spelling) == {"worn": "knights_plate", "cost": 1500}


def test_displays_use_the_authors_spelling():
    rules = load(ARMOR + "      step s: worn = knights_plate")
    assert "Knight's Plate" in str(rules.default.explain().trace)


def test_descriptions_go_at_the_end_of_a_line_or_before_its_colon():
    rules = load("""
        choice size "How big": small, large
        option least = 0 "The floor"
        kind armor "What is worn":
          soak = 1 "What it stops"
        armor leather "Boiled": soak = 2
        table bonus: "By size"
          | size | bonus |
          | else | 1     |
        define twice(x) = 2 * x "Doubles"
        procedure p "One blow":
          input size = small "The target's size"
          track hp = 5 "Health"
          output taken = 0 "Harm done"
          until hp <= 0 "down"
          modifier rage "Anger helps": taken += twice(bonus(size))
          modifier hide: taken -= leather.soak + least "Hide helps"
          step s "The blow lands":
            taken = 5
            hp -= taken
    """)
    told = " ".join(str(rules.default.explain().trace).split())
    assert all(text in told for text in ("The blow lands", "Anger helps", "Hide helps"))
    assert rules.default.schema()["properties"]["size"]["description"] == "The target's size"
    assert rules.default.fight().endings == {"down": 1}
