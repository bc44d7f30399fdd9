"""A member with no row gets a warning only where a lookup can reach it."""

import pytest
from small_rules import load, procedure

TABLES = """\
choice level: none, light, heavy
kind armor:
  weight: level
armor:
  | name  | weight |
  | Skin  | none   |
  | Plate | heavy  |
table t:
  | level | soak |
  | light | 1    |
  | heavy | 3    |
define soak(x) = t(x)
define is_worn(x) = x is not none
define bare = none
"""
PORTS = "input level = light\ninput other = light\ninput armor = plate\noutput out = 0"


def gaps(*parts, **settings):
    return [each for each in load(*parts, **settings).warnings if each.code == "keys-missing"]


@pytest.mark.parametrize(
    "lines",
    [
        "if level is not none: out = t(level)",
        "if level is none: out = 0\nelse: out = t(level)",
        "out = t(level) when none != level",
        "out = if level is bare then 0 else t(level)",
        "out = 1 when level is not none and t(level) > 1",
        "out = 1 when level is none or t(level) > 1",
        "stop when level is none or other is none\nout = t(level) + t(other)",
        'require not level is none else "Wear something"\nout = t(level)',
        "out = t(level) when level in [light, heavy]",
        "out = t(level) when level is light or level is heavy",
        "out = t(level) when level not in [none]",
        "out = t(level) when level in light to heavy",
        "out = t(level) when level > none",
        "out = t(level) when rank(level) >= 2",
        "out = t(max(level, light))",
        "level = light when level is none\nout = t(level)",
        "worn = level is not none\nout = t(level) when worn",
        "out = soak(level) when is_worn(level)",
        "out = t(armor.weight) when armor.weight is not none",
        "out = t(armor.weight) when armor is not skin",
        "out = sum([t(x) for x in [level, other] if x is not none]) + t(heavy)",
        "for each x in [light, heavy]: out += t(x)",
    ],
)
def test_a_guarded_lookup_is_silent(lines):
    text = TABLES + procedure(PORTS, lines)
    assert not gaps(text)
    run = load(text).default
    for level in ("none", "light", "heavy")["require" in lines :]:
        run.resolve({"level": level, "other": "none", "armor": "skin"})


@pytest.mark.parametrize(
    "lines",
    [
        "out = t(level)",
        "out = t(none)",
        "out = soak(level)",
        "out = t(armor.weight)",
        "out = t(level) when other is not none",
        "out = t(level) when level is not light",
        "out = t(level) when level is not other",
        "out = t(level) when level is not none or other is light",
        "out = t(level) when level <= light",
        "out = t(armor.weight) when armor is not plate",
        "if level is not none: out = t(level)\nout += t(level)",
        "stop when level is none\nlevel = other\nout = t(level)",
        "worn = level is not none\nlevel = other\nout = t(level) when worn",
        "stop when level is none\nrepeat 2 times:\n  out += t(level)\n  level = other",
        "out = t(roll(die(level))) when roll(die(level)) is not none",
    ],
)
def test_an_unguarded_lookup_is_not(lines):
    (warning,) = gaps(TABLES, procedure(PORTS, lines))
    assert warning.message == "The table `t` has no row for `none`."
    assert "guard the lookup on line" in warning.hint


def test_each_key_of_two_needs_its_own_guard():
    cross = "table cross:\n  | level | light | heavy |\n  | light | 1 | 2 |\n  | heavy | 3 | 4 |"
    lines = "out = cross(level, other) + t(level) when level is not none"
    (warning,) = gaps(TABLES, cross, procedure(PORTS, lines))
    assert "no column for `none`" in warning.message


def test_a_house_rule_is_warned_of_its_own_lookup():
    base = TABLES + procedure(PORTS, "out = t(level) when level is not none")
    house = 'extends "./base.rules"\nchange procedure p:\n  step more after s: out += t(other)'
    (warning,) = gaps(house, resolver=lambda _: base)
    assert warning.span.text == "t(other)"
