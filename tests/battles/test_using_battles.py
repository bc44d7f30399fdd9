"""A battle is an ordinary procedure: it can be traced, fixed, tested and changed as one is."""

import pickle
from fractions import Fraction

import pytest
from commands import ask
from plain_battles import Battle, Fighter, written

import rulelang
from rulelang.analysis.examples import run_examples
from rulelang.engine.api.sides import with_sides

ALDRIC, BRENNA = Fighter("aldric", 4, dice=(3,)), Fighter("brenna", 2)
GOBLIN = Fighter("goblin", 2)
SIDES = [ALDRIC, BRENNA], [GOBLIN, GOBLIN]
RULES = written(SIDES)
SYSTEMS = "armor-value favorable-armor personalized-armor armor-die hitting-armor"
PARTY = """\
extends "armor-value"

kind fighter for attack

fighter:
  | name   | armor      | weapon           | attack_bonus | hp | size  |
  | Aldric | plate_mail | long_sword       | 3            | 20 |       |
  | Brenna | chain_mail | mace             | 2            | 16 |       |
  | Corin  | leather    | short_bow        | 2            | 10 |       |
  | Dara   | unarmored  | quarterstaff     | 0            | 7  |       |
  | Ogre   | hide       | two_handed_sword | 4            | 30 | large |

battle bridge "Four against the ogre":
  side party: aldric, brenna, corin, dara
  side monster targets random: ogre
"""


def over(text, base=RULES):
    return rulelang.loads(f'extends "./base.rules"\n{text}\n', resolver=lambda _: base)


def hit_points(outcome):
    return [value for key, value in outcome.items() if key.endswith(".hp")]


def told(explanation):
    return [(event.text, event.why) for event in explanation.trace if not event.depth]


# Fixed rolls


@pytest.mark.parametrize(
    ("rolled", "left"),
    [
        ({"attack_roll": 4}, [3, 2, 0, 2]),
        ({"attack_roll": 1, "aldric.attack_roll": 4}, [4, 2, 1, 2]),
        ({"attack_roll": 4, "us.attack_roll": 1, "goblin_2.attack_roll": 1}, [3, 2, 2, 2]),
        ({"attack_roll": 1, "goblin.attack_roll": 4}, [2, 2, 2, 2]),
        ({"attack_roll": [1, 4, 1, 4]}, [3, 2, 1, 2]),
    ],
)
def test_a_roll_is_fixed_for_everyone_a_group_or_one_fighter(rolled, left):
    fray = rulelang.loads(RULES)["fray"]
    assert hit_points(fray.resolve(rolled=rolled | {"harm": 1})) == left


def test_the_battle_stops_once_a_side_is_down():
    fray = rulelang.loads(RULES)["fray"]
    after = fray.explain(rolled={"attack_roll": 4, "harm": 2})
    assert [event.name for event in after.trace if event.kind == "blow"] == ["aldric", "brenna"]
    assert (after["us.standing"], after["them.standing"]) == (2, 0)
    assert (after["aldric.standing"], after["goblin_2.standing"]) == (True, False)


# Traces


def test_a_trace_says_who_strikes_whom_with_what_and_what_it_did():
    bridge = rulelang.loads(PARTY)["bridge"]
    rolled = {"attack_roll": 1, "aldric.attack_roll": 15, "brenna.attack_roll": 15}
    after = bridge.explain({"ogre.hp": 3}, rolled | {"damage_roll": 6, "aldric.damage_roll": 2})
    assert told(after) == [
        ("Aldric strikes Ogre with Long Sword", ""),
        ("no effect", "hit, blocked 2"),
        ("Brenna strikes Ogre with Mace", ""),
        # Hide's 4 is 2 and 2 against a mace, and toughness turns one point back.
        (
            "Ogre: hp 3 -> 1, standing_stun 0 -> 1, stun_total 0 -> 1",
            "hit, blocked 3, stun 1, real 2, taken 3",
        ),
        ("Ogre is down", "knocked out"),
    ]


@pytest.mark.parametrize("targets", ["first", "random", "lowest hp", "chosen"])
@pytest.mark.parametrize("order", ["written", "random", "together"])
def test_no_plumbing_shows(order, targets):
    fray = rulelang.loads(written(SIDES, (targets, targets), order))["fray"]
    kinds = [event.kind for event in fray.explain(rolled={"attack_roll": 1}).trace]
    blow = ["choice"] * (targets == "chosen") + ["blow", "step", "roll", "stop", "effect"]
    assert kinds == ["order"] * (order == "random") + blow * 4


def test_together_the_fallen_strike_back_and_fall_at_the_end():
    bramble = Fighter("bramble", 1, dice=(2, 4), thorns=1)
    fray = rulelang.loads(written(([BRENNA], [bramble]), order="together"))["fray"]
    assert [text for text, _ in told(fray.explain(rolled={"attack_roll": 4, "harm": 1}))] == [
        "brenna strikes bramble",
        "brenna: hp 2 -> 1; bramble: hp 1 -> 0",
        "bramble strikes brenna with die d2",
        "brenna: hp 1 -> 0",
        "bramble strikes brenna with die d4",
        "brenna: hp 0 -> -1",
        "brenna is down",
        "bramble is down",
    ]


def test_a_short_trace_has_a_line_for_each_blow():
    rolled = {"attack_roll": 1, "aldric.attack_roll": 4, "harm": 2}
    assert rulelang.loads(RULES)["fray"].explain(rolled=rolled).trace.short().splitlines() == [
        "aldric strikes goblin 1: attack_roll = 4 on d4 (fixed); harm = 2 on d3 (fixed); "
        "goblin 1: hp 2 -> 0; goblin 1 is down",
        "brenna strikes goblin 2: attack_roll = 1 on d4 (fixed); no effect",
        "goblin 2 strikes aldric: attack_roll = 1 on d4 (fixed); no effect",
    ]


# Decisions

PARRY = """
change procedure attack:
  change step strike:
    defender chooses parries usually no
    attack_roll = roll(d4)
    stop when attack_roll < needs + (if parries then 1 else 0)
    harm = roll(die)
    hp -= harm
"""


def test_a_role_chooses_for_its_combatants_side():
    fray = over(PARRY)["fray"]
    after = fray.explain(rolled={"attack_roll": 2, "harm": 1}, chosen={"goblin_1.parries": True})
    assert [e.rule for e in after.trace if e.kind == "choice"] == ["them", "them", "us", "us"]
    assert hit_points(after) == [2, 2, 2, 2]


def test_a_side_can_choose_by_name():
    fray = over(PARRY.replace("defender chooses", "us chooses"))["fray"]
    assert {e.rule for e in fray.explain().trace if e.kind == "choice"} == {"us"}


def test_a_chosen_target_can_be_fixed_while_it_stands():
    fray = rulelang.loads(written(SIDES, ("chosen", "first")))["fray"]
    rolled = {"attack_roll": 1, "us.attack_roll": 4, "aldric.harm": 2, "brenna.harm": 1}
    assert hit_points(fray.resolve(rolled=rolled, chosen={"target": "goblin_2"})) == [4, 2, 1, 0]


def test_choosing_targets_well_fells_the_dangerous_foe_first():
    sides = [ALDRIC], [Fighter("ox", 1, needs=4, dice=(1,)), Fighter("viper", 1, dice=(4,), rank=1)]
    fray = rulelang.loads(written(sides, ("chosen", "first")))["fray"]
    best = Battle(sides, ("highest rank", "first")).endings()["us"]
    assert fray.fight(most="ending=us").endings["us"] == best > fray.fight().endings["us"]


# Examples and house rules


def test_examples_take_paths():
    examples = """
example "Paths" of fray:
  every goblin.hp in 3 to 5
  every aldric.needs in [1, 2]
  given brenna.needs = 4, us.hp = 9
  rolled attack_roll = 1, aldric.attack_roll = 2, harm = 2
  expect goblin_1.hp == goblin_2.hp - 2 and aldric.hp == 9 and them.standing == 2

example "A fight" of fray as a fight:
  given them.needs = 5
  expect odds(ending is "us") == 1 and odds(ending is "draw") == 0

example "Rolled hit points" of fray:
  given goblin.hp = 2d4
  rolled attack_roll = 1
  expect mean(goblin_1.hp) == 5 and odds(goblin_1.hp == 2 and goblin_2.hp == 2) == 1/256

example "One that is wrong" of fray:
  expect mean(them.standing) == 2

example "With no name, it is the first procedure":
  expect hp <= 3
"""
    verdicts = run_examples(rulelang.loads(RULES + examples))
    assert [verdict.passed for verdict in verdicts] == [True, True, True, False, True]


@pytest.mark.parametrize(
    ("house_rule", "battle"),
    [
        ("change fighter goblin:\n  hp = 1", (([ALDRIC, BRENNA], [Fighter("goblin", 1)] * 2),)),
        ("change battle fray:\n  order together", (SIDES, ("first", "first"), "together")),
        ("change battle fray:\n  side them: goblin", (([ALDRIC, BRENNA], [GOBLIN]),)),
        (
            "change battle fray:\n  given brenna.hp = 1\n  side us targets random: brenna",
            (([Fighter("brenna", 1)], [GOBLIN] * 2), ("random", "first")),
        ),
        (
            "fighter imp like goblin:\n  needs = 1\nchange battle fray:\n  side them: imp",
            (([ALDRIC, BRENNA], [Fighter("imp", 2, needs=1)]),),
        ),
        (
            "change fighter:\n  | name | skill |\n  | goblin | 1 |\n"
            "change procedure attack:\n  attacker input skill = 0\n  modifier m: needs -= skill",
            (([ALDRIC, BRENNA], [Fighter("goblin", 2, needs=1)] * 2),),
        ),
    ],
)
def test_a_house_rule_changes_a_battle_its_combatants_or_its_procedure(house_rule, battle):
    assert dict(over(house_rule)["fray"].fight().endings) == Battle(*battle).endings()


def test_a_changed_port_keeps_its_role():
    changes = "change procedure attack:\n  change input needs = 3\n  change track hp = 1\n"
    rules = over(changes + "fighter:\n  | name |\n  | imp |\nchange battle fray:\n  side us: imp")
    plain = Battle(([Fighter("imp", 1, needs=3)], [GOBLIN] * 2))
    assert dict(rules["fray"].fight().endings) == plain.endings()


def test_a_battle_can_be_removed_and_is_never_the_default():
    assert list(over("remove battle fray")) == ["attack"]
    assert list(over("procedure rest:\n  output healed = 1")) == ["attack", "rest", "fray"]


def test_two_house_rules_may_each_change_a_side():
    files = {
        "./base.rules": RULES,
        "./one.rules": 'extends "./base.rules"\nchange battle fray:\n  side us: aldric\n',
        "./two.rules": 'extends "./base.rules"\nchange battle fray:\n  side them: brenna\n',
    }
    both = rulelang.loads('extends "./one.rules"\nextends "./two.rules"\n', resolver=files.get)
    assert dict(both["fray"].fight().endings) == Battle(([ALDRIC], [BRENNA])).endings()


# Sides that a caller types


@pytest.mark.parametrize(
    ("sides", "order", "battle"),
    [
        (["aldric,brenna", "2 goblin"], None, (SIDES,)),
        (["Aldric, Brenna", "goblin, goblin"], "random", (SIDES, ("first",) * 2, "random")),
        (["hp=4 die=d3", "2 hp=2"], None, (([ALDRIC], [GOBLIN] * 2),)),
        (["aldric hp=1, needs = 3", "1"], None, (([Fighter("", 1, 3, (3,))], [Fighter("", 3)]),)),
        (["die=d1 then d3", "goblin"], None, (([Fighter("", 3, dice=(1, 3))], [GOBLIN]),)),
        (
            ["aldric,brenna targets random", "2 goblin targets lowest hp"],
            "together",
            (SIDES, ("random", "lowest hp"), "together"),
        ),
    ],
)
def test_typed_sides(sides, order, battle):
    fight = with_sides(rulelang.loads(RULES), sides, order).fight()
    assert list(fight.endings) == ["a", "b", "draw"]
    assert list(fight.endings.values()) == list(Battle(*battle).endings().values())


def test_a_written_battle_can_take_another_order():
    fray = with_sides(rulelang.loads(RULES), (), "together", "fray")
    assert dict(fray.fight().endings) == Battle(SIDES, order="together").endings()


def test_typed_sides_survive_options_and_pickling():
    made = with_sides(
        rulelang.load("hitting-armor"), ["hp=3 weapon=dagger", "hp=3"], None, "flurry"
    )
    switched = made.ruleset.with_options({"rule": "glancing_blows"})[made.name]
    copy = pickle.loads(pickle.dumps(switched))
    assert copy.fight().endings == switched.fight().endings != made.fight().endings


@pytest.mark.parametrize(
    ("sides", "code", "marked", "hint"),
    [
        (["", "1"], "empty-side", "", "--side 1"),
        (["armor=plat_mail", "1"], "unknown-name", "plat_mail", "`plate_mail`"),
        (["armr=hide", "1"], "unknown-input", "armr", "`armor`"),
        (["plate_mail", "1"], "unknown-combatant", "plate_mail", "`armor=plate_mail`"),
        (["missiles=3", "1"], "unknown-input", "missiles", "belongs to `spell`"),
        (["attacker_size=large", "1"], "role-in-field", "attacker_size", "`size`"),
        (["penalties=quick_rule", "1"], "unknown-input", "penalties", "`penalties=...`"),
        (["hp=", "1"], "missing-value", "hp", "after the `=`"),
        (["hp=1 hp=2", "1"], "given-twice", "hp", "Take one out"),
        (["armor=hide then leather", "1"], "then-misplaced", "hide then leather", "one value"),
        (["1", "1", "2"], "two-sides", "2", "its own `--side`"),
        (["1000000", "1"], "over-limit", "1000000", "expansion"),
    ],
)
def test_a_mistake_in_a_typed_side_is_marked(sides, code, marked, hint):
    with pytest.raises(rulelang.RuleError) as error:
        with_sides(rulelang.load("armor-value"), sides)
    (found,) = error.value.diagnostics
    assert (found.code, found.file, found.span.text) == (code, "--side", marked)
    assert hint in found.hint


# The command line


def test_one_command_gives_five_chances_to_win():
    sides = '--side "armor=plate_mail weapon=mace" --side "armor=leather weapon=two_handed_sword"'
    rows = ask(f"fight {SYSTEMS} {sides}").rows()
    for system in SYSTEMS.split():
        assert any(system in row and "%" in row for row in rows), rows


def test_a_party_against_an_ogre_is_a_short_file(tmp_path):
    assert len(PARTY.splitlines()) < 20
    (path := tmp_path / "party.rules").write_text(PARTY, "utf-8")
    assert "party" in ask(f"fight {path} --trials 200").text()
    assert "Aldric strikes Ogre with Long Sword" in ask(f"fight {path} --tell --seed 1").text()


def test_what_is_left_keeps_the_true_hit_points_of_the_fallen():
    plain = Battle(SIDES, ("random", "random"))
    plain.floor = -99
    fray = rulelang.loads(written(SIDES, ("random", "random")))["fray"]
    final = fray.fight(of=["goblin_2.hp"]).final["goblin_2.hp"]
    assert dict(final) == plain.finals(plain.start, lambda state: state[3])
    assert final[-2] > Fraction(0)


def test_a_blow_names_only_the_location_that_it_hurt():
    rules = rulelang.loads(
        "choice place: head, legs\n"
        "procedure attack:\n  track hp: whole per place = 4\n  until min(hp) <= 0\n"
        "  step wound:\n    hp[legs] -= 1\n"
        "kind fighter for attack\nfighter:\n  | name |\n  | Ann |\n  | Bo |\n"
        "battle bout:\n  side left: ann\n  side right: bo\n"
    )
    effects = [event.text for event in rules["bout"].explain().trace if event.kind == "effect"]
    assert effects == ["Bo: hp[legs] 4 -> 3", "Ann: hp[legs] 4 -> 3"]


def test_asking_for_a_value_of_one_blow_does_not_suggest_an_output():
    with pytest.raises(rulelang.RuleError) as refused:
        rulelang.loads(RULES)["fray"].fight(of=["hit"])
    assert "ask the procedure" in refused.value.diagnostics[0].hint
