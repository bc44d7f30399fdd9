from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rulelang
from rulelang import Limits
from rulelang.analysis.diff.changes import changes_between
from rulelang.analysis.diff.compare import compare
from rulelang.analysis.diff.moves import ENDING, FIGHT, TOGETHER

BASE = """
choice type: edge, point, blunt
option least = 0
define spare = 1
define half(x) = round_down(x / 2)
table luck:
  | roll | bonus |
  | 1-3  | 0     |
  | 4+   | 1     |
kind armor:
  soak = 0
  weak_to: list of type = []
  bulk = soak * 2
kind weapon:
  damage: dice
  type: type
armor:
  | name       | soak    | weak_to      |
  | Leather    | 1       | point        |
  | Chain Mail | 2       | point, blunt |
  | Plate      | spare+2 |              |
weapon:
  | name   | damage | type  |
  | Dagger | d4     | point |
  | Sword  | d6     | edge  |
procedure attack:
  input armor = leather
  input weapon = sword
  input aimed = no
  track hp = 4
  output taken = 0
  until hp <= 0 "down"
  until hp > 99 "mighty"
  step swing "Roll":
    blow = roll(weapon.damage)
  step absorb:
    soak = armor.soak
    taken = max(least, blow - soak)
  modifier weak: soak = half(soak) when weapon.type in armor.weak_to
  modifier aim: soak = 0 when aimed
  step wound:
    hp -= taken
procedure fortune:
  output bonus = 0
  step throw: bonus = luck(roll(d6))
example "Mail stops 2":
  given armor = chain_mail
  rolled blow = 5
  expect taken == 3
example "Leather stops 1" of attack:
  rolled blow = 5
  expect taken == 4
"""
MAIL = "  | Chain Mail | 2       | point, blunt |\n"
WEAK = "  modifier weak: soak = half(soak) when weapon.type in armor.weak_to\n"
FORTUNE = BASE[BASE.index("procedure fortune") : BASE.index("example")]


def edited(*pairs, text=BASE):
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new, 1)
    return text


def diff(*pairs, old=BASE, limits=None, **settings):
    sides = (rulelang.loads(text, limits=limits) for text in (old, edited(*pairs, text=old)))
    return compare(*sides, settings)


def moves(effects):
    return {
        (case.values, move.of): (move.old, move.new)
        for case in effects.cases
        for move in case.moves
    }


def house(text):
    return rulelang.loads(f'extends "base"\n{text}\n', resolver={"base": BASE}.get)


@pytest.mark.parametrize(
    "pairs",
    [
        [("option least = 0", "# A note\n\nOPTION  Least=+0  # another")],
        [("max(least, blow - soak)", "max(  # never less\n      least, (blow − soak))")],
        [("Chain Mail", "chain-mail"), ("| d6 ", "| 1D6")],
        [("option least = 0\n", ""), ("procedure attack", "option least = 0\nprocedure attack")],
        [(MAIL, ""), ("  | Leather", MAIL + "  | Leather")],
        [
            (MAIL, ""),
            (
                "weapon:\n  |",
                "armor chain_mail:\n  weak_to = [point, blunt]\n  soak = 2\nweapon:\n  |",
            ),
        ],
        [("  | Plate      | spare+2 |              |\n", "armor plate: soak = spare + 2\n")],
        [("spare+2 |  ", "spare+2 | []")],
        [("  | 1-3  | 0     |\n  | 4+   | 1     |", "  | 4+ | 1 |\n  | 1 to 3 | 0 |")],
        [("input aimed = no", "input aimed: flag = false")],
        [("  input aimed = no\n", ""), ("  output taken", "  input aimed = no\n  output taken")],
        [(WEAK, ""), ("  step swing", WEAK + "  step swing")],
        [('example "Mail stops 2":', 'example "Mail stops 2" of attack:')],
    ],
)
def test_layout_spelling_and_order_do_not_count(pairs):
    assert diff(*pairs).changes == []


def test_a_house_rule_and_the_same_edit_to_the_base_are_alike():
    ours = house("change armor leather: soak = 3\nchange procedure attack:\n  remove modifier aim")
    theirs = edited(("| 1       |", "| 3 |"), ("  modifier aim: soak = 0 when aimed\n", ""))
    assert changes_between(ours, rulelang.loads(theirs)) == []


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        ([("least = 0", "least = 1")], ("changed", "option", "least")),
        ([("least = 0", "least: whole from 0 = 0")], ("changed", "option", "least")),
        ([("round_down", "round_up")], ("changed", "formula", "half")),
        ([("| 4+   | 1", "| 4+   | 2")], ("changed", "table", "luck")),
        ([("edge, point", "point, edge")], ("changed", "choice", "type")),
        ([("spare+2", "3")], ("changed", "entry", "plate")),
        ([("aimed = no", "aimed = yes")], ("changed", "input", "aimed")),
        ([("hp <= 0", "hp < 0")], ("changed", "until", "down")),
        ([("hp -= taken", "hp -= taken + 1")], ("changed", "step", "wound")),
        ([("modifier aim:", "modifier aim after absorb:")], ("changed", "modifier", "aim")),
        ([("  soak = 0\n", "  soak = 0\n  cost = 1\n")], ("added", "field", "cost")),
        ([(FORTUNE, "")], ("removed", "procedure", "fortune")),
        (
            [(WEAK, ""), ("  step wound", WEAK + "  step wound")],
            ("reordered", "modifiers", "after step absorb sets soak"),
        ),
        (
            [('  until hp <= 0 "down"\n', ""), ('"mighty"', '"mighty"\n  until hp <= 0 "down"')],
            ("reordered", "endings", ""),
        ),
        (
            [
                (FORTUNE, ""),
                ("procedure attack", FORTUNE + "procedure attack"),
            ],
            ("changed", "ruleset", ""),
        ),
    ],
)
def test_each_change_is_named_once(pairs, expected):
    old = BASE.replace('2":', '2" of attack:')
    changes = diff(*pairs, old=old).changes
    assert [(c.action, c.sort, c.key, c.affects_play) for c in changes] == [(*expected, True)]


def test_moving_a_step_is_a_change_with_an_effect():
    found = compare(
        rulelang.loads(BASE), house("change procedure attack:\n  change step wound before absorb")
    )
    assert [(c.action, c.sort) for c in found.changes] == [("reordered", "steps")]
    assert moves(found.effects[0])[("leather", "sword"), "hp"] == (4 - Fraction(15, 6), 4)


def test_the_order_of_entries_counts_where_they_are_ranked():
    old = edited(("hp -= taken", "hp -= taken + rank(armor)"))
    found = diff((MAIL, ""), ("  | Leather", MAIL + "  | Leather"), old=old)
    assert [(c.action, c.sort) for c in found.changes] == [("reordered", "entries")]
    assert {case.values[0] for case in found.effects[0].cases} == {"leather", "chain_mail"}


def test_rewording_is_told_and_nothing_is_run():
    found = diff(('"Roll"', '"Swing"'), ("taken == 4", "taken >= 4"))
    assert [(c.sort, c.affects_play) for c in found.changes] == [
        ("step", False),
        ("example", False),
    ]
    assert (found.effects, found.examples) == ((), None)


def test_a_changed_cell_is_told_apart_from_what_follows_from_it():
    (change,) = diff(("| 2       |", "| 4 |")).changes
    details = [(d.part, d.old, d.new, d.follows) for d in change.details]
    assert details == [("soak", "2", "4", False), ("bulk", "4", "8", True)]


def test_a_changed_step_shows_only_the_lines_near_the_change():
    old = edited(("    hp -= taken\n", "".join(f"    hp -= {n}\n" for n in range(9))))
    (change,) = diff(("hp -= 4", "hp += (  # healed\n4)"), old=old).changes
    assert change.lines == ("  hp -= 3", "- hp -= 4", "+ hp += ( 4)", "  hp -= 5")


def expected_figures(soak, is_weak, sides):
    """The mean damage of the attack in BASE, and the mean length of its fight."""
    hits = [max(0, face - (soak // 2 if is_weak else soak)) for face in range(1, sides + 1)]
    rounds = {}
    for hp in range(1, 5):
        onward = sum(rounds.get(hp - hit, 0) for hit in hits if hit)
        rounds[hp] = Fraction(sides + onward, sum(map(bool, hits))) if any(hits) else 0
    return {"taken": Fraction(sum(hits), sides), FIGHT: rounds[4] or None}


@pytest.mark.parametrize("soak", [0, 3, 6])
def test_one_cell_moves_exactly_the_right_figures(soak):
    attack, fortune = diff(("| 2       |", f"| {soak} |")).effects
    expected = {}
    for weapon, is_weak, sides in (("dagger", True, 4), ("sword", False, 6)):
        old, new = (expected_figures(each, is_weak, sides) for each in (2, soak))
        expected |= {
            (("chain_mail", weapon), of): (old[of], new[of]) for of in old if old[of] != new[of]
        }
    assert {k: v for k, v in moves(attack).items() if k[1] in ("taken", FIGHT)} == expected
    assert (attack.total, fortune.cases) == (6, [])


@settings(max_examples=25)
@given(
    st.sampled_from(["| 1       |", "| 2       |", "| spare+2 |"]),
    st.sampled_from(
        [
            "0",
            "leather.soak",
            "chain_mail.bulk",
            "sum([each.soak for each in armor_list])",
            "stand_in().soak",
            "stand_in(armor = armor).soak",
            "spare_suit.soak",
        ]
    ),
)
def test_no_combination_that_moves_is_skipped(cell, reading):
    old = edited(
        ("hp -= taken", f"hp -= taken + {reading}"),
        (
            "  input aimed",
            "  input armor_list = [plate]\n  input aimed" if "list" in reading else "  input aimed",
        ),
    )
    old += "define spare_suit = plate\n" * ("suit" in reading)
    old += "procedure stand_in:\n  input armor = chain_mail\n  output soak = armor.soak\n"
    sides = [rulelang.loads(text) for text in (old, edited((cell, "| 5 |"), text=old))]
    expected = {
        (armor, weapon)
        for armor, weapon in product(["leather", "chain_mail", "plate"], ["dagger", "sword"])
        for inputs in [{"armor": armor, "weapon": weapon}]
        if dict(sides[0].default.odds(inputs).joint) != dict(sides[1].default.odds(inputs).joint)
    }
    assert {case.values for case in compare(*sides).effects[0].cases} == expected


def one_case(old, new):
    (case,) = compare(rulelang.loads(old), rulelang.loads(new)).effects[0].cases
    return [(m.of, m.statistic, m.value, m.old, m.new, m.same_mean) for m in case.moves]


def test_a_spread_that_moves_under_the_same_mean_is_an_effect():
    text = "procedure p:\n  output x = 0\n  step s: x = roll({})\n"
    found = one_case(text.format("2d6"), text.format("d11 + 1"))
    assert found == [("x", "chance", "7", Fraction(1, 6), Fraction(1, 11), True)]


def test_results_that_only_go_together_differently_are_an_effect():
    text = "procedure p:\n  output x = 0\n  output y = 0\n  step s:\n    x = roll(d2)\n    y = {}\n"
    found = one_case(text.format("x"), text.format("3 - x"))
    assert found == [(TOGETHER, "chance", "x = 1, y = 1", Fraction(1, 2), 0, False)]


def test_a_fight_whose_length_spreads_under_the_same_mean_is_an_effect():
    text = "procedure p:\n  track hp = 3\n  until hp <= 0\n  step s:\n    hp -= {}\n"
    # Both first blows do 1. After that, two more are sure; or each is an even chance to finish.
    found = one_case(text.format(1), text.format("if hp == 3 then 1 else roll(die([0, 2]))"))
    assert found == [(FIGHT, "chance", "3", 1, Fraction(1, 4), True)]


def test_a_fight_that_ends_another_way_is_an_effect():
    text = 'procedure p:\n  track n = 0\n  until n > {} "won"\n  until n > 0 "lost"\n'
    text += "  step s: n = roll(d4)\n"
    found = one_case(text.format(1), text.format(3))
    assert found == [
        (ENDING, "chance", "won", Fraction(3, 4), Fraction(1, 4), False),
        (ENDING, "chance", "lost", Fraction(1, 4), Fraction(3, 4), False),
    ]


def test_an_added_entry_has_figures_and_a_removed_one_has_none():
    found = diff(("Plate     ", "Scale"))
    assert [(c.action, c.key) for c in found.changes] == [("added", "scale"), ("removed", "plate")]
    attack = found.effects[0]
    assert [(c.values, c.is_new) for c in attack.cases] == [
        (("scale", "dagger"), True),
        (("scale", "sword"), True),
    ]
    for of, figure in expected_figures(3, False, 6).items():
        assert moves(attack)[("scale", "sword"), of] == (None, figure)


def test_refusals_and_failures_on_one_side_are_effects():
    rule = '    require armor.soak < {} else "Too heavy."\n    blow = '
    old = edited(("    blow = ", rule.format(3)))
    attack = diff(("soak < 3", "soak < 2"), old=old, weapon="sword").effects[0]
    (case,) = attack.cases
    assert (case.values, case.old_trouble) == (("chain_mail",), None)
    assert (case.new_trouble, attack.refused) == (("refused", "Too heavy."), 1)
    failing = diff(("hp -= taken", "hp -= taken + 0 * luck(armor.soak - 1)")).effects[0]
    assert {(c.values[0], c.new_trouble.sort) for c in failing.cases} == {("leather", "fails")}


def test_a_required_input_is_asked_for_unless_its_values_can_be_listed():
    old = "procedure p:\n  input n: whole\n  input big: flag\n  output x = if big then n else 0\n"
    (effects,) = diff(("then n", "then 2 * n"), old=old).effects
    assert effects.cases == [] and "`n`" in effects.not_compared[0]
    (effects,) = diff(("then n", "then 2 * n"), old=old, n=3).effects
    assert (moves(effects), effects.not_compared) == ({(("yes",), "x"): (3, 6)}, [])


def test_a_change_that_the_defaults_hide_is_pointed_to():
    edit = ("soak = 0 when", "soak = 1 when")
    attack = diff(edit).effects[0]
    assert (attack.cases, attack.moves_with) == ([], ["aimed=yes"])
    found = moves(diff(edit, aimed=True).effects[0])
    assert found[("plate", "sword"), "taken"] == (Fraction(21, 6), Fraction(15, 6))


def test_an_option_is_set_on_both_sides():
    found = diff(("least = 0", "least = 1"), least=2)
    assert len(found.changes) == 1 and not any(effects.cases for effects in found.effects)


@pytest.mark.parametrize("settings", [{"aimd": True}, {"aimed": "perhaps"}, {"armor": "silk"}])
def test_a_bad_setting_is_an_error_even_when_nothing_changed(settings):
    with pytest.raises(rulelang.RuleError):
        diff(**settings)


def test_what_a_limit_leaves_out_is_told_and_touched_entries_go_first():
    edits = ("spare+2", "4"), ("4+   | 1", "4+ | 2")
    attack = diff(*edits, limits=Limits(cases=2)).effects[0]
    assert [case.values[0] for case in attack.cases] == ["plate", "plate"]
    assert "`cases`" in attack.not_compared[0]
    found = diff(*edits, limits=Limits(work=12_000))
    assert "`work`" in found.effects[0].not_compared[0] and "`work`" in found.examples.not_run
    assert moves(found.effects[1]) == {((), "bonus"): (Fraction(1, 2), 1)}


def test_a_fight_too_large_to_solve_leaves_the_odds_compared():
    old = edited(("hp = 4", "hp = 90"))
    attack = diff(("least = 0", "least = 1"), old=old, limits=Limits(states=40)).effects[0]
    assert {of for _, of in moves(attack)} == {"taken", "hp"}
    assert "fights of 6" in attack.not_compared[0] and "`states`" in attack.not_compared[0]


def broken(found):
    return [(each.title, each.state) for each in found.examples.broken]


def test_old_examples_are_run_even_if_the_new_file_mends_or_drops_them():
    found = diff(("| 2       |", "| 3 |"), ("taken == 3", "taken == 2"))
    assert broken(found) == [("Mail stops 2", "fails")]
    assert "is 2" in found.examples.broken[0].reason.message


def test_an_example_that_names_what_is_gone_does_not_hide_the_others():
    ours = house("remove armor chain_mail\nchange armor leather: soak = 2")
    assert broken(compare(rulelang.loads(BASE), ours)) == [
        ("Mail stops 2", "no longer fits"),
        ("Leather stops 1", "fails"),
    ]


def test_an_example_that_was_already_failing_is_marked():
    found = diff(("least = 0", "least = 1"), old=edited(("taken == 4", "taken == 9")))
    assert broken(found) == [("Leather stops 1", "failed before too")]


def test_an_example_stays_with_its_procedure_when_another_comes_first():
    found = diff(
        (FORTUNE, ""),
        ("procedure attack", FORTUNE + "procedure attack"),
        ('2":', '2" of attack:'),
    )
    assert (found.examples.total, broken(found)) == (2, [])


def test_huge_values_are_told_apart_without_being_written_out():
    def rules(last):
        return rulelang.loads(
            f'define word = "{"x" * 9000}"\n'
            "define row = [word for a in 1 to 900]\n"
            f'define rows = [row for b in 1 to 9] + [["{last}"]]\n'
            "define copy = rows\n"
        )

    assert changes_between(rules("a"), rules("a")) == []
    _, copy = changes_between(rules("a"), rules("b"))
    assert [(d.new, d.follows) for d in copy.details] == [("rows (= a long list of 10)", True)]
