import json
import pickle
import random
from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from generated.choices import make_choosing
from generated.compare import make_any
from generated.trees import file_of

import rulelang


def procedure(*lines, ports="output total: number = 0", top=""):
    body = "".join(f"    {line}\n" for line in lines)
    return rulelang.loads(f"{top}\nprocedure p:\n  {ports}\n  step s:\n{body}")["p"]


def played(run, *answers):
    """The sides that were asked for each time, and the run at the end."""
    asked = []
    for answer in answers:
        asked.append(run.needs.sides)
        run = run.give(answer)
    assert run.needs is None
    return asked, run


def with_dice(run, rng):
    """Throws each die as `resolve` would with this generator."""
    while need := run.needs:
        faces = [int(rng.random() * sides) + 1 for sides in need.sides]
        run = run.give(faces if need.kind == "roll" else need.usually)
    return run


def told(action):
    try:
        found = action()
    except rulelang.RuleError as error:
        return str(error)
    return dict(found), tuple(found.trace), found.ending


def test_the_dice_that_resolve_drew_give_its_result_and_trace():
    tally = Counter()
    programs = [*map(make_any, range(70)), *(make_choosing(n, n % 2 == 0) for n in range(20))]
    for seed, program in enumerate(programs):
        main = rulelang.loads(file_of(program))["main"]
        for dice in range(2):
            rolled, thrown, ended = random.Random(dice), random.Random(dice), []

            def asked(main=main, thrown=thrown, ended=ended):
                ended.append(with_dice(main.start(), thrown))
                return ended[0].result

            expected = told(lambda main=main, rolled=rolled: main.explain(rng=rolled))
            assert told(asked) == expected, seed
            for run in ended:
                assert thrown.random() == rolled.random()
                assert run.result == main.resolve(rng=random.Random(dice))
                again = main.start(answers=json.loads(json.dumps(run.answers)))
                assert (again.result.trace, again.unused) == (run.result.trace, [])
                tally.update("roll" if "sides" in each else "choice" for each in run.answers)
            tally["failed"] += not ended
    assert tally["roll"] > 500 and tally["choice"] > 20 and tally["failed"], tally


@pytest.mark.parametrize(
    ("formula", "answers", "sides", "total"),
    [
        ("roll(2d6 + d4 + 3)", [[1, 6, 2]], [(6, 6, 4)], 12),
        ("roll(d8) * roll(d4)", [[7], 3], [(8,), (4,)], 21),
        ("roll(0d6 + 4)", [], [], 4),
        ("roll(4d6kh3)", [[1, 5, 6, 2]], [(6, 6, 6, 6)], 13),
        ("roll(d4 * d6)", [[3, 5]], [(4, 6)], 15),
        ("roll(d4 + d6!!)", [[4, 6], [6], [1]], [(4, 6), (6,), (6,)], 17),
        ("roll(explode(d6, 1) + d4)", [[6], [6, 2]], [(6,), (6, 4)], 14),
        ("roll(reroll(2d6, [1]))", [[1], [1, 4]], [(6,), (6, 6)], 5),
        ("length(rolls(extra_dice(d6)))", [[6], [2]], [(6,), (6,)], 2),
        ("roll(successes(3d10, 8))", [[8, 7, "0"]], [(10, 10, 10)], 2),
        ("roll(4dF)", [[1, 3, "+", "0"]], [(3, 3, 3, 3)], 1),
        ("roll(10 * d6 + d6)", [[3, 5]], [(6, 6)], 35),
        ("roll(dice(2, die(0 to 9)))", [[7, "7"]], [(10, 10)], 6 + 7),
        ("roll(d100)", [["00"]], [(100,)], 100),
        ("roll(die([0, 0, 5]))", [[3]], [(3,)], 5),
        ("if chance(30%) then 1 else 0", [[3]], [(10,)], 1),
        ("if chance(30%) then 1 else 0", [[4]], [(10,)], 0),
        ("sum([roll(d4) for n in 1 to 2])", [[1], [4]], [(4,), (4,)], 5),
    ],
)
def test_each_kind_of_dice_asks_for_its_faces(formula, answers, sides, total):
    asked, run = played(procedure(f"total = {formula}").start(), *answers)
    assert (asked, run.result["total"]) == (sides, total)


def test_every_way_to_answer_adds_up_to_the_odds():
    main = procedure("total = roll(keep_highest(reroll(explode(2d3, 1), [1]), 1) + dF)")
    found, pending = Counter(), [(main.start(), Fraction(1))]
    for run, chance in pending:
        if not run.needs:
            found[run.result["total"]] += chance
            continue
        ways = list(product(*(range(1, sides + 1) for sides in run.needs.sides)))
        pending += [(run.give(faces), chance / len(ways)) for faces in ways]
    assert found == dict(main.odds()["total"])


def test_a_need_says_what_the_sides_show_and_whether_it_is_rolled_again():
    main = procedure('spot = roll(die([head, leg])) "Where"', ports="output spot = leg", top=PARTS)
    need = main.start().needs
    assert (need.name, need.description, need.faces) == ("spot", "Where", (("head", "leg"),))
    assert main.start().give("Head").result["spot"] == "head"
    run = procedure("total = roll(2d6!!)").start()
    assert [each.needs.again for each in (run, run.give(6), run.give(5))] == [False, True, False]


PARTS = "choice part: head, leg"
ATTACK = rulelang.load("armor-die").default


def test_a_question_in_mid_attack():
    run = ATTACK.start({"armor": "leather"}).give([15]).give([5]).give([4])
    need = run.needs
    assert (need.kind, need.name, need.chooser) == ("choice", "raises_die", "defender")
    assert (need.options, need.usually) == ((False, True), False)
    assert "armor_roll = 4 on d6" in str(run.trace)
    # Two points buy the 6 that leather needs, and the same run can be answered either way.
    assert (run.give(True).result["hp"], run.give("no").result["hp"]) == (18, 15)
    assert pickle.loads(pickle.dumps(run)).give(True).result.to_data()["state"] == {"hp": 18}
    with pytest.raises(rulelang.RuleError, match="needs `raises_die`"):
        _ = run.result


def test_what_is_fixed_is_not_asked_and_later_changes_to_inputs_are_not_seen():
    inputs = {"armor": "leather", "hp": "2d6"}
    run = ATTACK.start(inputs, {"attack_roll": 15}, {"raises_die": False})
    inputs["armor"] = "plate mail"
    assert run.needs.name == "hp"
    assert played(run, [6, 6], [5], [4])[1].result["hp"] == 7


@pytest.mark.parametrize(
    "bad", [[0], [21], [True], [1.0], ["x"], [], [1, 2], None, {}, [10**5000]], ids=type
)
def test_a_bad_face_is_refused_by_name(bad):
    with pytest.raises(rulelang.RuleError) as caught:
        ATTACK.start().give(bad)
    (found,) = caught.value.diagnostics
    assert (found.code, found.name, found.line is None) == ("bad-answer", "attack_roll", False)


def test_an_option_must_be_offered_and_nothing_follows_the_end():
    run = procedure("me chooses total from 1 to 3 usually 1", ports="output total = 0").start()
    with pytest.raises(rulelang.RuleError, match="can't be 4"):
        run.give(4)
    with pytest.raises(rulelang.RuleError, match="is over"):
        run.give(2).give(2)


def test_a_failure_tells_the_rolls_that_followed_a_choice():
    main = procedure("me chooses bold usually no", "if bold:", "  total = 1 / (roll(d6) - 2)")
    with pytest.raises(rulelang.RuleError, match="2 on d6"):
        main.start().give(True).give(2)


def test_answers_are_matched_by_name_after_the_rules_change():
    old = procedure(
        "a = roll(d6)",
        "b = roll(d6)",
        "c = roll(d4)",
        "me chooses d from 1 to 9 usually 1",
        "total = a + b + c + d",
    )
    answers = played(old.start(), 1, 2, 3, 9)[1].answers
    new = procedure(
        *("b = roll(d6)", "c = roll(d8)", "a = roll(d6)", "me chooses d from 1 to 5 usually 1"),
        "total = 1000 * a + 100 * b + 10 * c + d",
    )
    asked, run = played(new.start(answers=answers), 8, 5)
    assert (asked, run.result["total"]) == ([(8,), ()], 1285)
    assert [each["value"] for each in run.unused] == [[3], 9]
    assert new.start(answers=run.answers).result == run.result


def test_a_battle_names_whose_roll_it_is():
    rules = rulelang.loads(
        'extends "armor-die"\nkind fighter for attack\nfighter:\n | name | hp |\n | Al | 9 |\n'
        " | Imp | 3 |\nbattle b:\n  side us targets random: al\n  side them: 2 imp\n  order random"
    )
    run = with_dice(rules["b"].start(answers=[[1], [2], [1]]), random.Random(1))
    names = [each["name"] for each in run.answers]
    assert names[:4] == ["order", "target", "al.attack_roll", "imp_1.attack_roll"]


def test_endless_asking_meets_a_limit():
    main = procedure("repeat 9000 times:", "  total += roll(d6)")
    with pytest.raises(rulelang.LimitError):
        main.start(answers=[1] * 9000)


@pytest.mark.parametrize("way", ["resolve", "explain"])
def test_a_range_of_options_may_be_longer_than_a_list(way):
    ports = "input gold = 0\n  output total = 0"
    main = procedure("me chooses total from 0 to gold usually gold", ports=ports)
    for gold in (1, 10**30):
        assert getattr(main, way)({"gold": gold})["total"] == gold
        assert getattr(main, way)({"gold": gold}, chosen={"total": 1})["total"] == 1
    assert main.odds({"gold": 10**30}, chosen={"total": 7})["total"].mean == 7
    with pytest.raises(rulelang.LimitError):
        main.start({"gold": 10**30})


@pytest.mark.parametrize("call", ["a", "z"])
def test_of_two_names_for_one_decision_the_fuller_holds(call):
    inner = "procedure q:\n  output n = 0\n  step s:\n    me chooses n from 1 to 3 usually 1"
    main = procedure(f"{call} = q()", f"total = {call}.n", top=inner)
    chosen = {"n": 2, f"{call}.n": 3}
    assert main.explain(chosen=chosen)["total"] == main.odds(chosen=chosen)["total"].mean == 3
