"""Files whose odds, fights or examples are hard to work out."""

from fractions import Fraction

from limits.oversized_runs import looped
from limits.trials import (
    LIMIT,
    MISTAKE,
    Trial,
    case,
    each,
    fight_length,
    mean,
    procedure,
    verdicts,
)

HALF = Fraction(1, 2)


def outcomes(rules):
    return len(rules.default.odds().joint)


@case("odds", 10_000)
def sum_of_many_large_dice(n):
    return Trial(procedure(f"out = roll({n}d{n})"), n * (n + 1) * HALF, mean)


@case("odds", 10_000)
def sum_of_many_small_dice(n):
    return Trial(procedure(f"out = roll({n}d6)"), n * 7 * HALF, mean)


@case("odds", 90, quick=20)
def sum_of_unlike_dice(n):
    dice = " + ".join(f"{number}d{number * 10}" for number in range(1, n + 1))
    total = sum(number * (number * 10 + 1) * HALF for number in range(1, n + 1))
    return Trial(procedure(f"out = roll({dice})"), total, mean)


@case("odds", 1000, quick=30)
def keeping_half_a_large_pool(n):
    return Trial(procedure(f"out = roll({n}d100kh{n // 2})"), n // 2 * 99 + 1, outcomes)


@case("odds", 60, quick=30)
def keeping_from_unlike_dice(n):
    pool = each("d1{n}", n, " + ")
    return Trial(procedure(f"out = roll(keep_highest({pool}, {n // 2}))"), LIMIT, mean)


@case("odds", 40, quick=40)
def every_die_of_a_large_pool(n):
    return Trial(procedure(f"out = sum(rolls({n}d20))"), n * 21 * HALF, mean)


@case("odds", 100_000)
def exploding_a_huge_die(n):
    return Trial(procedure(f"out = roll(explode(d{n}, 100))"), 101 * (n - 1) + 1, outcomes)


@case("odds", 100_000)
def product_of_huge_dice(n):
    return Trial(procedure(f"out = roll(d{n}) * roll(d{n})"), ((n + 1) * HALF) ** 2, mean)


@case("odds", 100_000)
def mean_of_many_unlike_fractions(n):
    text = procedure(f"out = 1 / ({10**250} + roll(d{n}))", out="output out: number")
    return Trial(
        text, True, lambda rules: Fraction(1, 10**251) < mean(rules) < Fraction(1, 10**250)
    )


@case("odds", 990)
def nearly_a_million_results(n):
    body = f"a = roll(d{n}) / 7\nout = roll(d{n})"
    return Trial(procedure(body, "output a: number"), n * n, outcomes)


@case("odds", 40, quick=40)
def many_independent_outputs(n):
    return Trial(procedure(each("x{n} = roll(d2)", n), each("output x{n} = 0", n)), 2**n, outcomes)


@case("odds", 30, quick=30)
def long_lists_that_differ(n):
    body = f"xs = 1 to 9000\n{looped('xs += [roll(d2)]', n)}\nout = sum(xs)"
    return Trial(procedure(body), sum(range(9001)) + n * 3 * HALF, mean)


@case("odds", 900)
def many_large_dice_as_results(n):
    body = f"a = die([i * 2 for i in x to {n * 10}])\nout = a + roll(d{n * 100})"
    return Trial(procedure(body, "input x = 1", out="output out: dice"), n * 100, outcomes)


@case("odds", 10**12, quick=10**12)
def endless_loop_of_two_states(n):
    return Trial(procedure(looped("out = 1 - out when chance(50%)", n)), HALF, mean)


@case("odds", 10**12, quick=10**12)
def endless_loop_that_only_adds(n):
    return Trial(procedure(looped("out += roll(d2)", n)), n * 3 * HALF, mean)


@case("odds", 3000, quick=60)
def loop_that_adds_to_many_totals(n):
    body = looped(each("x{n} += roll(d2)", 8, "\n  "), n)
    return Trial(procedure(body, each("output x{n} = 0", 8)), (n + 1) ** 8, outcomes)


@case("odds", 10_000, quick=1000)
def ever_longer_chances(n):
    body = looped(f"out = 1 - out when chance(1 / {10**290})", n)
    return Trial(procedure(body), 2, outcomes)


@case("odds", 5000)
def odds_of_a_long_procedure(n):
    body = each("out = 1 - out when chance(50%)", n)
    return Trial(procedure(body), HALF, mean)


@case("odds", 5000)
def many_stops(n):
    return Trial(
        procedure(each("stop when x == {n}", n) + "\nout = roll(d2)", "input x = 0"), 3 * HALF, mean
    )


@case("odds", 6000)
def many_values_held_over_many_rolls(n):
    body = f"{each('x{n} = roll(d1)', n)}\nout = sum([{each('x{n}', n, ', ')}])"
    return Trial(procedure(body), n, mean)


@case("odds", 3000)
def many_loops_with_many_live_values(n):
    body = each("repeat 2 times: x{n} = roll(d1) * x{n}", n)
    return Trial(procedure(body, each("output x{n} = 1", n)), 1, outcomes)


@case("odds", 3000)
def chain_of_results_through_calls(n):
    body = f"x0 = 0\n{each('x{n} = next_up(x = x{m}).out', n)}\nout = x{n}"
    return Trial(
        procedure(body, top=procedure("out = x + roll(d1)", "input x = 0", name="next_up")), n, mean
    )


@case("odds", 11, quick=8)
def calls_inside_calls_with_many_results(n):
    ports = "input x = 0\n" + each("output r{n} = 0", 12)
    body = each("r{n} = p{{n}}(x = x + 1).r{n}", 2) + "\nout = r1 + r2"
    last = procedure("r1 = roll(d2)\nr2 = x", ports, name=f"p{n}")
    return Trial(each(procedure(body, ports, name="p{m}"), n) + last, n + 3 * HALF, mean)


@case("odds", 90, quick=40)
def deep_branches_with_rolls(n):
    blocks = "\n".join(f"{' ' * depth}if chance(50%):" for depth in range(n))
    return Trial(procedure(f"{blocks}\n{' ' * n}out = 1"), HALF**n, mean)


@case("odds", 900)
def failure_in_one_of_many_situations(n):
    body = f"a = roll(d{n})\nb = roll(d{n})\nout = mod(1, a + b - {2 * n})"
    return Trial(procedure(body), MISTAKE, mean)


def fight(body, ports, answer, ask=fight_length):
    return Trial(procedure(body, ports, out=""), answer, ask)


@case("odds", 1, quick=1)
def fight_that_counts_forever(n):
    return fight("hp += 1", "track hp = 1\nuntil hp < 0", None)


@case("odds", 1, quick=1)
def fight_with_a_growing_list(n):
    return fight("scars += [roll(d2)]", "track scars = [1]\nuntil length(scars) < 0", None)


@case("odds", 100_000)
def fight_with_long_fractions(n):
    ask = lambda rules: n / 51 < fight_length(rules) < n / 50 + 2  # noqa: E731
    return fight("hp -= roll(d100)", f"track hp = {n}\nuntil hp <= 0", True, ask)


@case("odds", 5000)
def fight_that_wanders(n):
    ports = f"track x = 0\nuntil abs(x) >= {n}"
    return fight("x += 2 * roll(d2) - 3", ports, n * n)


@case("odds", 60, quick=6)
def fight_that_wanders_in_three_ways(n):
    ports = f"track x = 0\ntrack y = 0\ntrack z = 0\nuntil abs(x) + abs(y) + abs(z) > {n}"
    ask = lambda rules: fight_length(rules) > n / 3  # noqa: E731
    return fight("x += roll(dF)\ny += roll(dF)\nz += roll(dF)", ports, True, ask)


@case("odds", 2000)
def fight_where_every_state_leads_to_every_other(n):
    return fight(f"x = mod(x + roll(d{n}), {n})", "track x = 1\nuntil x == 0", n)


@case("odds", 5000)
def fight_with_many_endings(n):
    ports = f"track x = 0\ntrack hp = 100\n{each('until x == {n}', n)}"
    return fight(f"hp -= 1\nx = roll(d{n}) when hp == 0", ports, 100)


@case("odds", 10**12, quick=10**12)
def listing_endless_rounds(n):
    ask = lambda rules: len(rules.default.fight(rounds=n).ends_on)  # noqa: E731
    return fight("hp -= 1 when chance(50%)", "track hp = 1\nuntil hp <= 0", n, ask)


@case("odds", 10**12, quick=10**12)
def listing_rounds_of_a_fight_that_goes_in_circles(n):
    ask = lambda rules: rules.default.fight(rounds=n).unfinished  # noqa: E731
    return fight("hp = 3 - hp", "track hp = 1\nuntil hp <= 0", 1, ask)


@case("odds", 10**12, quick=10**12)
def median_of_a_very_long_fight(n):
    ask = lambda rules: n // 2 < rules.default.fight().median < n  # noqa: E731
    return fight(f"hp -= 1 when chance(1 / {n})", "track hp = 1\nuntil hp <= 0", True, ask)


def examples(lines, count=1, answer=True, body="out = x + roll(d6)", top="", form=""):
    text = procedure(body, "input x = 0\ninput y = 0\ntrack hp = 1\nuntil hp <= 0", top)
    return Trial(text + each(f'example "e" of main{form}:\n  {lines}', count), {answer}, verdicts)


@case("odds", 10_000, quick=10_000)
def example_with_too_many_combinations(n):
    return examples(f"every x in 1 to {n}\n  every y in 1 to {n}\n  expect out > x")


@case("odds", 3000)
def many_examples_with_many_combinations(n):
    return examples(f"every x in 1 to {3 * n}\n  expect out > x", n)


@case("odds", 3000)
def many_examples_of_a_long_procedure(n):
    return examples("expect out >= 0", n, body=each("out = roll(d2) + x + {n}", n))


@case("odds", 3000)
def many_failing_examples(n):
    return examples("expect out < 0", n, False, looped("out += roll(d1)", n // 2))


@case("odds", 3000)
def example_over_an_option_of_costly_rules(n):
    top = f"option level = 0\ndefine total = sum([level for a in 1 to {n // 6} for b in 1 to 10])"
    top += "\n" + each(f"define c{{n}} = sum([level for a in 1 to {n}])", 100)
    return examples(f"every level in 1 to {3 * n}\n  expect out >= 0", body="out = total", top=top)


@case("odds", 10**12, quick=10**12)
def example_about_a_distant_round(n):
    lines = f"expect odds(rounds <= {n}) > 0"
    return examples(lines, body="hp -= 1 when chance(50%)", form=" as a fight")
