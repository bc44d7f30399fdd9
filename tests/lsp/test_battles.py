"""Editing battles, roles and decisions. `‸` marks the cursor."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulelang import Limits
from rulelang.analysis.editing.analysis import Analysis
from rulelang.diagnostics import Source
from rulelang.loader import beside
from rulelang.lsp.buffers import Positions
from rulelang.lsp.completion import completions
from rulelang.lsp.lookup import meaning_at

PARTY = Path(__file__).with_name("party.rules").read_text("utf-8")
BATTLE = "battle raid:\n  side guards: aldric\n  "
PART = "procedure p:\n  "
STEP = PART + "input n = 1\n  step s:\n    "
FIGHT = 'example "e" of ambush as a fight:\n  expect mean(rounds) > 1\n  '
BLOW = 'example "e" of attack:\n  expect taken >= 0\n  '
ROUND = 'example "e" of ambush:\n  '
FIGHTERS = "aldric goblin goblin_boss"
COMBATANTS = "aldric goblin goblin_1 goblin_2"
FIELDS = "weapon soak hp cost"


def analysed(marked):
    text = PARTY + marked
    source = Source(str(Path(__file__).with_name("open.rules")), text.replace("‸", ""))
    return Analysis(source, beside(Limits()), Limits()), text.index("‸")


def offered(analysis, offset):
    return [item.label for item in completions(analysis, offset, Positions(analysis.source, len))]


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("kind monster ‸", "for"),
        ("kind monster for ‸", "attack"),
        ("fighter:\n  | name | ‸", f"{FIELDS} description"),
        (
            "fighter:\n  | name | weapon |\n  | Orc | claw then ‸ |",
            "sword_plus_1 claw 10_foot_pole",
        ),
        (PART + "attacker ‸", "input track"),
        (PART + "attacker input x = 1 at ‸", "start"),
        ("battle raid:\n  ‸", "side order given"),
        ("battle raid:\n  side a: ‸", FIGHTERS),
        (BATTLE + "side b targets random: goblin, 2 ‸", FIGHTERS),
        (BATTLE + "side b ‸", "targets"),
        (BATTLE + "side b targets ‸", "first random chosen lowest highest"),
        (BATTLE + "side b targets lowest ‸", FIELDS),
        (BATTLE + "order ‸", "written random together"),
        (BATTLE + "given ‸", "dark aldric"),
        (BATTLE + "given dark = yes, aldric.‸", FIELDS),
        (BATTLE + "given guards.‸", FIELDS),
        (STEP + "defender ‸", "chooses"),
        (STEP + "defender chooses ‸", ""),
        (STEP + "defender chooses x ‸", "from usually"),
        (STEP + "defender chooses x from [1, 2] ‸", "usually to"),
        ('example "e" of ‸', "attack ambush"),
        (FIGHT + "given ‸", f"dark {COMBATANTS}"),
        (FIGHT + "every goblin_2.‸", FIELDS),
        (FIGHT + "given claw.‸", "damage"),
        (FIGHT + "given weapon.‸", "sword_plus_1 claw `10_foot_pole`"),
        (FIGHT + "given weapon.claw.‸", "damage"),
        (FIGHT + "given aldric.soak[‸", "head body"),
        (FIGHT + "chosen ‸", f"blocks {COMBATANTS}"),
        (FIGHT + "chosen aldric.‸", "blocks"),
        (FIGHT + "playing for ‸", "most least"),
        (FIGHT + "playing for most ‸", f"heroes raiders {COMBATANTS} rounds ending"),
        (FIGHT + "playing for most heroes.‸", "standing"),
        (FIGHT + "playing for most ending = ‸", "heroes raiders"),
        (FIGHT + "playing for most aldric.hp as heroes ‸", "against"),
        (FIGHT + "playing for most aldric.hp as ‸", "heroes raiders"),
        (BLOW + "playing for most ‸", "hp taken"),
        (BLOW + "playing for most hp as ‸", "defender"),
        (BLOW + "given soak[‸", "head body"),
        (ROUND + "expect goblin_1.‸", f"{FIELDS} standing"),
    ],
)
def test_exactly_these_are_offered(marked, expected):
    assert offered(*analysed(marked)) == expected.split()


@pytest.mark.parametrize(
    ("marked", "first", "also"),
    [
        (STEP + "‸", "n", "attacker defender stop"),
        (STEP + "a chooses x from 0 to 3 usually ‸", "n", "min"),
        (PART + "attacker input x: weapon = ‸", "sword_plus_1", "`10_foot_pole`"),
        (FIGHT + "given aldric.weapon = ‸", "sword_plus_1", "claw"),
        (FIGHT + "rolled goblin.‸", "weapon", "damage hp"),
        (ROUND + "expect ‸", "dark", "heroes goblin_2 mean"),
    ],
)
def test_the_likeliest_comes_first(marked, first, also):
    labels = offered(*analysed(marked))
    assert labels[0] == first and set(also.split()) <= set(labels)


@pytest.mark.parametrize(
    ("marked", "says", "declared_on"),
    [
        ("kind monster for att‸ack", "attacker input weapon: weapon", "procedure attack"),
        (BATTLE + "side b: 2 gob‸lin", "weapon = claw then Sword +1", "| Goblin  "),
        (BATTLE + "side b: `Goblin (B‸oss)`", "fighter goblin_boss", "| Goblin (Boss)"),
        (BATTLE + "side b targets lowest h‸p: goblin", "hp: whole = 10", "track hp"),
        (BATTLE + "side b: goblin\n  given ald‸ric.hp = 3", "fighter aldric", "| Aldric"),
        (
            BATTLE + "side b: goblin\n  given aldric.wea‸pon = claw",
            "What strikes",
            "attacker input",
        ),
        (BATTLE + "side b: goblin\n  given da‸rk = yes", "input dark: flag", "input dark"),
        ("fighter:\n  | name | wea‸pon |\n  | Orc | claw |", "What strikes", "attacker input"),
        ("fighter:\n  | name | weapon |\n  | Orc | claw then Sw‸ord +1 |", "d8 + 1", "| Sword +1"),
        ('example "e" of amb‸ush:\n  expect yes', "side heroes: aldric", "battle ambush"),
        (FIGHT + "given gob‸lin_2.hp = 1", "fighter goblin", "| Goblin  "),
        (FIGHT + "given aldric.soak[he‸ad] = 1", "member head", "choice part"),
        (FIGHT + "chosen blo‸cks = yes", "usually hp < 3", "defender chooses"),
        (FIGHT + "playing for most rounds as her‸oes", "side heroes: aldric", "side heroes"),
        (ROUND + "expect gob‸lin_1.hp < 4", "fighter goblin", "| Goblin  "),
        (ROUND + "expect goblin_1.h‸p < 4", "hp: whole", "track hp"),
        (ROUND + "expect her‸oes.standing < 4", "side heroes: aldric", "side heroes"),
        (BLOW + "given wea‸pon = claw", "attacker input weapon", "attacker input"),
    ],
)
def test_a_name_leads_to_its_declaration(marked, says, declared_on):
    meaning = meaning_at(*analysed(marked))
    assert says in meaning.markdown
    assert meaning.declared.source.line(meaning.declared.line).lstrip().startswith(declared_on)


@pytest.mark.parametrize(
    ("marked", "says"),
    [
        (PART + "atta‸cker input x = 1", "who strikes"),
        (BATTLE + "order ran‸dom", "either side acts first"),
        (BATTLE + "side b targets ran‸dom: goblin", "Any standing foe"),
        (BATTLE + "side b targets cho‸sen: goblin", "the side picks"),
        (FIGHT + "cho‸sen blocks = yes", "Fixes a decision"),
        (STEP + "a chooses x fr‸om 1 to 2 usually 1", "The options"),
        (STEP + "a chooses x usu‸ally no", "unless a question"),
        (FIGHT + "playing for lea‸st rounds", "lowest mean"),
        (ROUND + "expect heroes.stan‸ding < 4", "aren't down"),
    ],
)
def test_a_word_is_explained_by_its_place(marked, says):
    assert says in meaning_at(*analysed(marked)).markdown


def test_each_extends_line_leads_to_its_own_base():
    text = 'extends "./party.rules"\nextends "armor-value"\n'
    source = Source(str(Path(__file__).with_name("open.rules")), text)
    analysis = Analysis(source, beside(Limits()), Limits())
    bases = [meaning_at(analysis, text.index(word)).declared.source for word in ("party", "value")]
    assert [Path(base.name).name for base in bases] == ["party.rules", "armor-value.rules"]


WHOLE = PARTY + FIGHT + "chosen aldric.blocks = yes\n  playing for most aldric.hp as heroes\n"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.integers(PARTY.index("procedure"), len(WHOLE)),
    st.integers(0, 30),
    st.text("`[.,:=\n 2", max_size=3),
)
def test_any_edit_gets_answers(start, length, typed):
    source = Source("untitled:1", WHOLE[:start] + typed + WHOLE[start + length :])
    analysis, offset = Analysis(source, beside(Limits()), Limits()), start + len(typed)
    assert all(offered(analysis, offset))
    meaning = meaning_at(analysis, offset)
    assert not meaning or meaning.span.line == source.position(offset)[0]
