"""Files and inputs that are hard to run or to explain."""

from decimal import Decimal

from limits.trials import (
    LIMIT,
    MISTAKE,
    Trial,
    case,
    each,
    explaining,
    looped,
    procedure,
    resolving,
)

#: Text for an input that takes most of one run's work to work out.
COSTLY = "length([1 for a in 1 to {0} for b in 1 to {0} if a + b < {{n}} - 9999])"


@case("run", 10**15, quick=10**15)
def endless_loop(n):
    return Trial(procedure(looped("out += 1", n)), n)


@case("run", 12, quick=12)
def nested_loops(n):
    loops = "\n".join(f"{' ' * depth}repeat 10 times:" for depth in range(n))
    return Trial(procedure(f"{loops}\n{' ' * n}out += 1"), 10**n)


@case("run", 10_000, quick=10_000)
def comprehension_that_keeps_nothing(n):
    body = "out = length([a for a in 1 to x for b in 1 to x for c in 1 to x if a > x])"
    return Trial(procedure(body, f"input x = {n}"), 0)


@case("run", 100, quick=100)
def squaring_in_a_loop(n):
    return Trial(procedure(f"out = 3\n{looped('out *= out', n)}"), LIMIT)


@case("run", 100, quick=100)
def squaring_line_after_line(n):
    return Trial(procedure(each("out *= out + x", n), "input x = 1", out="output out = 2"), LIMIT)


@case("run", 100_000, quick=100_000)
def growing_denominator(n):
    body = looped("x = x / 3 + 1 / 7", n // 10)
    return Trial(procedure(f"{body}\nout = round_down(x)", "input x: number = 1"), 0)


@case("run", 1_000_000, quick=1_000_000)
def arithmetic_on_long_fractions(n):
    ports = f"input a = {3**300} / {7**170}\ninput b = {5**200} / {11**140}"
    return Trial(procedure(looped("out += 1 when a / b + 0 > 0", n // 100), ports), n // 100)


@case("run", 100, quick=100)
def doubling_list(n):
    return Trial(procedure(f"xs = [1]\n{looped('xs += xs', n)}\nout = length(xs)"), 2**n)


@case("run", 2000)
def sorting_fractions(n):
    body = looped("out += length(highest(xs, 1))", n)
    return Trial(
        procedure(body, "input xs = [1 / (mod(i * 7919, 9973) + 1) for i in 1 to 2000]"), n
    )


@case("run", 12, quick=12)
def calls_that_fan_out(n):
    calls = each(procedure(looped("out += p{n}().out", 10), name="p{m}"), n - 1)
    return Trial(calls + procedure("out = 1", name=f"p{n - 1}"), 10 ** (n - 1))


@case("run", 10**12, quick=10**12)
def too_many_dice(n):
    return Trial(procedure("out = roll(dice(x, d1))", f"input x = {n}"), n)


@case("run", 10_000, quick=10_000)
def many_large_rolls(n):
    return Trial(procedure(looped("out += length(rolls(10000d6))", n)), n * 10_000)


@case("run", 10_000, quick=10_000)
def dice_that_always_explode(n):
    return Trial(procedure(f"out = roll(explode({n}d1, {n}))"), n * (n + 1))


@case("run", 1000, quick=1000)
def dice_inside_dice(n):
    return Trial(
        procedure(f"x = d1\n{looped('x = dice(2, x + 0 * d1 + 1)', n)}\nout = roll(x)"), LIMIT
    )


@case("run", 1000, quick=1000)
def average_of_kept_dice(n):
    return Trial(
        procedure(f"out = 1 when average(keep_highest(dice(x, d{n}), 500)) > 0", f"input x = {n}"),
        1,
    )


@case("run", 10_000)
def adding_equal_large_dice(n):
    made = f"die([i / 2 for i in x to {n}])"
    body = f"a = {made}\nb = {made}\n{looped('out += bonus_of(a + b + 1)', n)}"
    return Trial(procedure(body, "input x = 1"), n)


@case("run", 10_000)
def searching_among_equal_large_dice(n):
    made = f"die([i * 2 for i in x to {n}])"
    body = f"a = {made}\nb = {made}\n{looped('out += 1 when as_dice(a) is b', 10 * n)}"
    return Trial(procedure(body, "input x = 1"), 10 * n)


@case("run", 10_000)
def die_whose_faces_are_large_dice(n):
    body = f"a = die([i * 2 for i in x to {n}])\nout = bonus_of(roll(die([a for i in 1 to {n}])))"
    return Trial(procedure(body, "input x = 1"), 0)


@case("run", 9000)
def die_whose_faces_are_long_texts(n):
    body = f"dice_so_far += [die([x for i in 1 to {n}])]"
    ports = f'input x = "{"a" * n}"\ninput dice_so_far: list of dice of text = []'
    return Trial(procedure(f"{looped(body, 14)}\nout = length(dice_so_far)", ports), 14)


@case("run", 10_000)
def returning_many_large_dice(n):
    body = f"a = die([i * 2 for i in x to {n}])\nall_dice = [a for i in 1 to {n}]\nout = 1"
    return Trial(procedure(body, "input x = 1\noutput all_dice: list of dice"), 1)


@case("run", 7000)
def long_procedure(n):
    return Trial(procedure(each("out += roll(d1) when x < {n}", n), "input x = 0"), n)


@case("run", 7000)
def explaining_a_long_procedure(n):
    return Trial(procedure(each("out += roll(d1) when x < {n}", n), "input x = 0"), n, explaining)


@case("run", 100_000)
def explaining_a_long_loop(n):
    return Trial(procedure(looped("out += roll(2d1)", n)), 2 * n, explaining)


@case("run", 5000)
def explaining_large_dice(n):
    body = f"a = die([1 for i in x to {2 * n}])\n{looped('out += roll(a)', n)}"
    return Trial(procedure(body, "input x = 1"), n, explaining)


@case("run", 2000)
def explaining_long_texts(n):
    ports = f'input x = "{"a" * 4 * n}"\ninput texts = [x for i in 1 to 99]'
    return Trial(procedure(looped("texts = texts\n  out += 1", n), ports), n, explaining)


@case("run", 2000)
def explaining_a_large_group_in_a_loop(n):
    modifiers = each("modifier r{n} as luck: x += {n}", n // 4)
    return Trial(procedure(looped("x = 0\n  out = x", n), modifiers), n // 4, explaining)


@case("run", 90, quick=90)
def rolls_in_a_long_condition(n):
    return Trial(procedure(f"out = 1 when {each('chance(1)', n, ' and ')}"), 1, explaining)


@case("run", 90, quick=90)
def rolls_in_a_deep_choice(n):
    return Trial(procedure(f"out = {each('if chance(0) then {n} else', n, ' ')} 7"), 7, explaining)


@case("run", 100_000)
def failure_after_many_rolls(n):
    return Trial(procedure(f"{looped('out += roll(d1)', n)}\nout = mod(1, out - {n})"), MISTAKE)


def given(declared, value, answer=MISTAKE, body="out = 1", top=""):
    return Trial(procedure(body, f"input x: {declared}", top), answer, resolving({"x": value}))


@case("run", 50_000_000, quick=2_000_000)
def input_of_huge_text(n):
    return given("dice", "1+" * n + "1", LIMIT)


@case("run", 40_000, quick=1000)
def input_of_deep_brackets(n):
    return given("whole", "(" * n + "1" + ")" * n, 1)


@case("run", 10_000_000, quick=100_000)
def input_of_a_huge_whole(n):
    return given("whole", 1 << n, LIMIT)


@case("run", 10_000_000, quick=100_000)
def input_of_a_huge_whole_for_a_flag(n):
    return given("flag", 1 << n)


@case("run", 10**15, quick=10**15)
def input_of_a_huge_exponent(n):
    return given("number", Decimal(f"1e-{n}"), LIMIT)


@case("run", 10**30, quick=10**30)
def input_of_a_huge_range(n):
    return given("list of whole", range(n), LIMIT)


@case("run", 10_000, quick=10_000)
def input_of_shared_lists(n):
    return given("list of list of list of whole", [[[1] * n] * n] * n, LIMIT)


@case("run", 1, quick=1)
def input_that_holds_itself(n):
    entry = {}
    entry["spare"] = [entry]
    top = "kind gear:\n  spare: list of gear = []\ngear sack:\n  spare = []"
    return given("gear", entry, LIMIT, top=top)


@case("run", 1000)
def input_of_many_costly_cells(n):
    return given("list of whole", each(COSTLY.format(n // 2), n).split("\n"), 1)


@case("run", 1000)
def many_costly_inputs(n):
    inputs = {f"x{i}": COSTLY.format(n // 2).format(n=i) for i in range(1, n + 1)}
    return Trial(procedure("out = 1", each("input x{n} = 0", n)), 1, resolving(inputs))


@case("run", 1000)
def many_costly_fixed_rolls(n):
    series = each("1 + " + COSTLY.format(n // 2), n, " then ")
    return Trial(procedure("out = roll(d6)"), 1, resolving(rolled={"out": series}))


@case("run", 100_000)
def many_unknown_inputs(n):
    text = procedure("out = 1", each("input strength_of_number_{n} = 0", n // 20))
    return Trial(text, MISTAKE, resolving({f"strenght_of_number_{i}": 1 for i in range(n)}))


@case("run", 10_000, quick=1000)
def fixed_roll_of_awkward_dice(n):
    return Trial(procedure(f"out = roll({n}d100kh{n // 2})"), n, resolving(rolled={"out": n}))
