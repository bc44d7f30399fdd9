"""Rules that would run and count for nothing are refused, with each reading as a fix."""

from fractions import Fraction

import pytest
from small_rules import load, procedure

import rulelang
from rulelang.diagnostics import Source, edited
from rulelang.upgrade import upgrade

BASE = """
procedure attack:
  input strength = 3
  output damage = 0
  modifier strong: damage += strength
  step strike:
    attack_roll = roll(d20)
    stop when attack_roll < 11
    damage = roll(d6)
"""
BLOW = """
procedure blow:
  track hp: whole
  track dents: whole
  output taken = 0
  step hit:
    taken = 2
    hp -= taken
    dents += 1
"""


def loaded(text, base=BASE):
    return load(text, resolver={"./base.rules": base}.get)


def readings(text, code, base=BASE):
    """The rules after each fix: what was probably meant, if that is offered, and what they did."""
    with pytest.raises(rulelang.RuleError) as caught:
        loaded(text, base)
    (problem,) = caught.value.diagnostics
    assert problem.code == code
    assert "rulelang upgrade" in str(problem)
    fixes = sorted(problem.fixes, key=lambda fix: fix.keeps_figures)
    return [loaded(edited(problem.span.source, fix.edits).text, base).default for fix in fixes]


def house(lines):
    return f'extends "./base.rules"\nchange procedure attack:\n{lines}'


STRIKE = "  change step strike:\n    attack_roll = roll(d20)\n    stop when attack_roll < 11\n"


@pytest.mark.parametrize(
    "lines",
    [
        STRIKE + "    if attack_roll == 20:\n      damage = roll(2d6)\n"
        "    else:\n      damage = roll(d6)\n",
        STRIKE + "    damage = roll(d6)\n    damage = (roll(2d6)) when attack_roll == 20\n",
        '  step crit after strike:\n    damage = 7 when attack_roll == 20 "A flat crit"\n',
        "  step crit after strike:\n    extra = roll(2d6)\n"
        "    if attack_roll == 20: damage = extra\n",
    ],
)
def test_a_new_statement_must_say_whether_the_bases_modifiers_follow_it(lines):
    meant, kept = readings(house(lines), "modifiers-bypassed")
    for roll, with_strength, without in ((20, 10, 7), (15, Fraction(13, 2), Fraction(13, 2))):
        assert meant.odds(rolled={"attack_roll": roll})["damage"].mean == with_strength
        assert kept.odds(rolled={"attack_roll": roll})["damage"].mean == without


def test_placing_the_modifier_settles_it_too():
    lines = "  step crit after strike:\n    damage = roll(2d6) when attack_roll == 20\n"
    rules = loaded(house(lines + "  change modifier strong after crit: damage += strength\n"))
    assert rules.default.odds(rolled={"attack_roll": 20})["damage"].mean == 10


def test_a_modifier_of_an_input_is_bypassed_by_a_new_statement():
    base = procedure(
        "input bonus = 1\noutput total = 0\nmodifier rage: bonus *= 2", "total = bonus"
    )
    lines = "  input lucky = yes\n  step luck before s: bonus = 5 when lucky\n"
    meant, kept = readings(house(lines).replace("attack", "p"), "modifiers-bypassed", base)
    assert [rules.resolve()["total"] for rules in (meant, kept)] == [10, 5]
    assert meant.resolve({"lucky": False})["total"] == 2


def test_a_group_follows_each_statement_that_asks_for_it():
    ports = """
        input big = no
        output damage = 0
        modifier bless as morale: damage += 1
        modifier song as morale: damage += 2
    """
    rules = load(procedure(ports, "damage = 3\ndamage = 10 with modifiers when big")).default
    assert [rules.resolve({"big": big})["damage"] for big in (False, True)] == [5, 12]


@pytest.mark.parametrize(
    ("line", "mean"),
    [
        ("damage = 0 when attack_roll == 15", 0),
        ("damage = damage * 2", 13),
        ("damage += 1", Fraction(15, 2)),
        ("doubled = damage * 2\n    damage = doubled", 13),
    ],
)
def test_a_statement_that_builds_on_the_value_or_cancels_it_needs_no_mark(line, mean):
    rules = loaded(house(f"  step more after strike:\n    {line}\n"))
    assert rules.default.odds(rolled={"attack_roll": 15})["damage"].mean == mean


@pytest.mark.parametrize("indent", [" ", "\n  "])
def test_new_steps_cannot_leave_a_modifier_behind_what_reads_its_value(indent):
    base = """procedure attack:
  track hp = 10
  modifier resist after strike: damage -= 1
  step zero: damage = 4
  step strike: hp -= 0
  step wound: hp -= damage
  step last: hp -= 0
"""
    text = (
        f'extends "./base.rules"\nchange procedure attack:{indent}change step strike after last\n'
    )
    assert loaded(base).default.resolve()["hp"] == 7
    (kept,) = readings(text, "modifier-stranded", base)
    assert kept.resolve()["hp"] == 6


@pytest.mark.parametrize(
    ("ports", "lines", "results"),
    [
        ("output x = 0\nmodifier m before s: x += 2", "x = 3", [5, 3]),
        ("output x = 0\nmodifier m after s: y += 2", "y = 3\nx = y", [5, 3]),
        ("input y = 3\noutput x = 0\nmodifier m after s: y *= 2", "x = y", [6, 3]),
        ("output x = 0\nmodifier m before s: x += 2 when (yes)", "x = 1\nx = 3 * x", [5, 3]),
        ("output x = 0\nmodifier m as luck after s: y += 2", "y = 3\nx = y", [3]),
        ("output x = 0", 'y = 3\nx = y\ny *= 2 "Too late"', [3]),
        ("output x = 0", "x += 2\nx = 3", [3]),
        ("output x = 0", "x = roll(d6)\nx = 3", [3]),
        ("output x = 0", "y = 3\nx = y\nif x > 1: y = 0", [3]),
    ],
)
def test_a_line_that_nothing_can_read_is_refused(ports, lines, results):
    found = readings(procedure(ports, lines), "no-effect")
    assert [rules.resolve()["x"] for rules in found] == results


def test_a_house_modifier_after_the_last_read_of_a_bundled_value():
    text = 'extends "armor-value"\nchange procedure attack:\n'
    text += "  modifier keen after deal_damage: damage_roll += 2\n"
    blow = {"armor": "unarmored", "damage": 4}
    found = readings(text, "no-effect")
    assert [r.resolve(blow, rolled={"attack_roll": 15})["taken"] for r in found] == [6, 4]


def test_a_changed_input_was_meant_to_be_a_track():
    meant, kept = readings(procedure("input hp = 6\nuntil hp <= 0", "hp -= 2"), "no-effect")
    assert (meant.fight().mean, kept.fight().never) == (3, 1)


@pytest.mark.parametrize(
    ("ports", "lines", "x"),
    [
        ("output x = 0", "y = 1\nif x == 0: y = 2\nelse: y = 3\nx = y", 2),
        ("output x = 0", "y = 1\nrepeat 3 times:\n  x += y\n  y *= 2", 7),
        ("output x = 0", "x = 4\nstop when x > 1\nx = 0", 4),
        ("output x = 0", "left = 5\nsoaked = min(left, 2)\nx = soaked\nleft -= soaked", 2),
        ("output x = 0\nmodifier flat: x = 4", "x = roll(d6)", 4),
    ],
)
def test_starting_values_loops_and_running_totals_are_fine(ports, lines, x):
    assert load(procedure(ports, lines)).default.resolve()["x"] == x


def test_an_example_counts_as_a_reader():
    text = procedure("output x = 0", "y = 3\nx = y\ny *= 2") + 'example "e":\n  expect y == 6\n'
    assert load(text).default.resolve()["x"] == 3


TRACKS = "track hp = 10\ntrack dents = 0"


@pytest.mark.parametrize(
    ("lines", "results"),
    [
        ("b = blow(hp = hp, dents = dents)  # once\nhp = b.hp", [(8, 1), (8, 0)]),
        ("hp = blow(hp = hp, dents = dents).hp", [(8, 0)]),
        ("b = blow(hp = hp, dents = dents)\nhp = b.hp\ndents = max(dents, 5)", [(8, 5)] * 2),
        (
            "a = blow(hp = hp, dents = 0)\ndents = a.dents\n"
            "b = blow(hp = hp, dents = 0)\nhp = b.hp",
            [(6, 1), (8, 1)],
        ),
    ],
)
def test_a_track_that_is_passed_must_be_updated_from_the_result(lines, results):
    found = readings(procedure(TRACKS, lines) + BLOW, "track-lost")
    assert [tuple(rules.resolve().values()) for rules in found] == results


def test_one_item_of_a_track_can_be_lost():
    ports = "track hp: whole per place = 5\noutput x = 0"
    text = "choice place: head, body\n"
    text += procedure(ports, "b = blow(hp = hp[head], dents = 0)\nx = b.taken") + BLOW
    assert [rules.resolve()["hp"]["head"] for rules in readings(text, "track-lost")] == [3, 5]


@pytest.mark.parametrize(
    ("lines", "hp"),
    [
        ("hp -= blow(hp = hp, dents = 0).taken", 8),
        ("a = blow(hp = hp, dents = 0)\nhp = blow(hp = a.hp, dents = 0).hp", 6),
        ("if blow(hp = hp, dents = 0).taken > 0: hp -= 1", 9),
        ("dents = blow(hp = copy_of(hp), dents = dents).dents", 10),
    ],
)
def test_any_update_from_the_result_will_do(lines, hp):
    assert load(procedure(TRACKS, lines), BLOW).default.resolve()["hp"] == hp


def test_a_duel_over_armor_value_that_drops_its_stun():
    text = """
        extends "armor-value"
        procedure duel:
          track hp = 20
          track stun = 0
          track total = 0
          until hp <= 0 or stun >= hp
          step s:
            x = attack(weapon = mace, hp = hp, standing_stun = stun, stun_total = total)
            hp = x.hp
    """
    meant, kept = (found.ruleset for found in readings(text, "track-lost"))
    assert meant["duel"].fight().mean == meant["attack"].fight({"weapon": "mace"}).mean
    assert round(float(kept["duel"].fight().mean), 2) == 31.79


@pytest.mark.parametrize(
    ("ports", "line", "rounds"),
    [
        ("input first = hp\nuntil hp <= first / 2", "hp -= 2", [3, 5]),
        ("input hurt = (hp < 10)\nuntil hp <= 0", "hp -= if hurt then 4 else 2", [5, 3]),
        ("input blow = round_up(hp / 2)\nuntil hp <= 0", "hp -= blow", [2, 4]),
        ("input now = hp each round\ninput blow = now - 1\nuntil hp <= 1", "hp -= blow", [1, 1]),
    ],
)
def test_a_default_that_reads_a_changing_track_must_say_when(ports, line, rounds):
    found = readings(procedure(f"track hp = 10\n{ports}", line), "timing-needed")
    assert [rules.fight().mean for rules in found] == rounds


@pytest.mark.parametrize("ports", ["", "track other = 1\nuntil other <= 0"])
def test_it_need_not_where_no_fight_could_tell(ports):
    line = "other -= first" if ports else "hp -= first"
    assert load(procedure(f"track hp = 10\ninput first = hp\n{ports}", line)).default.resolve()


@pytest.mark.parametrize(
    ("ports", "x"),
    [
        ("output hit = no\nmodifier m: y += 2 when hit", 3),
        ("output hit = no\nmodifier n as luck: y += 1\nmodifier m as luck: y += 2 when hit", 4),
        ("output hit = yes\nmodifier m: y += 2 when hit and hit", 5),
    ],
)
def test_a_modifier_that_reads_an_output_before_it_is_set(ports, x):
    text = procedure(f"output x = 0\n{ports}", "y = 3\nx = y\nhit = x > 0")
    done = upgrade("p", Source("p", text), None, rulelang.Limits())
    assert {problem.code for problem in done.mended} == {"only-the-default"}
    assert done.outcome.default.resolve()["x"] == x


def test_a_house_rule_may_set_an_output_after_a_modifier_of_the_base_has_read_it():
    base = procedure("output bonus = 2\noutput x = 0\nmodifier m: x += bonus", "x = 1")
    rules = loaded(house("  step spend after s: bonus = 0\n").replace("attack", "p"), base)
    assert dict(rules.default.resolve()) == {"bonus": 0, "x": 3}


def test_a_default_is_noticed_in_any_of_a_house_rules_blocks():
    base = procedure("input n = 1\noutput hit = no\noutput x = 0", "hit = yes\nx = n")
    blocks = "modifier m: n += 1 when hit", "output more = 1"
    house = 'extends "base"\n' + "".join(f"change procedure p:\n  {each}\n" for each in blocks)
    with pytest.raises(rulelang.RuleError) as caught:
        load(house, resolver=lambda _: base)
    assert [each.code for each in caught.value.diagnostics] == ["only-the-default"]
