"""Files whose odds are hard to work out."""

from fractions import Fraction

from limits.trials import (
    LIMIT,
    MISTAKE,
    Trial,
    case,
    each,
    looped,
    mean,
    procedure,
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


@case("odds", 100_000, quick=1000)
def keeping_from_many_huge_dice(n):
    sums = [" + ".join(f"d{n - 60 * part - i}" for i in range(60)) for part in range(5)]
    pool = " + ".join(f"({dice})" for dice in sums)
    return Trial(procedure(f"out = roll(keep_highest({pool}, 2))"), LIMIT, mean)


@case("odds", 48, quick=10)
def large_pools_that_are_compared(n):
    signs = f"[(if a[i] > b[i] then 1 else if a[i] < b[i] then -1 else 0) for i in 1 to {n}]"
    return Trial(procedure(f"a = rolls({n}d2)\nb = rolls({n}d2)\nout = sum({signs})"), 0, mean)


@case("odds", 40, quick=40)
def every_die_of_a_large_pool(n):
    return Trial(procedure(f"out = sum(rolls({n}d20))"), n * 21 * HALF, mean)


@case("odds", 100_000)
def exploding_a_huge_die(n):
    return Trial(procedure(f"out = roll(explode(d{n}, 100))"), 101 * (n - 1) + 1, outcomes)


@case("odds", 10_000)
def a_die_that_nearly_always_explodes(n):
    return Trial(procedure(f"out = roll(explode(d{n}, 100, on = 2 to {n}))"), LIMIT, mean)


@case("odds", 900, quick=30)
def keeping_the_best_of_added_dice(n):
    return Trial(procedure(f"out = roll(keep_highest(extra_dice({n}d6), 3))"), 16, outcomes)


@case("odds", 200, quick=40)
def dropping_one_of_added_dice(n):
    dice = f"drop_lowest(extra_dice({n}d10, on = 8 to 10), 1)"
    return Trial(procedure(f"out = roll({dice})"), LIMIT, mean)


@case("run", 9000)
def the_ends_of_large_pools_again_and_again(n):
    body = looped(f"out += lowest_roll(keep_highest(dice({n} - mod(out, 2), d6), 1))", n)
    return Trial(procedure(body), n)


@case("load", 3000)
def a_bare_explosion_through_many_outputs(n):
    ports = "input o0: dice\n" + each("output o{n} = o{m}", n)
    helper = procedure("out = 1", ports, name="helper")
    body = "got = helper(o0 = d1!)\n" + each("out += max(rolls(got.o{n}))", n)
    return Trial(procedure(body, top=helper), MISTAKE)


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


@case("odds", 3000)
def pool_that_is_counted_in_many_ways(n):
    body = f"xs = rolls(3d{n})\n" + each("out += count([x == {n} for x in xs])", n)
    return Trial(procedure(body), 3, mean)


@case("odds", 4000)
def many_counted_pools(n):
    return Trial(procedure(each("out = sum(rolls(2d2)) - {n} for the record", n)), 3 - n, mean)


@case("odds", 90, quick=30)
def independent_rolls_in_a_deep_formula(n):
    formula = f"{'max(0, roll(d1) + ' * (n // 2)}0{')' * (n // 2)}"
    return Trial(procedure(each(f"out += {formula}", n * 2)), n * 2 * (n // 2), mean)


@case("odds", 12, quick=8)
def nested_loops_of_rolls_with_many_totals(n):
    heads = (
        f"{' ' * depth}repeat 1 times:\n{' ' * depth} x{depth + 1} *= roll(d1)"
        for depth in range(n)
    )
    body = "\n".join(heads) + "\n" + each(" " * n + "out += roll(d1)", n**3)
    return Trial(procedure(body, each("output x{n} = 1", n)), 1, outcomes)


@case("odds", 2000, quick=60)
def many_calls_that_want_other_results(n):
    callee = procedure(
        each("r{n} = roll(d1)", n // 20), each("output r{n} = 0", n // 20), name="other"
    )
    calls = "\n".join(f"out += other().r{1 + number % (n // 20)}" for number in range(n // 4))
    return Trial(procedure(calls, top=callee), n // 4, mean)


@case("odds", 900)
def variance_of_many_long_weights(n):
    text = procedure(f"out = roll({n}d50)")
    return Trial(text, Fraction(n * (50**2 - 1), 12), lambda r: r.default.odds()["out"].variance)


@case("odds", 900)
def every_chance_of_many_long_weights(n):
    ask = lambda rules: len(dict(rules.default.odds()["out"]))  # noqa: E731
    return Trial(procedure(f"out = roll({3 * n}d20)"), 3 * n * 19 + 1, ask)


@case("odds", 2500)
def every_chance_of_very_long_weights(n):
    flips = looped(f"out = 1 - out when chance({3**600} / {7**340})", n // 16)
    ask = lambda rules: len(dict(rules.default.odds()["out"]))  # noqa: E731
    return Trial(procedure(f"{flips}\nout += 2 * roll(d{n})"), 2 * n, ask)


@case("odds", 10_000)
def largest_set_in_a_huge_pool(n):
    sets = "[count([x == face for x in xs]) for face in 1 to 6]"
    return Trial(procedure(f"xs = rolls({n}d6)\nout = max({sets})"), n - (n - 1) // 6, outcomes)


@case("odds", 100_000)
def huge_dice_paired(n):
    wins = "count([xs[i] > ys[i] or xs[i] <= ys[i] for i in 1 to 3])"
    return Trial(procedure(f"xs = rolls(3d{n})\nys = rolls(3d{n})\nout = {wins}"), 3, mean)


@case("odds", 2000, quick=40)
def pool_of_many_sorts_dealt_in_order(n):
    pool = " + ".join(f"explode(d{sides}, 1)" for sides in range(2, min(n, 60)))
    body = f"for each x in rolls({pool}):\n  out = max(out, min(x, 1))"
    return Trial(procedure(body), 1, mean)


@case("odds", 2000)
def each_read_of_a_pool_needs_the_last(n):
    reads = each("out = count([x > out - 9 for x in xs])", n)
    return Trial(procedure(f"xs = rolls(3d6)\n{reads}"), 3, mean)


@case("odds", 2000)
def each_view_of_a_pool_doubles_the_last(n):
    views = each("xs = [x for x in xs if x in xs]", n)
    return Trial(procedure(f"xs = rolls(3d6)\n{views}\nout = length(xs)"), 3, mean)


@case("odds", 2000)
def many_pools_read_long_after(n):
    reads = each("out += max(xs{n}) + sum(xs{n})", n)
    return Trial(procedure(f"{each('xs{n} = rolls(2d1)', n)}\n{reads}"), 3 * n, mean)


@case("odds", 100_000)
def reads_that_would_fail_if_they_were_reached(n):
    body = f"xs = rolls(4d{n})\nout = min(1, sum(xs))\n"
    return Trial(procedure(body + "out = sum([mod(1, x - x) for x in xs]) when out < 1"), 1, mean)


@case("odds", 10_000)
def total_beside_a_value_that_wanders(n):
    body = f"edge = 0\nrepeat {n} times:\n  edge += roll(dF)\n  out += edge"
    return Trial(procedure(body), 0, mean)


@case("odds", 1000, quick=100)
def half_of_many_large_dice_kept(n):
    return Trial(
        procedure(f"out = roll({n}d{n // 5}kh{n // 2})"), (n // 5 - 1) * n // 2 + 1, outcomes
    )


@case("odds", 300, quick=100)
def half_of_many_small_dice_kept(n):
    return Trial(procedure(f"out = roll({2 * n}d6kh{n})"), 5 * n + 1, outcomes)


@case("odds", 10_000)
def each_face_rolls_other_dice(n):
    body = f"for each x in rolls(20d{n}):\n  out += x + roll(dF)"
    return Trial(procedure(body), 10 * (n + 1), mean)
