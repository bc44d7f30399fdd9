from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rulelang
from rulelang import Limits
from rulelang.analysis.diff.compare import compare
from rulelang.analysis.diff.moves import ENDING, FIGHT, TOGETHER
from rulelang.analysis.diff.outline import Outline
from rulelang.analysis.diff.question import DiffQuestion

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
    sides = [rulelang.loads(text, limits=limits) for text in (old, edited(*pairs, text=old))]
    question = DiffQuestion(settings)
    question.check([sides])
    return compare(*sides, question)


def changes_between(old, new):
    return compare(old, new).changes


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
        ([("spare+2", "4")], ("changed", "entry", "plate")),
        ([("aimed = no", "aimed = yes")], ("changed", "input", "aimed")),
        ([("hp <= 0", "hp < 0")], ("changed", "until", "down")),
        ([("hp -= taken", "hp -= taken + 1")], ("changed", "step", "wound")),
        (
            [("modifier aim:", "modifier aim as aiming:"), ("= 0 when", "-= 9 when")],
            ("changed", "modifier", "aim"),
        ),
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


MODIFIERS = {
    "bless": "  modifier bless as morale: bonus += 1\n",
    "song": "  modifier song as morale: damage += 2\n",
    "rage": "  modifier rage: damage *= 2\n",
    "both": "  modifier both:\n    bonus += 1\n    damage += 2\n",
    "late": "  modifier late before strike: damage += 2\n",
    "blessed": "  modifier blessed as morale: damage += 1\n",
}


def with_modifiers(names):
    lines = "".join(MODIFIERS[name] for name in names.split())
    return rulelang.loads(
        f"procedure attack:\n  input bonus = 0\n  input damage = 4\n  output taken = 0\n{lines}"
        "  step strike:\n    taken = damage when roll(d20) + bonus >= 11\n"
    )


@pytest.mark.parametrize(
    ("old", "new", "hits"),
    [
        ("bless song rage", "bless rage song", 11),
        ("both rage", "rage both", 11),
        ("late rage", "rage late", 10),
        ("blessed rage song", "rage song blessed", 10),
    ],
)
def test_the_order_in_which_modifiers_run_is_a_change(old, new, hits):
    found = compare(with_modifiers(old), with_modifiers(new))
    assert {(change.action, change.sort) for change in found.changes} == {
        ("reordered", "modifiers")
    }
    # (4 + 2) * 2 becomes 4 * 2 + 2.
    assert moves(found.effects[0]) == {((), "taken"): (Fraction(12 * hits, 20), Fraction(hits, 2))}


def test_modifiers_that_run_in_the_same_order_are_no_change():
    # A group acts where its first member stands.
    assert not changes_between(*map(with_modifiers, ("song rage blessed", "song blessed rage")))


def test_the_verdict_is_the_checked_programs_even_where_the_outline_misses_it(monkeypatch):
    monkeypatch.setattr(Outline, "_modifiers", lambda *_: None)
    found = compare(with_modifiers("song rage"), with_modifiers("rage song"))
    assert [(c.sort, c.key, c.affects_play) for c in found.changes] == [
        ("procedure", "attack", True)
    ]
    assert moves(found.effects[0]) == {((), "taken"): (6, 5)}


@pytest.mark.parametrize("pairs", [[("spare+2", "3")], [("step wound", "step hurt")]])
def test_what_is_checked_into_the_same_program_cannot_affect_play(pairs):
    found = diff(*pairs)
    assert found.changes and not any(change.affects_play for change in found.changes)


def test_dice_of_entries_make_their_order_count():
    old = edited(("hp -= taken", "hp -= rolls(dice(2, die([leather, chain_mail])))[1].soak"))
    found = diff((MAIL, ""), ("  | Leather", MAIL + "  | Leather"), old=old)
    assert [(c.action, c.sort) for c in found.changes] == [("reordered", "entries")]
    # The first is the later entry, unless both dice show the other.
    assert moves(found.effects[0])[("plate", "sword"), "hp"] == (Fraction(9, 4), Fraction(11, 4))


def test_an_added_entry_that_only_an_option_shows_is_not_called_harmless():
    old = "option wet = 0\nkind gear:\n  load = 0\ngear bag: load = 1\n"
    old += "define total = sum([each.load for each in gear])\n"
    old += "procedure p:\n  output x = total + wet\n"
    (effects,) = diff(("define", "gear cloak: load = wet\ndefine"), old=old).effects
    assert (effects.cases, effects.search.witnesses) == ([], [{"wet": "1"}])


FEATURES = """
choice part: head, thorax, belly, hip
table cover:
  | part          | bonus |
  | thorax, belly | 1     |
  | else          | 0     |
procedure p:
  track hp = 6
  input vigor = hp at start
  output x = 0
  until hp <= 0
  step s:
    x = roll(d4) + cover(hip)
    hp -= 1 + round_down(vigor / 3)
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("roll(2d4!!kh1)", "roll(keep_highest(extra_dice(2d4), 1))"),
        ("roll(explode(d4, on = 4 to 4))", "roll(explode(d4, on = 3 to 4))"),
        ("roll(extra_dice(2d4))", "roll(extra_dice(2d4, on = 3 to 4))"),
        ("highest_roll(2d4)", "lowest_roll(2d4)"),
        ("roll(4d4d1)", "roll(4d4d2)"),
        ("length(thorax to belly)", "length(thorax to hip)"),
    ],
)
def test_newer_expressions_are_noticed(old, new):
    found = diff((old, new), old=edited(("roll(d4)", old), text=FEATURES))
    assert [change.lines[:2] for change in found.changes] == [
        (f"- x = {old} + cover(hip)", f"+ x = {new} + cover(hip)")
    ]
    assert ((), "x") in moves(found.effects[0])


def test_a_run_of_members_as_a_key_is_each_of_them():
    found = diff(("| thorax, belly", "| thorax to hip"), old=FEATURES)
    assert [(d.part, d.new) for d in found.changes[0].details] == [("row hip", "1")]
    assert moves(found.effects[0]) == {((), "x"): (Fraction(5, 2), Fraction(7, 2))}
    assert not diff(("| thorax, belly", "| thorax to belly"), old=FEATURES).changes


def test_when_a_default_is_worked_out_is_a_change_to_fights():
    found = diff(("at start", "each round"), old=FEATURES)
    assert [(d.old, d.new) for d in found.changes[0].details] == [("hp at start", "hp each round")]
    # 6, 3, 0 becomes 6, 3, 1, 0.
    assert moves(found.effects[0]) == {((), FIGHT): (2, 3)}


FOUR = "procedure p:\n" + "".join(f"  output {name} = 0\n" for name in "abce")
FOUR += "  step s:\n    a = roll(d100)\n    b = roll(d100)\n    c = roll(d100)\n    e = roll(d20)\n"


def test_results_too_many_to_list_together_are_compared_apart():
    (effects,) = diff(("d20", "d12"), old=FOUR).effects
    assert moves(effects) == {((), "e"): (Fraction(21, 2), Fraction(13, 2))}
    assert not effects.not_compared


def test_results_compared_only_apart_are_not_called_the_same():
    (effects,) = diff(("roll(d20)", "21 - roll(d20)"), old=FOUR, limits=Limits(work=10**6)).effects
    assert not effects.cases and "together" in effects.not_compared[0]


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


def test_another_default_entry_moves_the_figures_of_the_default():
    attack = diff(("input armor = leather", "input armor = plate"), weapon="sword").effects[0]
    (case,) = attack.cases
    old, new = (expected_figures(soak, False, 6) for soak in (1, 3))
    assert moves(attack)[case.values, "taken"] == (old["taken"], new["taken"])
    assert attack.varied[0].values[case.values[0]] == "(its default)"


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
    assert (case.values, case.old_failure) == (("chain_mail",), None)
    assert (case.new_failure.kind, case.new_failure.message) == ("refused", "Too heavy.")
    assert attack.refused == 1
    failing = diff(("hp -= taken", "hp -= taken + 0 * luck(armor.soak - 1)")).effects[0]
    assert {(c.values[0], c.new_failure.kind) for c in failing.cases} == {("leather", "failed")}


def test_a_required_input_is_asked_for_unless_its_values_can_be_listed():
    old = "procedure p:\n  input n: whole\n  input big: flag\n  output x = if big then n else 0\n"
    (effects,) = diff(("then n", "then 2 * n"), old=old).effects
    assert effects.cases == [] and "`n`" in effects.not_compared[0]
    (effects,) = diff(("then n", "then 2 * n"), old=old, n=3).effects
    assert (moves(effects), effects.not_compared) == ({(("yes",), "x"): (3, 6)}, [])


def test_a_change_that_the_defaults_hide_is_pointed_to():
    edit = ("soak = 0 when", "soak = 1 when")
    attack = diff(edit).effects[0]
    assert (attack.cases, attack.search.witnesses) == ([], [{"aimed": "yes"}])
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
    edits = ("spare+2", "4"), ("4+   | 1", "4+ | 2"), ("round_down", "round_up")
    attack = diff(*edits, limits=Limits(cases=2)).effects[0]
    assert [case.values[0] for case in attack.cases] == ["plate", "plate"]
    assert "`cases`" in attack.not_compared[0]
    found = diff(*edits, limits=Limits(work=16_000))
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


def test_looking_through_a_procedure_counts_as_work():
    def rules(bonus):
        rows = "".join(f"  | a{n}x | {n} |\n" for n in range(600))
        text = f"kind armor:\n  ac: whole\narmor:\n  | name | ac |\n{rows}"
        text += f"procedure p:\n  input armor = a1x\n  output t = armor.ac + {bonus}\n"
        return rulelang.loads(text, limits=Limits(work=6_000))

    # The one combination would be cheap, but the procedure reads a column of 600 cells.
    (effects,) = compare(rules(1), rules(2), DiffQuestion({"armor": "a1x"})).effects
    assert [why.split(":")[0] for why in effects.not_compared] == ["The odds", "Other settings"]
    assert not effects.cases
