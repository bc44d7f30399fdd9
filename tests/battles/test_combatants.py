"""What a row of combatants means: its fields, its empty cells, and its repeats."""

from fractions import Fraction

import pytest

import rulelang
from rulelang.analysis.examples import run_examples
from rulelang.engine.api.sides import with_sides

#: Nothing is rolled, so each figure can be worked out in the head.
RULES = """
choice size: small, large

procedure attack:
  input dark = no
  attacker input might = 2
  attacker input damage = might + 1
  attacker input attacker_size: size = small
  defender input defender_size: size = small
  attacker input edge = if attacker_size > defender_size then 10 else 0
  defender input soak = 0
  track hp = 20
  attacker track arrows = 2
  until hp <= 0 "slain"

  step strike:
    stop when dark or arrows == 0
    arrows -= 1
    hp -= damage + edge - soak

kind fighter for attack:
  cost = might * 10

fighter:
  | name   | might        | size  | soak | hp |
  | Aldric | 4            |       | 1    |    |
  | Ogre   |              | large |      | 30 |
  | Goblin | 1            |       |      | 6  |
  | Troll  | 1 then 2     |       |      | 9  |
"""


def battle(*lines, more="", rules=RULES):
    text = "".join(f"  {line}\n" for line in lines)
    return rulelang.loads(f"{rules}\n{more}\nbattle fray:\n{text}")["fray"]


def refusal(*lines, **others):
    with pytest.raises(rulelang.RuleError) as error:
        battle(*lines, **others)
    (found,) = error.value.diagnostics
    return found


DUEL = "side us: aldric", "side them: ogre"


def test_the_fields_are_the_marked_inputs_the_tracks_and_the_kinds_own():
    fields = rulelang.loads(RULES).program.kinds["fighter"].fields
    assert list(fields) == ["might", "damage", "size", "edge", "soak", "hp", "arrows", "cost"]


def test_one_column_fills_both_roles_and_a_default_may_read_either():
    after = battle(*DUEL).resolve()
    assert after["ogre.hp"] == 30 - (4 + 1)
    assert after["aldric.hp"] == 20 - (2 + 1 + 10 - 1)


def test_a_default_that_reads_the_other_role_is_worked_out_for_each_target():
    fray = battle("side us: goblin, 2 ogre", "side them: ogre", "given goblin.damage = 0")
    after = fray.resolve({"ogre_1.arrows": 0, "ogre_2.arrows": 0})
    assert after["goblin.hp"] == 6 - 13
    assert fray.resolve({**after_tracks(after), "goblin.size": "large"})["ogre_1.hp"] == 30 - 3


def after_tracks(outcome):
    return {key: value for key, value in outcome.items() if not key.endswith(".standing")}


def test_a_track_is_the_defenders_unless_it_says_attacker():
    after = battle(*DUEL).resolve({"ogre.arrows": 0})
    assert (after["aldric.arrows"], after["ogre.arrows"], after["aldric.hp"]) == (1, 0, 20)


@pytest.mark.parametrize(
    ("setting", "left"),
    [
        ({"aldric.might": 7}, 30 - 8),
        ({"aldric.damage": 2}, 30 - 2),
        ({"aldric.edge": 3}, 30 - 5 - 3),
        ({"ogre.soak": 5}, 30),
    ],
)
def test_a_field_can_be_set_as_an_input_or_as_an_option(setting, left):
    fray = battle(*DUEL)
    assert fray.resolve(setting)["ogre.hp"] == left
    assert fray.ruleset.with_options(setting)["fray"].resolve()["ogre.hp"] == left


def test_a_default_that_reads_a_track_follows_it_from_blow_to_blow():
    rules = RULES.replace("  until", "  attacker input aim = arrows each round\n  until")
    rules = rules.replace("- soak", "- soak + aim")
    after = battle("side us: troll", "side them: ogre", rules=rules).resolve()
    assert after["ogre.hp"] == 30 - (2 + 2) - (3 + 1)


def test_a_default_at_start_keeps_its_first_value():
    rules = RULES.replace("  until", "  attacker input aim = arrows at start\n  until")
    rules = rules.replace("- soak", "- soak + aim")
    after = battle("side us: troll", "side them: ogre", rules=rules).resolve()
    assert after["ogre.hp"] == 30 - (2 + 2) - (3 + 2)


def test_fields_can_be_read_in_formulas():
    more = "procedure look:\n  output seen = [aldric.damage, aldric.cost, ogre.hp, aldric.hp]"
    assert rulelang.loads(f"{RULES}\n{more}\n")["look"].resolve()["seen"] == (5, 40, 30, 20)


@pytest.mark.parametrize("field", ["aldric.edge", "troll.might", "troll.damage", "troll.cost"])
def test_a_field_with_no_one_value_cant_be_read(field):
    found = refusal(*DUEL, more=f"procedure look:\n  output seen = {field}")
    assert (found.code, found.span.text) == ("no-one-value", field)


def test_then_gives_a_blow_for_each_value_and_setting_the_field_sets_them_all():
    fray = battle("side us: troll", "side them: ogre")
    assert fray.resolve()["ogre.hp"] == 30 - 2 - 3
    assert fray.resolve({"troll.might": 5})["ogre.hp"] == 30 - 6 - 6


def test_an_if_in_a_cell_is_one_value():
    more = "fighter:\n  | name | might |\n  | Imp | if 1 > 2 then 3 else 4 then 5 |"
    after = battle("side us: imp", "side them: ogre", more=more).resolve()
    assert after["ogre.hp"] == 30 - 5 - 6


PAIR = """
procedure attack:
  attacker track attacker_hp = {}
  track hp = 20
  until hp <= 0
  step strike:
    hp -= 3
    attacker_hp -= 1
kind fighter for attack
fighter:
  | name   | hp |
  | Aldric | 9  |
  | Ogre   |    |
"""


def test_a_pair_is_one_track_in_either_role():
    after = battle(*DUEL, rules=PAIR.format(20)).resolve()
    assert (after["aldric.hp"], after["ogre.hp"]) == (9 - 1 - 3, 20 - 3 - 1)


def test_an_input_can_pair_with_a_track():
    rules = PAIR.format(20).replace("attacker track", "attacker input")
    rules = rules.replace("hp -= 3\n    attacker_hp -= 1", "hp -= round_down(attacker_hp / 3)")
    after = battle(*DUEL, rules=rules).resolve()
    assert (after["ogre.hp"], after["aldric.hp"]) == (20 - 3, 9 - 5)


def test_a_pair_with_two_defaults_needs_its_cell():
    found = refusal(*DUEL, rules=PAIR.format(10))
    assert (found.code, found.span.text) == ("field-missing", "Ogre")


def test_a_pair_whose_defaults_mirror_each_other_doesnt():
    mirrored = "defender input level = 3\n  attacker input attacker_level = 3\n  attacker track"
    rules = PAIR.format("2 * attacker_level").replace("attacker track", mirrored)
    rules = rules.replace("hp = 20", "hp = 2*level")
    assert battle(*DUEL, rules=rules).resolve({"ogre.level": 5})["ogre.hp"] == 10 - 3 - 1


def test_a_start_and_an_until_may_read_one_combatant_and_the_circumstances():
    rules = RULES.replace("track hp = 20", "track hp = soak * 10 + (if dark then 1 else 0)")
    rules = rules.replace("  step", '  until arrows < might - 3 and not dark "spent"\n  step')
    fray = battle(*DUEL, rules=rules)
    assert fray.resolve({"dark": True, "aldric.soak": 3})["aldric.hp"] == 31
    assert fray.fight({"ogre.arrows": 0}).endings["them"] == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [("track hp = 20", "track hp = 20 + might"), ("hp <= 0", "hp <= damage")],
    ids=["start", "until"],
)
def test_one_that_reads_both_refuses_the_battle_and_not_the_procedure(old, new):
    rules = RULES.replace(old, new)
    assert rulelang.loads(rules)["attack"].resolve()["arrows"] == 1
    assert refusal(*DUEL, rules=rules).code == "not-one-combatant"


def test_an_unmarked_input_is_the_same_for_everyone():
    assert battle(*DUEL, "given dark = yes").resolve()["ogre.hp"] == 30
    assert battle(*DUEL, "given dark = yes").resolve({"dark": False})["ogre.hp"] == 25


def test_an_unmarked_input_may_be_worked_out_from_the_defender():
    rules = RULES.replace('until hp <= 0 "slain"', "input low = hp < 7 each round\n  until low")
    after = battle("side us: aldric", "side them: goblin, troll", rules=rules).resolve()
    assert (after["goblin.hp"], after["troll.hp"], after["them.standing"]) == (6, 4, 0)


def test_repeats_are_numbered_across_both_sides():
    fray = battle("side us: goblin, aldric", "side them: 2 goblin, ogre")
    names = [[each.key for each in side.combatants] for side in fray.procedure.sides]
    assert names == [["goblin_1", "aldric"], ["goblin_2", "goblin_3", "ogre"]]


def test_the_narrowest_name_wins():
    sides = "side us: goblin, aldric", "side them: 2 goblin, ogre"
    settings = {"goblin_3.hp": 3, "goblin.hp": 5, "them.hp": 7, "dark": True}
    written = "given goblin_3.hp = 3, goblin.hp = 5, them.hp = 7, dark = yes"
    for after in battle(*sides).resolve(settings), battle(*sides, written).resolve():
        left = [value for key, value in after.items() if key.endswith(".hp")]
        assert left == [5, 20, 5, 3, 7]


def test_each_copy_rolls_its_own_hit_points():
    more = "fighter:\n  | name | hp |\n  | Rat | 2d4 |"
    fray = battle("side us: aldric", "side them: 2 rat", "given dark = yes", more=more)
    joint = fray.odds(of=["rat_1.hp", "rat_2.hp"]).joint
    assert joint[2, 5] == Fraction(1, 16) * Fraction(4, 16)


def test_a_procedure_can_roll_a_start_but_dice_stay_dice():
    text = """
choice part: head, body
procedure p:
  track hp: whole = 3d8
  track each: whole per part = [head = d4, body = 6]
  track all: whole per part = d2
  track size = d8
"""
    odds = rulelang.loads(text).default.odds()
    assert odds["hp"].mean == Fraction(27, 2)
    assert (len(odds["each"]), len(odds["all"]), dict(odds["size"])) == (4, 4, {"d8": 1})


@pytest.mark.parametrize("lines", [["side them: 1000000 goblin"], ["side them: 400 goblin"]])
def test_a_horde_is_refused_by_a_limit(lines):
    with pytest.raises(rulelang.LimitError) as error:
        battle("side us: 4 aldric", *lines)
    assert error.value.limit == "expansion"
    assert error.value.diagnostics[0].span.text.endswith("0 goblin")


@pytest.mark.parametrize("sides", [["20", "20"], ["4", "100"]])
def test_the_largest_battles_that_the_manual_promises_run(sides):
    after = with_sides(rulelang.load("armor-value"), sides).resolve(rolled={"attack_roll": 1})
    assert [after["a.standing"], after["b.standing"]] == [*map(int, sides)]


def test_a_hosts_own_combatant_must_give_what_only_a_battle_could_work_out():
    look = rulelang.loads(f"{RULES}\nprocedure look:\n  input who: fighter\n  output hp = who.hp\n")
    assert look["look"].resolve({"who": {"edge": 0}})["hp"] == 20
    with pytest.raises(rulelang.RuleError, match="needs a value for `edge`"):
        look["look"].resolve({"who": {}})


def test_targets_can_be_ranked_by_a_further_field_of_several_kinds():
    more = "kind beast for attack:\n  cost: number = 15.5\nbeast wolf:\n  might = 0"
    fray = battle("side us targets highest cost: aldric", "side them: goblin, wolf", more=more)
    assert fray.resolve()["wolf.hp"] == 20 - 5
    assert fray.resolve({"goblin.might": 2})["goblin.hp"] == 6 - 5


@pytest.mark.parametrize("field", ["cost", "might", "edge"])
def test_targets_cant_be_ranked_by_a_field_with_no_one_value(field):
    found = refusal(f"side us targets lowest {field}: aldric", "side them: ogre, troll")
    assert (found.code, found.span.text) == ("no-one-value", field)


def test_targets_can_be_ranked_by_one_item_of_a_track():
    rules = """
choice part: head, body
procedure attack:
  track hp: whole per part = 5
  until min(hp) <= 0
  step strike: hp[head] -= 1
kind fighter for attack
fighter:
  | name   | hp                 |
  | Aldric |                    |
  | Ogre   | head = 4, body = 9 |
"""
    fray = battle("side us targets lowest hp[head]: aldric", "side them: aldric, ogre", rules=rules)
    assert fray.resolve()["ogre.hp"] == {"head": 3, "body": 9}


REACH = "table reach:\n  | size | yards |\n  | small | 1 |\n"


@pytest.mark.parametrize("default", ["small", "if arrows > 1 then small else large each round"])
@pytest.mark.parametrize("cell", ["", "small then large"])
def test_a_member_with_no_one_value_may_be_any_for_a_lookup(default, cell):
    ports = f"  attacker track arrows = 2\n  attacker input grip: size = {default}\n"
    rules = RULES.replace("  attacker track arrows = 2\n", ports)
    rules = rules.replace("- soak", "- soak + reach(grip)")
    archer = f"fighter:\n  | name | grip |\n  | Archer | {cell} |\n"
    fray = "battle fray:\n  side us: archer\n  side them: ogre\n"
    loaded = rulelang.loads(rules + REACH + archer + fray)
    assert [each.message for each in loaded.warnings] == [
        "The table `reach` has no row for `large`."
    ]


def test_a_condition_reads_a_field_only_if_it_has_one_value():
    attack = rulelang.loads(RULES)["attack"]
    assert dict(attack.odds(when="hp < ogre.hp")["hp"]) == {20 - 3: 1}
    for condition in ("hp > troll.might", "hp > (if dark then ogre else aldric).might"):
        with pytest.raises(rulelang.RuleError) as error:
            attack.odds(when=condition)
        assert [each.code for each in error.value.diagnostics] == ["no-one-value"]


def example_of_goblins(lines, rules=RULES):
    fray = "battle fray:\n  side us: aldric\n  side them: 2 goblin\n"
    return rulelang.loads(f'{rules}{fray}example "e" of fray:\n  {lines}\n')


@pytest.mark.parametrize("group", ["goblin", "them"])
def test_an_example_may_give_a_group_and_then_its_first_member(group):
    lines = f"given dark = yes, {group}.hp = 3, goblin_1.hp = 5"
    rules = example_of_goblins(lines + "\n  expect goblin_1.hp == 5 and goblin_2.hp == 3")
    assert [verdict.diagnostics for verdict in run_examples(rules)] == [()]


def test_a_bare_explosion_that_is_given_to_a_group_is_followed():
    rules = RULES.replace("input dark = no", "input dark = no\n  attacker input pool = 2d6")
    rules = rules.replace("- soak", "- soak + max(rolls(pool))")
    with pytest.raises(rulelang.RuleError) as error:
        example_of_goblins("given goblin.pool = 2d6!\n  expect aldric.hp < 20", rules)
    assert [each.code for each in error.value.diagnostics] == ["bare-explosion"]


@pytest.mark.parametrize(("whose", "field"), [("aldric", "soak"), ("them", "cost"), ("ogre", "hp")])
def test_a_given_value_that_is_out_of_bounds_is_marked_where_it_is_written(whose, field):
    rules = RULES
    for line in ("input soak", "  cost", "track hp"):
        rules = rules.replace(f"{line} =", f"{line}: whole from 0 =")
    found = refusal(*DUEL, f"given {whose}.{field} = -1", rules=rules)
    assert (found.code, found.span.text) == ("out-of-bounds", "-1")
