"""A fight in floats is within its stated error of the exact one, whichever solver takes it."""

import pickle
import subprocess
import sys
from collections import Counter
from fractions import Fraction
from math import comb, prod

import pytest
from engine.fight.made_up import make_fight
from generated.compare import make_any
from generated.trees import file_of

import rulelang
from rulelang.engine.fight.floats import arrays, following, iteration, network, reduction
from rulelang.engine.fight.floats import solver as floats
from rulelang.limits import OverLimit

ROUNDS = 12
LIMITS = rulelang.Limits(work=10_000_000)
#: The first sends a small fight to the arrays. The rest make them do all that a large one needs.
AS_IF_LARGE = [
    (floats, "SMALL", -1),
    (arrays, "_BLOCK", 2),
    (arrays, "_MOST_AT_ONCE", 8),
    (arrays, "_FEW_CELLS", 1),
    (arrays, "_STEP_CELLS", 0),
    (network, "_MANY_LINKS", 1),
    (network, "_cost", lambda nodes, sizes: 1e6 * (9 - sizes.count(1) / 10)),
]


def attempt(action):
    try:
        return action()
    except rulelang.RuleError as error:
        return error


def assert_within_error(found, exact):
    error = found.error
    assert 0 <= error <= 1e-9
    assert (found.mean is None, found.never > 0) == (exact.mean is None, exact.never > 0)
    if exact.mean is not None:
        assert abs(Fraction(found.mean) - exact.mean) <= error * exact.mean
    pairs = [(found.never, exact.never), (found.unfinished, exact.unfinished)]
    pairs += [(found.endings[label], chance) for label, chance in exact.endings.items()]
    assert not any(exact.endings[label] for label in found.ruled_out)
    tables = [(found.endings_on(label), exact.endings_on(label)) for label in exact.endings]
    for ours, theirs in [(found.ends_on, exact.ends_on), *tables]:
        assert ours.keys() <= theirs.keys()
        pairs += [(ours.get(number, 0), chance) for number, chance in theirs.items()]
    assert max(abs(Fraction(ours) - theirs) for ours, theirs in pairs) <= error
    for percent in (0, 25, 50, 90, 100):
        if exact.unfinished - exact.never < 0.1:
            assert found.percentile(percent) == exact.percentile(percent)


@pytest.fixture
def paths(monkeypatch):
    """Counts the calls that mark each path through the solvers, by whether they gave anything."""
    tally = Counter()

    def watch(module, name):
        real = getattr(module, name)

        def counted(*args):
            found = real(*args)
            tally[name, bool(found)] += 1
            return found

        monkeypatch.setattr(module, name, counted)

    for name in ("_longest", "reachable", "closed_box"):
        watch(iteration, name)
    watch(reduction, "_eliminate")
    watch(network, "_joined")
    watch(iteration, "_Decay")
    return tally


def compare(pipeline, monkeypatch, tally, **asked):
    exact = attempt(lambda: pipeline.fight(rounds=ROUNDS, **asked))
    if isinstance(exact, rulelang.LimitError):
        return
    for settings in ([], AS_IF_LARGE[:1], AS_IF_LARGE):
        with monkeypatch.context() as patch:
            for setting in settings:
                patch.setattr(*setting)
            found = attempt(lambda: pipeline.fight(rounds=ROUNDS, exact=False, **asked))
        if isinstance(exact, rulelang.RuleError):
            assert isinstance(found, rulelang.RuleError) and type(found) is not rulelang.LimitError
            assert bool(found.diagnostics[0].notes) == bool(exact.diagnostics[0].notes)
            tally["fails"] += 1
            continue
        if isinstance(found, Exception):
            raise found
        assert_within_error(found, exact)
        sort = "may stall" if exact.mean is None else "barely ends" if exact.mean > 999 else "ends"
        tally[found.method if found.error else "exact", sort] += 1


def test_made_up_fights(monkeypatch, paths):
    for seed in range(200):
        rules = rulelang.loads(make_fight(seed), limits=LIMITS)
        compare(rules["main"], monkeypatch, paths)
    wanted = [
        *(("elimination", sort) for sort in ("ends", "may stall", "barely ends")),
        *(("iteration", sort) for sort in ("ends", "may stall")),
        *(
            (name, gave)
            for name in ("_longest", "reachable", "closed_box")
            for gave in (True, False)
        ),
        ("_eliminate", True),
        ("_joined", True),
        ("_Decay", True),
        "fails",
    ]
    assert min(paths[path] for path in wanted) >= 4, paths


def test_generated_programs(monkeypatch):
    tally = Counter()
    for seed in range(0, 240, 3):
        rules = rulelang.loads(file_of(make_any(seed)), limits=LIMITS)
        compare(rules["main"], monkeypatch, tally)
    assert min(tally["iteration", "ends"], tally["iteration", "may stall"]) >= 5, tally


def rules_of(ports, body):
    lines = [*ports.split("; "), "step s:", *(f"  {line}" for line in body.split("; "))]
    return "procedure main:\n" + "".join(f"  {line}\n" for line in lines)


def pipeline_of(ports, body):
    return rulelang.loads(rules_of(ports, body)).default


RACE = (
    'track a = 200; track b = 200; until b <= 0 "a wins"; until a <= 0 "b wins"',
    "b -= 1 when chance(1/2); stop when b <= 0; a -= 1 when chance(1/2)",
)


def test_a_large_race_agrees_with_the_negative_binomial():
    def falls_on(number):
        return Fraction(comb(number - 1, 199), 2**number)

    standing, mean, ties = Fraction(1), Fraction(200), Fraction(0)
    for number in range(200, 900):
        standing -= falls_on(number)
        mean, ties = mean + standing**2, ties + falls_on(number) ** 2
    fight = pipeline_of(*RACE).fight(exact=False)
    assert fight.method == "iteration" and 0 < fight.error <= 1e-9
    assert abs(fight.mean - mean) <= fight.error * mean
    assert abs(fight.endings["a wins"] - (1 + ties) / 2) <= fight.error
    assert (fight.never, fight.percentile(100)) == (0, None)


@pytest.mark.parametrize("small", [1_000_000, -1])
class TestEitherSolver:
    @pytest.fixture(autouse=True)
    def choose(self, monkeypatch, small):
        monkeypatch.setattr(floats, "SMALL", small)

    #: The two always add up to 6, which neither track's own values show.
    PORTS = "track a = 6; track b = 0; output out = 0; until a == 0"
    BODY = "moved = roll(d2) - 1; a -= moved; b += moved; out = round_down(1 / (a + {}))"

    def test_a_failure_that_the_dice_cannot_reach_is_no_error(self):
        fight = pipeline_of(self.PORTS, self.BODY.format("b - 5")).fight(exact=False)
        assert fight.mean == pytest.approx(12, rel=1e-9)

    def test_one_that_they_can_reach_has_its_inputs_and_rolls(self):
        with pytest.raises(rulelang.RuleError, match="divides by zero") as raised:
            pipeline_of(self.PORTS, self.BODY.format("2 * b - 10")).fight(exact=False)
        inputs, rolls = raised.value.diagnostics[0].notes
        assert inputs == "Inputs: a = 3, b = 3" and "2" in rolls

    def test_a_stall_too_unlikely_for_a_float_still_counts(self):
        body = (
            "stop when hp == 99; hp -= 1; hp = 99 when chance(1 / 1" + "0" * 200 + ") and hp == 5"
        )
        body += " and chance(1 / 1" + "0" * 200 + ")"
        fight = pipeline_of("track hp = 9; until hp == 0", body).fight(exact=False)
        assert fight.error and fight.mean is None and 0 < fight.never <= fight.error

    def test_a_tie_is_settled_exactly_even_in_another_process(self):
        attack = pipeline_of("track hp = 1; until hp <= 0", "hp -= 1 when roll(d10) > 5")
        inputs = {"hp": 30}
        fight = attack.fight(inputs, exact=False)
        inputs["hp"] = 1
        # Of 59 throws, 30 or more succeed just half the time.
        assert pickle.loads(pickle.dumps(fight)).median == 59


def test_a_fight_that_barely_ends_keeps_its_digits():
    """Climbing from k to k + 1 takes 1 + 9 + ... + 9**k steps up, each a tenth of the rounds."""
    body = "x = if chance(1/10) then x + 1 else max(0, x - 1)"
    fight = pipeline_of("track x = 0; until x == 150", body).fight(exact=False)
    mean = sum(10 * (9 ** (k + 1) - 1) // 8 for k in range(150))
    assert abs(Fraction(fight.mean) - mean) <= fight.error * mean and fight.error <= 1e-9


def test_a_mean_too_large_for_a_float_is_given_exactly():
    body = "x = if chance(1/1000) then x + 1 else 0"
    fight = pipeline_of("track x = 0; until x == 120", body).fight(exact=False)
    assert (fight.error, fight.mean) == (0, sum(1000**k for k in range(1, 121)))


@pytest.mark.parametrize(
    ("ports", "body", "cause"),
    [
        ("track hp = 20; until hp == 0", "hp -= roll(d8)", "`hp` had gone from 20"),
        (
            "track a = 90; track b = 90; until a <= 0 or b <= 0",
            "a = min(90, a + roll(d6) - 4); b += roll(d20) - 8",
            "`b` had gone from 90",
        ),
        (
            "track a = 30; track b = 24; track ogre = 60; until ogre <= 0; until max(a, b) <= 0",
            "ogre -= roll(d8) when roll(d20) > 8; who = roll(d2); blow = roll(2d8)"
            "; a -= blow when who == 1; b -= blow when who == 2",
            "had gone from",
        ),
        (
            "track a = 5000; track b = 5000; until a <= 0 or b <= 0",
            "a -= roll(d4) when chance(1/2); b -= roll(d4) when chance(1/2)",
            "",
        ),
        (
            "track hp: number = 40; track n = 0; until hp <= 0",
            "hp -= roll(d8) * 20 / (40 - n); n = min(20, n + 1)",
            "",
        ),
    ],
)
def test_a_hopeless_fight_is_refused_early(ports, body, cause):
    meter = rulelang.Meter(rulelang.Limits())
    with pytest.raises(rulelang.LimitError) as raised:
        pipeline_of(ports, body).fight(exact=False, meter=meter)
    assert cause in raised.value.diagnostics[0].hint
    assert meter.spent < meter.granted // 7


@pytest.mark.parametrize("start", [10, 40, 70])
def test_the_exact_answer_takes_at_least_the_work_foretold(start):
    body = "b -= roll(d8) when roll(d20) > 8; stop when b <= 0; a -= roll(d6) when roll(d20) > 9"
    duel, meter = pipeline_of(RACE[0], body), rulelang.Meter(rulelang.Limits())
    duel.fight({"a": start, "b": start}, meter=meter)
    foretold = duel.fight({"a": start, "b": start}, exact=False).exact_work
    assert meter.spent / 30 < foretold <= meter.spent


def test_a_small_fight_does_not_import_numpy():
    code = "import rulelang, sys; rulelang.load('armor-value').default.fight(exact=False).median"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'numpy' not in sys.modules"], check=True)


def test_without_numpy_a_large_fight_is_written_out(monkeypatch):
    race = pipeline_of(*RACE)
    with_it = race.fight({"a": 250, "b": 250}, exact=False)
    monkeypatch.setitem(sys.modules, "numpy", None)
    without = race.fight({"a": 250, "b": 250}, exact=False)
    assert (with_it.method, without.method) == ("iteration", "elimination")
    assert without.mean == pytest.approx(with_it.mean, rel=2e-9)


def test_a_long_chain_is_followed_alike_with_numpy_and_without(monkeypatch):
    attack = pipeline_of("track hp = 80; until hp <= 0", "hp = min(80, hp + 3 - roll(d8))")
    monkeypatch.setattr(following, "_MANY_EDGES", 1000)
    assert_within_error(attack.fight(rounds=150, exact=False), attack.fight(rounds=150))


@pytest.mark.parametrize("extra", ["", "; b = 99 when a == 1 and chance(1/50)"])
def test_two_that_regenerate_steady_into_a_geometric_series(monkeypatch, extra):
    monkeypatch.setattr(floats, "SMALL", -1)
    body = "stop when b == 99; b = min(12, b + 1 - roll(d2) * roll(d2 - 1)); stop when b <= 0"
    body += "; a = min(9, a + 1 - roll(d3) * roll(d2 - 1) * roll(d2 - 1))"
    duel = pipeline_of(RACE[0].replace("200", "9"), body + extra)
    meter = rulelang.Meter(rulelang.Limits())
    found, exact = duel.fight(exact=False, meter=meter), duel.fight()
    assert found.method == "iteration" and meter.spent < 5_000_000 and exact.unfinished > 0.9
    assert_within_error(found, exact)


def test_with_little_room_a_backward_pass_goes_a_part_at_a_time(monkeypatch):
    monkeypatch.setattr(floats, "SMALL", -1)
    ports = "track a = 3; track b = 4; track c = 2; track d = 3; until max(a, b, c, d) <= 0"
    body = "least = min([x for x in [a, b, c, d] if x > 0]); blow = roll(d2)"
    body += "".join(f"; {x} = max(0, {x} - blow) when {x} == least and chance(1/2)" for x in "abcd")
    fight, whole = pipeline_of(ports, body), arrays.Flow._back_over

    def cramped(flow, graph, window, *args):
        if prod(arrays.shape(window)) > 60:
            raise OverLimit(LIMITS, "states")
        return whole(flow, graph, window, *args)

    roomy = fight.fight(exact=False)
    monkeypatch.setattr(arrays.Flow, "_back_over", cramped)
    found = fight.fight(exact=False)
    assert (found.method, found.error) == ("iteration", pytest.approx(roomy.error, abs=0))
    assert_within_error(found, fight.fight())


def test_a_member_that_runs_away_is_named():
    text = rules_of("track hp: whole per limb = 3; until hp[arm] == 0", "hp[arm] -= roll(d6)")
    with pytest.raises(rulelang.LimitError, match=r"`hp\[arm\]` had gone from 3 to -"):
        rulelang.loads(f"choice limb: arm, leg\n{text}").default.fight(exact=False)


def test_two_tracks_over_a_thousand_rounds_keep_their_bound():
    """They are alike, so each falls alone as often as the other."""
    ports = "track a = 1500; track b = 1500; until a <= 0 and b <= 0"
    ports += '; until a <= 0 "a"; until b <= 0 "b"'
    fight = pipeline_of(ports, "a -= roll(d2); b -= roll(d2)").fight(exact=False)
    assert fight.method == "iteration" and 980 < fight.mean < 1001
    assert abs(fight.endings["a"] - fight.endings["b"]) <= 2 * fight.error


@pytest.mark.parametrize(
    ("ending", "body", "is_possible"),
    [
        ("a <= 0 and b <= 0", "b -= roll(d8); a -= roll(d8) when b > 0", False),
        ("a + b == 101", "blow = roll(d4); a -= blow; b -= blow", False),
        ("a == 0 and b == 100", "a -= 1; b -= roll(d20) - 1", True),
    ],
)
def test_an_ending_is_ruled_out_only_if_it_cannot_happen(monkeypatch, ending, body, is_possible):
    monkeypatch.setattr(floats, "SMALL", -1)
    ports = f'track a = 100; track b = 100; until {ending} "odd"; until a <= 0 or b <= 0'
    fight = pipeline_of(ports, body).fight(exact=False)
    assert (fight.method, fight.endings["odd"]) == ("iteration", 0)
    assert ("odd" in fight.ruled_out) != is_possible


@pytest.mark.parametrize(
    "ending",
    [
        "sum([a, b, 1]) <= 2",
        "any([a == 0, b == 0])",
        "all([a < 2, b < 2, hp[aim] < 3])",
        "max([a, b]) == 0",
        "min([a, b + 1, hp[aim]]) == 0",
    ],
)
def test_arrays_take_a_list_of_tracks_and_a_member_that_an_input_names(monkeypatch, ending):
    ports = "input aim: limb = leg; track a = 3; track b = 4; track hp: whole per limb = 3"
    body = "; ".join(f"{x} = max(0, {x} - roll(d3 - 1))" for x in ("a", "b", "hp[aim]"))
    rules = rulelang.loads("choice limb: arm, leg\n" + rules_of(f"{ports}; until {ending}", body))
    compare(rules.default, monkeypatch, tally := Counter())
    assert tally["iteration", "ends"] == 2
