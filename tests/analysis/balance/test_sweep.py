from fractions import Fraction

import pytest
from balance_rules import BLOW, VARIANT

import rulelang
from rulelang.analysis.balance.fight_question import FightQuestion
from rulelang.analysis.balance.odds_question import OddsQuestion
from rulelang.analysis.balance.sweep import Resources, Sweep
from rulelang.analysis.case import Case

RULES = rulelang.loads(BLOW, name="blow")
BOTH = [RULES, rulelang.loads(VARIANT, name="variant")]


def mean_taken(case, budget):
    return case.pipeline.odds(case.inputs, "taken", meter=budget.exact)["taken"].mean


def means(sweep):
    return [cell.gap.kind if cell.gap else cell.answer for cell in sweep.run(mean_taken)]


@pytest.mark.parametrize(
    ("name", "choices", "labels"),
    [
        ("armor", None, ["Bare", "Chain Mail", "Plate"]),
        ("Armor", "plate, chain-mail,Chain Mail,", ["Plate", "Chain Mail"]),
        ("size", "large..medium", ["large", "medium"]),
        ("charge", None, ["no", "yes"]),
        ("grade", None, ["1", "2", "3"]),
        ("bonus", "−2..0,+5", ["-2", "-1", "0", "5"]),
        ("bonus", "10..0:4", ["10", "6", "2"]),
        ("bonus", range(2), ["0", "1"]),
        ("share", "0..50%:0.25,1/3", ["0", "0.25", "0.5", "1/3"]),
        ("damage", "d4,dice(2, d6),3", ["d4", "2d6", "3"]),
        ("extra", "[1,2],[]", ["[1, 2]", "[]"]),
        ("least", "0..1", ["0", "1"]),
        ("armor", [{"soak": 1}, {"soak": 2}], ["1: custom", "2: custom"]),
    ],
)
def test_ways_to_write_values(name, choices, labels):
    assert list(Sweep([RULES], {name: choices}).axes[0].labels) == labels


@pytest.mark.parametrize(
    ("by", "settings", "message"),
    [
        ({"armr": None}, {}, "Did you mean `armor`"),
        ({"armor": "bark"}, {}, "no armor called `bark`"),
        ({"bonus": None}, {}, "--by bonus=0..10"),
        ({"bonus": "1.."}, {}, "can't read `1..`"),
        ({"bonus": "1..5:0"}, {}, "can't read"),
        ({"damage": "d4..d8"}, {}, "can't read"),
        ({"bonus": []}, {}, "no values"),
        ({"bonus": "1"}, {"Bonus": 2}, "both set and varied"),
        ({"bonus": "0..999999999999"}, {}, "`cases` limit"),
        ({"bonus": "0..100", "share": "0..100"}, {}, "`cases` limit"),
    ],
)
def test_mistakes(by, settings, message):
    with pytest.raises(rulelang.RuleError, match=message):
        Sweep([RULES], by, settings)


def test_options_and_inputs_cross_with_the_last_axis_fastest():
    # A d4 less 0, 2 and 4, raised to at least 0 and then to at least 1.
    quarters = [1 + 2 + 3 + 4, 1 + 2, 0, 1 + 2 + 3 + 4, 1 + 1 + 1 + 2, 4]
    found = means(Sweep([RULES], {"least": "0,1", "armor": None}))
    assert found == [Fraction(n, 4) for n in quarters]
    assert means(Sweep([RULES], {"armor": None}, {"least": 1})) == found[3:]


def test_a_refused_cell_leaves_the_rest():
    sweep = Sweep([RULES], {"armor": "plate,bare"}, {"charge": True})
    refused, answered = sweep.run(mean_taken)
    assert (refused.gap.kind, refused.gap.message) == ("refused", "No charging in plate.")
    assert answered.answer == Fraction(5, 2)


def test_rulesets_are_the_first_axis_and_may_lack_an_entry():
    sweep = Sweep(BOTH, {"armor": None})
    assert sweep.labels((1, 3)) == ["variant", "Bark"]
    quarters = [Fraction(n, 4) for n in (10, 3, 0, 10, 3, 1, 6)]
    assert means(sweep) == [*quarters[:3], "missing", *quarters[3:]]


def test_a_value_that_only_some_have_cant_be_compared():
    with pytest.raises(
        rulelang.RuleError, match="Only `variant` has the armor `bark`; `blow` does"
    ):
        Sweep(BOTH, {}, {"armor": "Bark"})


def test_a_slip_for_a_name_that_only_some_have():
    with pytest.raises(rulelang.RuleError, match="Did you mean `luck`"):
        Sweep(BOTH, {}, {"luk": 1})


COSTLY = "sum([sum([a * b for a in 1 to 100]) for b in 1 to 100])"


def test_switching_an_option_pays_for_the_constants():
    # Each switch multiplies 10,000 times.
    limits = rulelang.Limits(work=1_000_000)
    rules = rulelang.loads(f"{BLOW}\ndefine costly = {COSTLY}\n", limits=limits)
    cheap = rulelang.loads(f"{BLOW}\n# define costly = {COSTLY}\n", limits=limits)
    assert "too_large" not in means(Sweep([cheap], {"least": "1..70"}))
    found = means(Sweep([rules], {"least": "1..70"}))
    assert (found[0], found[-1]) == (Fraction(5, 4), "too_large")


@pytest.mark.parametrize("shape", ["{0}+{1}", "{0}+{1}..{0}+{1}"])
def test_the_values_of_an_axis_share_the_work_of_one_run(shape):
    words = [shape.format(COSTLY, n) for n in range(400)]
    assert Sweep([RULES], {"bonus": words[0]}).axes[0].values == (5050**2,)
    with pytest.raises(rulelang.LimitError, match="`run_work` limit"):
        Sweep([RULES], {"bonus": ",".join(words)})


@pytest.mark.parametrize("name", ["bonus", "least"])
def test_a_sweep_stops_when_its_work_is_spent_and_keeps_what_it_has(name):
    rules = rulelang.loads(BLOW, limits=rulelang.Limits(work=20_000))
    sweep = Sweep([rules], {name: "0..5000"})
    cells = sweep.run(mean_taken)
    assert (cells[0].answer, cells[-1].gap.kind) == (Fraction(3, 4), "too_large")
    assert f" of 5,001: {name} = " in str(sweep.first_error(cells))


def test_a_patient_sweep_goes_further():
    rules = rulelang.loads(BLOW, limits=rulelang.Limits(work=20_000))
    left_out = [
        means(Sweep([rules], {"bonus": "1..5000"}, resources=Resources(times))).count("too_large")
        for times in (1, 2)
    ]
    assert left_out[0] > left_out[1] > 0


def test_cells_that_are_alike_are_asked_once():
    asked = []

    def ask(case, budget):
        asked.append(case.pipeline.ruleset.name)
        return mean_taken(case, budget)

    assert [cell.answer for cell in Sweep(BOTH, {"luck": "0..2"}).run(ask)] == [Fraction(3, 4)] * 6
    assert asked == ["blow", "variant", "variant", "variant"]


@pytest.mark.parametrize(
    ("question", "idle"),
    [(OddsQuestion(["taken"]), "hp"), (FightQuestion(3, in_full=True), "size")],
)
def test_an_input_that_cannot_matter_adds_no_questions(question, idle):
    by = {"bonus": "0..1", idle: "1..3" if idle == "hp" else None}
    cells = question.over(Sweep([RULES], by)).cells
    assert len({id(cell.answer) for cell in cells}) == 2
    for cell in cells:
        assert cell.answer == question.over(Sweep([RULES], None, cell.inputs)).first()


def test_an_input_that_only_refuses_or_fails_still_matters():
    sweep = Sweep([RULES], {"charge": None, "grade": "1,0"}, {"armor": "plate"})
    kinds = [cell.gap and cell.gap.kind for cell in OddsQuestion(["hurt"]).over(sweep).cells]
    assert kinds == [None, "failed", "refused", "failed"]


def test_independent_outputs_need_no_joint_table():
    names = [f"x{n}" for n in range(12)]
    outputs = "".join(f"  output {name}: whole\n" for name in names)
    rolls = "".join(f"    {name} = roll(d20) + {n}\n" for n, name in enumerate(names))
    rules = rulelang.loads(f"procedure p:\n{outputs}  step s:\n{rolls}")
    meter = rulelang.Meter(rulelang.Limits(work=200_000))
    found = OddsQuestion(names).ask(Case(rules.default, {}), meter)
    assert [found[name].mean for name in names] == [Fraction(21, 2) + n for n in range(12)]


def test_outputs_that_share_dear_dice_are_not_each_paid_for():
    names = [f"x{n}" for n in range(12)]
    outputs = "".join(f"  output {name}: whole\n" for name in names)
    sums = "".join(f"    {name} = x + {n}\n" for n, name in enumerate(names))
    dear = "    x = mod(roll(d300) * roll(d300), 2)\n"
    pipeline = rulelang.loads(f"procedure p:\n{outputs}  step s:\n{dear}{sums}").default
    limits, spent = rulelang.Limits(), []
    for of in (names[:1], names):
        found = OddsQuestion(of).ask(Case(pipeline, {}), meter := rulelang.Meter(limits))
        spent.append(limits.work - meter.left)
    assert found["x11"].mean == 11 + Fraction(1, 4)
    assert spent[1] < 6 * spent[0]


def test_one_fight_is_charged_to_the_callers_meter():
    meter = rulelang.Meter(rulelang.Limits())
    found = FightQuestion(2).ask(Case(RULES.default, {"armor": "bare"}), meter)
    # Any roll but a 1 takes both hit points.
    assert found.listed.ends_on == {1: Fraction(3, 4), 2: Fraction(1, 4)}
    assert meter.spent > 0
