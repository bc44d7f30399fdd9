"""The fix for a column that has no field loads, and keeps what its cells say."""

from fractions import Fraction

import pytest
from small_rules import load

import rulelang
from rulelang.diagnostics import edited

KIND = "kind armor:\n  soak = 1  # of each hit\n"
REST = "armor robe:\n  soak = 0\nprocedure p:\n  output out = robe.soak\n"


def rows(heading, first, second):
    return f"armor:\n  | Armor | {heading} |\n  | Mail | {first} |\n  | Hide | {second} |\n"


def mended(text, fix=0, **settings):
    with pytest.raises(rulelang.RuleError) as caught:
        load(text, **settings)
    (found,) = caught.value.diagnostics
    return edited(found.span.source, found.fixes[fix].edits).text


def read(text, formula, **settings):
    rules = load(text, f"procedure look:\n  output out = {formula}", **settings)
    return rules["look"].resolve()["out"]


@pytest.mark.parametrize(
    ("heading", "cells", "field", "expected"),
    [
        ("A.R.", ("4", "—"), "ar", (4, 0)),
        ("Cost (gp)", ("2.5", "10"), "cost_gp", (Fraction(5, 2), 10)),
        ("Spell Failure", ("30%", ""), "spell_failure", (Fraction(3, 10), 0)),
        ("Dmg.", ("1d8+1", "2"), "dmg", ("d8 + 1", "2")),
        ("Noisy?", ("Yes", "no"), "noisy", (True, False)),
        ("DR", ("4/2", "1"), "dr", ("4/2", "1")),
        ("To", ("Chest, arms", "Legs"), "to_value", ("Chest, arms", "Legs")),
        ("Soak (pts)", ("4", "2"), "soak", (4, 2)),
    ],
)
def test_the_new_field_fits_its_cells(heading, cells, field, expected):
    text = mended(KIND + rows(heading, *cells) + REST)
    assert "soak = 1  # of each hit\n" in text
    assert read(text, f"[mail.{field}, hide.{field}]") == expected


def test_notes_are_a_description_or_text():
    text = KIND + rows("Notes", "Rusts, and rattles", "") + REST
    assert (
        load(mended(text)).program.declared.entries["armor"]["mail"].description.startswith("Rusts")
    )
    assert read(mended(text, 1), "mail.notes") == "Rusts, and rattles"


def test_a_house_rule_adds_the_field_in_its_own_file():
    base = {"resolver": lambda _: KIND + REST}
    text = mended('extends "./base.rules"\n' + rows("A.R.", "4", "2"), **base)
    assert read(text, "[mail.ar, robe.ar]", **base) == (4, 0)
