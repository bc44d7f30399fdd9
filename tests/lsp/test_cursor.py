"""What is offered, and what a word means, at each sort of place. `‸` marks the cursor."""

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

EXAMPLES = Path(__file__).parents[1] / "examples"
DENTED = (EXAMPLES / "dented-armor.rules").read_text("utf-8")
PART = "change procedure attack:\n  "
STEP = PART + "step more after wear:\n    "
EXAMPLE = 'example "e" of attack:\n  '
DUEL = "procedure duel:\n  step s:\n    blow = attack(hp = 1, dents = 0)\n    "
ARMORS = "unarmored leather chain_mail plate_mail mithral_shirt"
DAMAGE_TYPES = "slashing piercing blunt"


def analysed(marked):
    text = 'extends "./dented-armor.rules"\n' + marked
    source = Source(str(EXAMPLES / "house.rules"), text.replace("‸", ""))
    return Analysis(source, beside(Limits()), Limits()), text.index("‸")


def offered(marked):
    analysis, offset = analysed(marked)
    return [item.label for item in completions(analysis, offset, Positions(analysis.source, len))]


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("armor x like ‸", ARMORS),
        ("remove armor lea‸ther", ARMORS),
        ("change option ‸", "least_damage"),
        ("change define ‸", "half"),
        ('example "e" of ‸', "attack"),
        ("change weapon mace:\n  ‸", "damage type"),
        ("weapon:\n  | name | ‸", "damage type description"),
        ("weapon:\n  | name | damage | type |\n  | Axe | d6 | ‸ |", DAMAGE_TYPES),
        ("armor:\n  | name | weak_to |\n  |---|\n  | Fur | blunt, s‸", DAMAGE_TYPES),
        ("change armor:\n  | name | soak |\n  | ‸", ARMORS),
        (PART + "remove modifier ‸", "weak_spot head_shot"),
        (PART + "step s before ‸", "to_hit absorb wear"),
        (PART + "input x: whole per ‸", "damage_type location armor weapon"),
        (STEP + "hp = weapon.‸", "damage type"),
        (STEP + "hp = max(1,\n\n  mithral_shirt.s‸\n)", "soak weak_to penalty"),
        (DUEL + "x = blow.‸", "hp dents hit taken"),
        (DUEL + "x = attack(hp = 1, ‸", "armor weapon attack_bonus hp dents"),
        (EXAMPLE + "‸", "given rolled chosen playing every expect"),
        (EXAMPLE + "given hp = 1, ‸", "armor weapon attack_bonus hp dents least_damage"),
        ("option ‸", ""),
        ('extends "./dented-armor.rules"\nchange option ‸', "least_damage"),
        ("define x = if “” is “” then mace.‸", "damage type"),
        ("remove ‸", "armor weapon battle"),
        ("change ‸", "armor weapon choice option kind table define procedure battle"),
        (PART + "change ‸", "input track output step modifier attacker defender"),
        (PART + "remove ‸", "until step modifier"),
        (PART + "step s ‸", "before after"),
        (STEP + "for each ‸", ""),
        ("choice size:\n  ‸", ""),
        ("kind ring:\n  lit: flag\nring:\n  | name | lit |\n  | A | no |\n  | B | ‸", "yes no"),
        (PART + "step ‸", ""),
        (STEP + "hp = 2‸", ""),
        (PART + "input x = hp at ‸", "start"),
        (PART + "input x = hp each ‸", "round"),
        (STEP + "damage = 2 without ‸", "modifiers"),
        (STEP + "x = 2 for the ‸", "record"),
        (STEP + "hp = 2 # ‸", ""),
        ('about "un‸', ""),
        ("armor:\n  | name | # ‸", ""),
    ],
)
def test_exactly_these_are_offered(marked, expected):
    assert offered(marked) == expected.split()


@pytest.mark.parametrize(
    ("marked", "first", "also", "never"),
    [
        ("‸", "armor", "procedure change", "step hp"),
        (PART + "‸", "input", "step remove", "hp option"),
        (STEP + "‸", "armor", "hp attack_roll stop", "input half"),
        (STEP + "hp -= ‸", "armor", "taken half roll least_damage", "mean step"),
        (STEP + "hp -= 1 ‸", "when", "and", "hp"),
        (STEP + "stop when place in head to ‸", "head", "limb", "blunt"),
        (STEP + "x = roll(explode(d6, ‸", "armor", "on extra_dice highest_roll", "mean"),
        (STEP + "x = max(1, ‸", "armor", "lowest_roll", "on"),
        (STEP + "if weapon.type is not ‸", "slashing", "hp", "head"),
        (STEP + "stop when place in [head, ‸", "head", "hp", "blunt"),
        (PART + "modifier m: ‸", "armor", "damage soak", "input"),
        (PART + "until ‸", "armor", "hp half", "input"),
        (PART + "input x: ‸", "damage_type", "whole list", "hp"),
        (PART + "input x: weapon = ‸", "dagger", "half", "leather"),
        (EXAMPLE + "given armor = ‸", "unarmored", "leather", "mace"),
        (EXAMPLE + "rolled ‸", "armor", "attack_roll damage", "half"),
        (EXAMPLE + "expect ‸", "armor", "taken mean odds", "rounds"),
        ('example "e" as a fight:\n  expect mean(‸', "armor", "rounds", "given"),
        ("define f(count, more) = [x + ‸ for x in [1]]", "least_damage", "more x", "hp"),
    ],
)
def test_the_likeliest_comes_first(marked, first, also, never):
    labels = offered(marked)
    assert labels[0] == first
    assert set(also.split()) <= set(labels)
    assert not set(never.split()) & set(labels)


@pytest.mark.parametrize(
    ("marked", "says", "declared_on"),
    [
        (STEP + "hp -= armor.so‸ak", "Damage stopped from each hit", "  soak: whole"),
        (STEP + "hp -= so‸ak", "value soak: whole", "    soak = armor.soak"),
        (STEP + "hp -= so‸ak +", "value soak: whole", "    soak = armor.soak"),
        (STEP + "hp -= hal‸f(1)", "define half(amount): whole = round_down", "define half"),
        (STEP + "x = hit_loc‸ation(1)", "| 3-5  | body", "table hit_location"),
        (PART + "step s after abs‸orb: stop", "step absorb", "  step absorb"),
        (PART + "remove modifier head‸_shot", "modifier head_shot", "  modifier head_shot"),
        ("change procedure att‸ack:\n  track x = 1", "One blow against", "procedure attack"),
        ("change option least_‸damage = 1", "The least that a hit", "option least_damage"),
        ("change armor:\n  | name | soak |\n  | Chain M‸ail | 9 |", "soak = 9", "  | Chain Mail"),
        ("armor:\n  | name | so‸ak |\n  | Fur | 1 |", "Damage stopped", "  soak: whole"),
        ("change armor leather:\n  pen‸alty = 1", "penalty: whole = round", "  penalty = round"),
        ("option x: list of loc‸ation = []", "head, body, limb", "choice location"),
        (EXAMPLE + "rolled attack_‸roll = 1", "attack_roll: whole", "    attack_roll = roll"),
        (EXAMPLE + "given weapon = ma‸ce", "damage = d6 + 1", "  | Mace"),
    ],
)
def test_a_name_leads_to_its_declaration(marked, says, declared_on):
    meaning = meaning_at(*analysed(marked))
    assert says in meaning.markdown
    assert meaning.declared.source.text == DENTED
    assert meaning.declared.source.line(meaning.declared.line).startswith(declared_on)


@pytest.mark.parametrize(
    ("marked", "says"),
    [
        ("define x = cla‸mp(1, 2, 3)", "clamp(x, low, high)"),
        (PART + "tra‸ck x = 1", "from round to round"),
        (PART + "input x = hp at st‸art", "as the fight begins"),
        (PART + "input x = hp ea‸ch round", "as each round begins"),
        (STEP + "damage = 1 with‸out modifiers", "skip this line"),
        (STEP + "x = 1 f‸or the record", "for the trace"),
        ("define x = extra_‸dice(d6)", "extra_dice(pool, times, on = faces)"),
        ("define x = explode(d6, o‸n = 5)", "faces that roll again"),
        ("define x = 4d‸6!!d1", "adds to the same die. Drops the lowest"),
        ("define f(n: whole) = n‸ + 1", "parameter n: whole"),
    ],
)
def test_other_words_are_explained(marked, says):
    assert says in meaning_at(*analysed(marked)).markdown


@pytest.mark.parametrize(
    ("marked", "phrases"),
    [
        (PART + "input x = hp ‸", {"at start", "each round"}),
        (PART + "track x = hp ‸", set()),
        (STEP + "x = hp ‸", {"with modifiers", "without modifiers", "for the record"}),
        (STEP + "x = max(hp ‸", set()),
        (STEP + "if hp > 0 ‸", set()),
    ],
)
def test_phrases_are_offered_where_they_can_end_a_line(marked, phrases):
    assert {label for label in offered(marked) if " " in label} == phrases


def test_the_extends_line_leads_to_the_base():
    analysis, _ = analysed("‸")
    assert meaning_at(analysis, len('extends "./d')).declared.source.text == DENTED


def test_a_name_with_no_letters_in_a_cell_leaves_the_offer_whole():
    assert "blunt" in offered("weapon:\n  | name | type |\n  | Axe | `'`, ‸ |")


@settings(max_examples=40)
@given(st.integers(0, len(DENTED)), st.integers(0, 40), st.text('|"#([.,:=\n 🎲é', max_size=4))
def test_any_edit_gets_answers_that_fit_the_cursor(start, length, typed):
    source = Source("untitled:1", DENTED[:start] + typed + DENTED[start + length :])
    analysis, offset = Analysis(source, beside(Limits()), Limits()), start + len(typed)
    positions = Positions(source, len)
    cursor = positions.position(offset)
    for item in completions(analysis, offset, positions):
        assert item.text_edit.range.end == cursor
        assert item.text_edit.range.start.line == cursor.line
    meaning = meaning_at(analysis, offset)
    assert not meaning or meaning.span.line == cursor.line + 1
