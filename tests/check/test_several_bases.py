"""Several `extends` lines in one file."""

import pickle
import random
from itertools import combinations, permutations
from pathlib import Path

import pytest

import rulelang
from rulelang.analysis.diff.compare import compare

BASE = (Path(__file__).parents[1] / "mistakes" / "base.rules").read_text("utf-8")
IN_ATTACK = "change procedure attack:\n  "
#: No two touch one thing.
APART = [
    "change option least_damage = 1",
    "change armor leather:\n  soak = 6",
    "armor Plate:\n  soak = 8",
    "remove armor chain_mail",
    "change kind armor:\n  cost = 5",
    "change define half(amount) = round_up(amount / 2)",
    IN_ATTACK + "modifier keen: damage += 1",
    IN_ATTACK + "modifier brutal: damage *= 2",
    IN_ATTACK + "remove modifier head_shot",
    IN_ATTACK + "input bonus = 2\n  step boost after strike:\n    hp -= bonus",
    IN_ATTACK + "step bleed after strike:\n    hp -= round_down(hp / 4)",
    IN_ATTACK + "step rally after wound:\n    hp += 1 when hp > 0 and taken == 0",
    IN_ATTACK + "change track hp = 9",
    IN_ATTACK + 'until hp == 1 "flees"',
    "procedure rest:\n  output healed = 0\n  step sleep:\n    healed = roll(d4)",
]


def files(top="", **others):
    """The top file extends `a` and `b`, and each other extends the base, unless it says."""

    def whole(text, *bases):
        lines = [] if "extends" in text else [f'extends "{base}"' for base in bases]
        return "\n".join([*lines, text, ""])

    texts = {"base": BASE} | {name: whole(text, "base") for name, text in others.items()}
    return rulelang.loads(whole(top, "a", "b"), resolver=texts.get)


def problems(top="", **others):
    with pytest.raises(rulelang.RuleError) as caught:
        files(top, **others)
    return caught.value.diagnostics


def steps(rules):
    return [step.name for step in rules.default.steps]


def test_house_rules_side_by_side_mean_what_they_mean_in_a_chain():
    rng = random.Random(1)
    groups = [*combinations(APART, 2), *(rng.sample(APART, 5) for _ in range(15))]
    for group in groups:
        named = dict(zip("abcde", group, strict=False))
        joined = files("\n".join(f'extends "{name}"' for name in named), **named)
        links = zip(["base", *named], named.items(), strict=False)
        chained = {name: f'extends "{below}"\n{text}' for below, (name, text) in links}
        chain = files(f'extends "{list(named)[-1]}"', **chained)
        # A later file's step goes right after its neighbour, but a later base's goes last there.
        if sum("after strike" in text for text in group) < 2:
            assert compare(chain, joined).changes == [], group


def test_two_house_rules_and_a_bestiary(tmp_path):
    (tmp_path / "lib").mkdir()
    texts = {
        "base": BASE,
        "keen": 'extends "./base.rules"\n' + IN_ATTACK + "modifier keen: damage += 1",
        "lib/thin": 'extends "../base.rules"\nchange option least_damage = 2',
        "lib/beasts": f'extends "../../{tmp_path.name}/base.rules"\narmor Hide:\n  soak = 8',
        "top": "".join(f'extends "./{n}.rules"\n' for n in ("keen", "lib/thin", "lib/beasts")),
    }
    for name, text in texts.items():
        (tmp_path / f"{name}.rules").write_text(text + "\n")
    rules = rulelang.load(tmp_path / "top.rules")
    assert len(rules.documents) == 5
    for each in rules, pickle.loads(pickle.dumps(rules.with_options({"least_damage": 2}))):
        taken = each.default.odds({"armor": "hide"})["taken"]
        assert taken.mean * 8 == sum(max(2, face + 1 - 4) for face in range(1, 9))


def test_what_both_add_at_one_place_runs_in_the_order_of_the_lines():
    sides = {name: IN_ATTACK + f"modifier {name}: damage {how}" for name, how in
             (("a", "+= 1"), ("b", "*= 2"))}  # fmt: skip
    for top, damage in ("", 8), ('extends "b"\nextends "a"', 7):
        assert files(top, **sides).default.resolve(rolled={"damage": 3})["taken"] == damage - 1
    assert steps(files(a=APART[9], b=APART[10])) == ["strike", "boost", "bleed", "wound"]
    assert steps(files(a=APART[10], b=APART[9])) == ["strike", "bleed", "boost", "wound"]


@pytest.mark.parametrize(
    "change",
    [
        "change option least_damage = {}",
        "change define half(amount) = amount - {}",
        "change armor leather:\n  soak = {}",
        "change kind armor:\n  soak = {}",
        IN_ATTACK + "change track hp = {}",
        IN_ATTACK + 'change until hp <= {} "down"',
        IN_ATTACK + "change modifier head_shot: damage += {}",
        IN_ATTACK + "change step strike:\n    damage = roll(d8) + {}",
    ],
)
def test_two_changes_to_one_thing_are_an_error_until_the_top_file_settles_it(change):
    sides = {"a": change.format(1), "b": change.format(2)}
    (problem,) = problems(**sides)
    assert (problem.code, problem.file, problem.line) == ("bases-disagree", "<rules>", 2)
    assert change.split()[1] in problem.hint
    for value in 1, 2, 3:
        alone = files('extends "base"\n' + change.format(value))
        assert compare(alone, files(change.format(value), **sides)).changes == []
    assert compare(files(a=sides["a"], b=""), files(a=sides["a"], b=sides["a"])).changes == []


def test_a_change_back_to_the_old_value_is_still_a_change():
    assert problems(a="change option least_damage = 0", b="change option least_damage = 2")


def test_two_fields_of_one_entry_are_two_things():
    rules = rulelang.loads(
        'extends "a"\nextends "b"',
        resolver={
            "a": 'extends "armor-value"\nchange armor leather "Boiled":\n  ac = 7',
            "b": 'extends "armor-value"\nchange armor leather "Waxed":\n  vs_piercing = 2',
        }.get,
    )
    written = rules.program.declared.entries["armor"]["leather"].written
    assert [written[key].field.span.source.name for key in ("ac", "vs_piercing")] == ["a", "b"]


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_removal_against_a_change_is_settled_either_way(order):
    texts = "remove armor chain_mail", "change armor chain_mail:\n  soak = 6"
    sides = dict(zip("ab", (texts[n] for n in order), strict=True))
    assert "One base removes" in problems(**sides)[0].message
    assert list(files(texts[0], **sides).program.declared.entries["armor"]) == ["leather"]
    kept = files(texts[1], **sides).default
    assert kept.resolve({"armor": "chain_mail"}, rolled={"damage": 8})["taken"] == 5


def test_a_file_in_between_may_settle_it():
    sides = {name: f"change option least_damage = {n}" for n, name in enumerate("ab", 1)}
    sides["both"] = 'extends "a"\nextends "b"\nchange option least_damage = 5'
    sides["later"] = 'extends "b"\narmor Plate:\n  soak = 8'
    for names in permutations(("both", "later", "a")):
        top = "\n".join(f'extends "{name}"' for name in names)
        assert files(top, **sides).options["least_damage"] == 5
    sides["again"] = 'extends "b"\nextends "a"\nchange option least_damage = 1'
    assert problems('extends "both"\nextends "again"', **sides)[0].code == "bases-disagree"


def test_a_moved_step_keeps_the_other_bases_new_lines():
    between = {"middle": IN_ATTACK + "step rest after wound:\n    hp += 1"}
    moved = 'extends "middle"\n' + IN_ATTACK + "change step rest before strike"
    edited = 'extends "middle"\n' + IN_ATTACK + "change step rest:\n    hp *= 2"
    for a, b in permutations((moved, edited)):
        rules = files(a=a, b=b, **between)
        assert steps(rules) == ["rest", "strike", "wound"]
        assert rules.default.resolve(rolled={"damage": 5})["hp"] == 12 * 2 - 4


def test_a_step_that_loses_its_place_must_be_given_one():
    between = {"middle": IN_ATTACK + "step rest after wound:\n    hp += 1"}
    moved = 'extends "middle"\n' + IN_ATTACK + "change step rest before strike"
    added = 'extends "middle"\n' + IN_ATTACK + "step bleed before rest:\n    hp -= 1"
    for a, b in permutations((moved, added)):
        (problem,) = problems(a=a, b=b, **between)
        assert "`change step bleed after" in problem.hint
        rules = files(IN_ATTACK + "change step bleed after wound", a=a, b=b, **between)
        assert steps(rules) == ["rest", "strike", "wound", "bleed"]


def test_one_name_for_two_unrelated_things_is_never_merged():
    (problem,) = problems('extends "armor-value"\nextends "armor-die"')
    assert "each declare a different" in problem.message
    for a, b in [
        ("choice beast: wolf, bear", "kind beast:\n  size = 1"),
        ("option bonus = 1", "define bonus = 1"),
    ]:
        assert "each declare a different" in problems(a=a, b=b)[0].message


def test_a_base_is_checked_without_its_neighbours():
    (problem,) = problems(a="define bonus = 2", b="change option least_damage = bonus")
    assert problem.file == "b"


def test_bases_that_break_only_together_are_mended_from_the_top():
    sides = {"a": "remove armor chain_mail", "b": "armor Elven like chain_mail:\n  soak = 5"}
    (problem,) = problems(**sides)
    assert (problem.file, problem.line) == ("<rules>", 2)
    assert problem.notes[0].startswith("Together, the bases break b:2")
    assert files("remove armor elven", **sides)


def test_the_limit_counts_all_the_files():
    sides = {f"f{n}": f"define n{n} = {n}" for n in range(10)}
    lines = [f'extends "{name}"' for name in sides]
    assert len(files("\n".join(lines[:9] * 3), **sides).documents) == 11
    with pytest.raises(rulelang.LimitError):
        files("\n".join(lines), **sides)


def test_a_circle_through_the_second_line():
    (problem,) = problems(a="", b='extends "a"\nextends "c"', c='extends "b"')
    assert problem.message.endswith("b -> c -> b.")


FIGHTERS = """extends "armor-value"
kind fighter for attack
fighter Ogre: hp = 9
fighter Orc: hp = 5
battle duel:
  side left: ogre
  side right: orc
"""


def over_fighters(**sides):
    texts = {name: f'extends "fighters"\n{text}' for name, text in sides.items()}
    return {"fighters": FIGHTERS, **texts}


def test_two_bases_may_each_change_a_side_and_the_procedure():
    a = "change battle duel:\n  side left: 2 ogre\n" + IN_ATTACK + "attacker input rage = 0"
    b = "change battle duel:\n  order random\nfighter Imp: hp = 2\n"
    b += "battle hunt:\n  side x: imp\n  side y: orc"
    joined = files("change fighter imp: rage = 1", **over_fighters(a=a, b=b))
    duel = joined.program.battles["duel"]
    assert (duel.order, len(duel.sides[0].combatants)) == ("random", 2)
    assert joined["hunt"].filled()["imp.rage"] == 1


@pytest.mark.parametrize(
    ("a", "b", "hint"),
    [
        ("change battle duel: order random", "change battle duel: order together", "`order ...`"),
        (
            "change battle duel: side left: 2 ogre",
            "change battle duel: side left: 3 ogre",
            "side left",
        ),
        (
            "change battle duel: given orc.hp = 1",
            "change battle duel: given orc.hp = 2",
            "given orc.hp",
        ),
        ("change battle duel: order random", "remove battle duel", "`remove battle duel`"),
        (IN_ATTACK + "change track hp = 1", IN_ATTACK + "change track hp = 2", "track hp"),
    ],
)
def test_two_changes_to_a_battle_are_settled_like_any_other(a, b, hint):
    (problem,) = problems(**over_fighters(a=a, b=b))
    assert hint in problem.hint
    for either in a, b:
        assert files(either, **over_fighters(a=a, b=b))


@pytest.mark.parametrize("has_examples", [*combinations("abc", 1), *combinations("abc", 2)])
def test_the_bases_examples_are_no_conflict(has_examples):
    def own(name):
        return f'example "{name}":\n  expect taken >= 0' * (name in has_examples)

    sides = {name: f'extends "c"\n{own(name)}' for name in "ab"}
    sides["b"] += "\nchange option least_damage = 1"
    rules = files(c=own("c"), **sides)
    assert rules.options["least_damage"] == 1 and not rules.program.examples


def test_nor_are_those_of_a_bundled_system():
    example = 'example "Mine":\n  expect taken >= 0'
    rules = files(
        a='extends "armor-value"\nremove armor cord', b=f'extends "armor-value"\n{example}'
    )
    assert "cord" not in rules.entries("armor")


FRAY = """\
extends "armor-value"
kind fighter for attack
fighter Aldric:
  hp = 9
fighter Ogre like aldric:
  hp = 30
battle fray:
  side us: aldric
  side them: ogre
"""
NEW_FRAY = "remove battle fray\nbattle fray:\n  side one: ogre\n  side two: aldric"
NEW_OGRE = "remove fighter ogre\nfighter Ogre:\n  hp = 20"


@pytest.mark.parametrize("order", ["ab", "ba"])
@pytest.mark.parametrize(
    ("one", "other", "said"),
    [
        (NEW_FRAY, "change battle fray:\n  side them: 2 ogre", "disagree on the battle `fray`"),
        (NEW_FRAY, "change battle fray:\n  order random", "disagree on the battle `fray`"),
        (NEW_OGRE, "change fighter ogre like aldric", "disagree on the fighter `ogre`"),
        (NEW_OGRE, "change fighter ogre:\n  armor = leather", "disagree on the fighter `ogre`"),
        (
            "remove battle fray\nprocedure fray:\n  output x = 1",
            "change battle fray:\n  order random",
            "each declare a different `fray`",
        ),
        (
            IN_ATTACK + "attacker input luck = 1",
            "change kind fighter:\n  luck = 2",
            "each declare a different `luck`",
        ),
    ],
)
def test_unrelated_things_of_one_name_are_not_mixed(one, other, said, order):
    sides = {name: f'extends "c"\n{text}' for name, text in zip(order, (one, other), strict=True)}
    (found,) = problems(c=FRAY, **sides)
    assert found.code == "bases-disagree" and said in found.message
