"""What `extends`, `change` and `remove` do, as seen in results."""

from fractions import Fraction
from pathlib import Path

import pytest

import rulelang
from rulelang.analysis.examples import run_examples

EXAMPLES = Path(__file__).parent.parent / "examples"
BASE = """
choice size: small, large
option least: whole from 0 = 0 "The least that a hit does"
option share: number = 1
define bonus = 1
define half(x) = round_down(x / 2)
table bulk:
  | size  | extra |
  | small | 0     |
  | large | 2     |
kind armor:
  soak: whole to 9 = 1 "What it stops"
  weight = soak * 2
armor:
  | name    | soak | weight | description |
  | Leather | 2    | 10     | "Boiled"    |
  | Mail    | 4    |        |             |
  | Rags    |      |        |             |
armor elven like mail:
  weight = 1
procedure attack "One blow":
  input armor = leather
  input damage: whole from 0 = 10 "How hard"
  input size: size = small
  track hp: whole to 50 = 20 "Health"
  output taken: whole to 99 = 0 "What got through"
  output weight = armor.weight
  output facts = [bonus, half(damage), bulk(size), rank(size), round_down(share)]
  until hp <= 0 "down"
  until hp <= 10 "bloodied"
  step absorb "Armor soaks":
    taken = max(least, damage - armor.soak)
  modifier keen "A sharp edge": taken += 1
  step wound:
    hp -= taken
example "As published" of attack:
  expect taken == 9
"""
#: Each step writes its digit at the end of a number, which so spells out the order they ran in.
DIGITS = """
procedure run:
  output n = 0
  step one: n = n * 10 + 1
  step two: n = n * 10 + 2
  step three: n = n * 10 + 3
"""


def house(text, base=BASE):
    return rulelang.loads(
        f'extends "base"\n{text}\n', name="house.rules", resolver={"base": base}.get
    )


def in_attack(*lines):
    return "change procedure attack:\n" + "\n".join(f"  {line}" for line in lines)


def run(text, base=BASE, **inputs):
    return house(text, base).default.resolve(inputs)


def mistake(text, base=BASE):
    with pytest.raises(rulelang.RuleError) as caught:
        house(text, base)
    first = caught.value.diagnostics[0]
    assert first.file == "house.rules"
    return first


def test_the_splintered_shields_pass_their_example():
    rules = rulelang.load(EXAMPLES / "splintered-shields.rules")
    assert [verdict.passed for verdict in run_examples(rules)] == [True]
    assert [step.name for step in rules.default.steps] == ["to_hit", "absorb", "splinter", "wear"]
    rolled = {"attack_roll": 20, "place_roll": 6, "damage": 7}
    # A blow to the head no longer adds 2, and leather now soaks 3.
    assert rules.default.resolve({"armor": "leather"}, rolled)["taken"] == 7 - 3


def test_mithral_and_piercing_maces_take_under_ten_lines():
    text = """extends "armor-value"

armor Mithral like chain_mail:
  ac = 3

change weapon mace:
  type = piercing
"""
    assert len(text.splitlines()) < 10
    inputs = {"armor": "mithral", "weapon": "mace"}
    found = rulelang.loads(text).default.resolve(inputs, {"attack_roll": 15, "damage_roll": 6})
    # AC 3 is AV 7, and mail has 2 less against piercing. Nothing is cushioned, as it isn't blunt.
    assert (found["blocked"], found["stun"], found["real"]) == (5, 0, 1)


def test_a_chain_finds_each_base_beside_the_file_that_names_it(tmp_path, monkeypatch):
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared/base.rules").write_text(BASE)
    middle = 'extends "./base.rules"\nchange armor leather: soak = 3\nchange option least = 4\n'
    (tmp_path / "shared/club.rules").write_text(middle)
    top = 'extends "./shared/club.rules"\nchange option least = 5\n'
    (tmp_path / "ours.rules").write_text(top)
    monkeypatch.chdir(tmp_path / "shared")
    attack = rulelang.load("../ours.rules").default
    assert [attack.resolve({"damage": d})["taken"] for d in (0, 20)] == [5 + 1, 20 - 3 + 1]


def test_plain_declarations_add():
    text = "armor plate: soak = 6\ndefine grit = 3\n" + in_attack("modifier tough: taken -= grit")
    rules = house(text + "\nprocedure rest:\n  output healed = grit")
    assert rules.default.resolve({"armor": "plate"})["taken"] == 10 - 6 + 1 - 3
    assert (list(rules), rules["rest"].resolve()["healed"]) == (["attack", "rest"], 3)


@pytest.mark.parametrize(
    "text",
    [
        "option least = 1",
        "define bonus = 2",
        "define half(x) = x",
        "choice size: big",
        "kind armor:\n  cost = 1",
        "armor leather: soak = 3",
        "armor:\n  | name | soak |\n  | Mail | 5 |",
        "table bulk:\n  | size | extra |\n  | else | 1 |",
        "procedure attack:\n  output x = 1",
        in_attack("input damage = 1"),
        in_attack("step wound after absorb: hp -= 1"),
        in_attack("modifier keen: taken += 2"),
    ],
)
def test_declaring_a_name_again_suggests_change(text):
    assert "change" in mistake(text).hint


@pytest.mark.parametrize(
    ("text", "inputs", "name", "expected"),
    [
        ("change option least = 3", {"damage": 0}, "taken", 4),
        ("change define bonus = 7", {}, "facts", (7, 5, 0, 1, 1)),
        ("change define half(x) = round_up(x / 2)", {"damage": 7}, "facts", (1, 4, 0, 1, 1)),
        ("change table bulk:\n  | size | extra |\n  | else | 9 |", {}, "facts", (1, 5, 9, 1, 1)),
        ("change choice size: large, small", {}, "facts", (1, 5, 0, 2, 1)),
        (in_attack("change step wound: hp -= 2 * taken"), {}, "hp", 2),
        (in_attack("change modifier keen: taken *= 3"), {}, "taken", 24),
        (in_attack("change input damage = 5"), {}, "taken", 4),
        (in_attack("change track hp = 30"), {}, "hp", 21),
        (in_attack("change output weight = 77"), {}, "weight", 77),
    ],
)
def test_change_replaces(text, inputs, name, expected):
    assert run(text, **inputs)[name] == expected


def test_a_changed_table_keeps_none_of_its_old_rows():
    attack = house("change table bulk:\n  | size | extra |\n  | small | 1 |").default
    with pytest.raises(rulelang.RuleError, match="nothing for large"):
        attack.resolve({"size": "large"})


def test_change_keeps_a_type_that_it_does_not_restate():
    rules = house("change option share = 2")
    assert rules.with_options({"share": "1/2"}).options["share"] == Fraction(1, 2)
    assert mistake("change option least = 1/2").line == 2


@pytest.mark.parametrize(
    ("text", "inputs"),
    [
        ("change option least = -1", {}),
        (in_attack("change input damage = 5"), {"damage": -1}),
        (in_attack("change input damage: whole to 30 = 5"), {"damage": -1}),
        (in_attack("change track hp = 30"), {"hp": 51}),
        (in_attack("change output taken = 1"), {"damage": 200}),
        ("change kind armor:\n  soak = 10", {}),
    ],
)
def test_change_keeps_bounds_that_it_does_not_restate(text, inputs):
    with pytest.raises(rulelang.RuleError, match=r"at (least|most)|less than|more than|from"):
        run(text, **inputs)


def test_restated_bounds_replace_the_old():
    assert run(in_attack("change track hp: whole to 99"), hp=60)["hp"] == 51


def test_change_keeps_descriptions_that_it_does_not_restate():
    parts = in_attack(
        "change input damage = 5",
        'change track hp = 9 "Luck"',
        "change step absorb: taken = damage + least",
        "change modifier keen: taken += 2",
    )
    rules = house("change option least = 1\nchange armor leather: soak = 3\n" + parts)
    attack = rules.default
    assert rules.program.options["least"].description == "The least that a hit does"
    assert rules.program.declared.entries["armor"]["leather"].description == "Boiled"
    assert [attack.inputs[key].description for key in ("damage", "hp")] == ["How hard", "Luck"]
    assert (attack.description, attack.steps[0].description) == ("One blow", "Armor soaks")
    assert "A sharp edge" in [event.description for event in attack.explain().trace]


def soak_and_weight(text, armor):
    found = run(text, armor=armor)
    return 10 + 1 - found["taken"], found["weight"]


def test_change_merges_into_an_entry():
    assert soak_and_weight("change armor leather: soak = 3", "leather") == (3, 10)
    assert soak_and_weight("change armor mail: soak = 5", "mail") == (5, 10)


def test_change_merges_into_a_kind():
    text = "change kind armor:\n  cost = 5\n  change weight = soak + cost"
    assert soak_and_weight(text, "rags") == (1, 6)
    assert soak_and_weight(text, "leather") == (2, 10)


@pytest.mark.parametrize(
    ("cells", "expected"), [("3 |", (3, 10)), ("3 | -", (3, 6)), ("- |", (1, 10)), ("|", (2, 10))]
)
def test_an_empty_cell_keeps_the_old_value_and_a_dash_restores_the_default(cells, expected):
    text = f"change armor:\n  | name | soak | weight |\n  | Leather | {cells} |"
    assert soak_and_weight(text, "leather") == expected


def test_like_reads_the_merged_entry():
    text = "armor copy like mail\nchange armor mail: soak = 7"
    assert soak_and_weight(text, "copy") == (7, 14)
    assert soak_and_weight(text, "elven") == (7, 1)


def test_remove_drops_an_entry_step_modifier_or_ending():
    with pytest.raises(rulelang.RuleError, match="rags"):
        run("remove armor rags", armor="rags")
    assert run(in_attack("remove step wound"))["hp"] == 20
    assert run(in_attack("remove modifier keen"))["taken"] == 8
    # 9 a blow takes 20 hit points to 11, 2 and then below 0.
    assert house("").default.fight().mean == 2
    fight = house(in_attack('remove until "bloodied"')).default.fight()
    assert (fight.mean, dict(fight.endings)) == (3, {"down": 1})


@pytest.mark.parametrize(
    "text",
    [
        "change option most = 1",
        "change define malus = 1",
        "change choice shape: round",
        "change table mass:\n  | size | extra |\n  | else | 1 |",
        "change kind weapon:\n  reach = 1",
        "change kind armor:\n  change cost = 1",
        "change armor plate: soak = 1",
        "change armor leather: cost = 1",
        "change armor:\n  | name | soak |\n  | Plate | 5 |",
        "change procedure parry:\n  output x = 1",
        "remove armor plate",
        in_attack("change input reach = 1"),
        in_attack("change step aim: hp -= 1"),
        in_attack("change modifier blunt: taken += 1"),
        in_attack("remove step aim"),
        in_attack("remove modifier blunt"),
        in_attack('remove until "fled"'),
        in_attack("step bleed after aim: hp -= 1"),
    ],
)
def test_touching_what_the_base_lacks_is_an_error(text):
    assert mistake(text).line >= 2


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["step four after one: n = n * 10 + 4"], 1423),
        (["step four before one: n = n * 10 + 4"], 4123),
        (["step four after one: n = n * 10 + 4", "step five after one: n = n * 10 + 5"], 14523),
        (["step four before two: n = n * 10 + 4", "step five before two: n = n * 10 + 5"], 14523),
        (["step five after four: n = n * 10 + 5", "step four after two: n = n * 10 + 4"], 12453),
        (["change step one after three"], 231),
        (["change step three before two"], 132),
        (["change step two: n = n * 10 + 9"], 193),
        (["change step one after two: n = n * 10 + 9"], 293),
    ],
)
def test_steps_go_where_they_are_placed(lines, expected):
    assert run("change procedure run:\n  " + "\n  ".join(lines), DIGITS)["n"] == expected


def test_a_new_step_needs_a_place():
    assert "after" in mistake(in_attack("step bleed: hp -= 1")).hint


@pytest.mark.parametrize(
    "text",
    [
        "remove armor leather",  # the default of an input
        "remove armor mail",  # which another is like
        "change choice size: large",
        "change define half(x, y) = x + y",
        "change kind armor:\n  cost: whole",
    ],
)
def test_breaking_the_base_is_blamed_on_the_house_rule(text):
    assert mistake(text).line >= 2


def test_moving_a_step_before_what_it_reads_is_blamed_on_the_house_rule():
    base = "procedure p:\n  output y: whole\n  step a: x = 1\n  step b: y = x\n"
    assert mistake("change procedure p:\n  change step b before a", base).line >= 2


def test_a_mistake_in_the_base_points_into_the_base():
    with pytest.raises(rulelang.RuleError) as caught:
        house("change option least = 1", BASE.replace("armor.soak", "armor.sock"))
    assert caught.value.diagnostics[0].file == "base"


def test_the_examples_of_a_base_run_only_against_the_base():
    assert [verdict.passed for verdict in run_examples(rulelang.loads(BASE))] == [True]
    rules = house('change armor leather: soak = 5\nexample "Ours":\n  expect taken == 6')
    assert [(v.title, v.passed) for v in run_examples(rules)] == [("Ours", True)]


def test_a_house_rule_may_leave_a_value_of_the_base_unread():
    base = "procedure p:\n  output y = 0\n  step a: x = 1\n  step b: y = x\n"
    assert run("change procedure p:\n  change step b: y = 5", base)["y"] == 5


def test_the_order_of_a_house_rule_does_not_matter():
    lines = ["change armor mail: soak = 7", "armor copy like mail", "remove armor rags"]
    for text in ("\n".join(lines), "\n".join(reversed(lines))):
        assert soak_and_weight(text, "copy") == (7, 14)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["step double after absorb: taken *= 2"], (8 + 1) * 2),
        (["step guess before absorb: taken = 50"], 8 + 1),
        (["change step absorb:", "  taken = damage + least", "  taken *= 2"], (10 + 1) * 2),
        (["change step absorb after wound"], 8 + 1),
    ],
)
def test_a_modifier_of_the_base_keeps_its_place_when_statements_are_added(lines, expected):
    assert run(in_attack(*lines))["taken"] == expected


def test_a_modifier_on_an_input_stays_at_the_start_when_a_new_step_sets_that_input():
    base = BASE.replace('keen "A sharp edge": taken += 1', "keen: damage += 1")
    assert run(in_attack("step double before absorb: damage *= 2"), base)["taken"] == 11 * 2 - 2


def test_new_modifiers_follow_the_base_and_changed_ones_keep_their_turn():
    assert run(in_attack("modifier double: taken *= 2"))["taken"] == (8 + 1) * 2
    text = in_attack("modifier double: taken *= 2", "change modifier keen: taken += 3")
    assert run(text)["taken"] == (8 + 3) * 2


def test_a_new_modifier_needs_a_place_if_several_statements_set_its_value():
    double = "step double after absorb: taken *= 2"
    problem = str(mistake(in_attack(double, "modifier dull: taken -= 3")))
    assert "absorb" in problem and "double" in problem
    assert run(in_attack(double, "modifier dull after double: taken -= 3"))["taken"] == 18 - 3
    assert run(in_attack(double, "modifier dull before double: taken -= 3"))["taken"] == 6 * 2


def test_a_new_modifier_on_a_track_needs_a_place():
    assert "after" in mistake(in_attack("modifier bleed: hp -= 1")).hint
    assert run(in_attack("modifier bleed after wound: hp -= 1"))["hp"] == 20 - 9 - 1


def test_a_house_rule_can_join_a_group_of_the_base():
    base = BASE.replace("modifier keen", "modifier keen as edge")
    text = in_attack("modifier magic as edge: taken += 3", "modifier rust as edge: taken -= 2")
    assert run(text, base)["taken"] == 8 + 3 - 2


def test_removing_the_step_that_a_modifier_is_placed_by_is_an_error():
    base = BASE.replace("modifier keen", "modifier keen after wound")
    assert mistake(in_attack("remove step wound"), base).line >= 2
    assert run(in_attack("remove step wound", "remove modifier keen"), base)["taken"] == 8


@pytest.mark.parametrize(
    "older", ["option most_free = 3", "define blow = 1", "define flurry(x) = x"]
)
def test_a_house_rule_may_have_names_that_a_bundled_system_has_since_taken(older):
    rules = rulelang.loads(f'extends "hitting-armor"\n{older}\n')
    assert list(rules) == ["attack", "speed"]
    assert "procedure-left-out" in [each.code for each in rules.warnings]
