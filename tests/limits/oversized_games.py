"""Files whose best play is hard to work out."""

from fractions import Fraction

from limits.trials import LIMIT, Trial, case, each, indented, procedure

HP = "track hp = {}\nuntil hp <= 0"
BLOWS = "me chooses heavy usually no\nhp -= roll(if heavy then d12 else 2d6)"


def run(body, answer, top="", ports=""):
    def ask(rules):
        odds = rules["main"].odds(of="out", most="out")
        assert str(odds.tactic)
        return odds["out"].mean

    return Trial(procedure(body, ports, top), answer, ask)


def fight(body, ports, low, high, exact=False, **goal):
    """The mean must lie between `low` and `high`."""

    def ask(rules):
        found = rules.default.fight(exact=exact, **(goal or {"least": "rounds"}))
        assert found.median and found.unfinished >= 0 and str(found.tactic)
        return low * (1 - 1e-9) <= found.mean <= high * (1 + 1e-9)

    return Trial(procedure(body, ports, out=""), True, ask)


@case("odds", 10_000)
def choice_among_many_in_each_of_many_situations(n):
    return run(f"x = roll(d{n})\nme chooses y from 1 to {n} usually 1\nout = -abs(x - y)", 0)


@case("odds", 600, quick=20)
def many_choices_in_a_row(n):
    return run(each("me chooses c{n} usually no\nout += 1 when c{n}", n), n)


@case("odds", 40, quick=8)
def choices_that_are_all_remembered(n):
    body = each("me chooses c{n} usually no", n) + "\n" + each("out += 1 when c{n}", n)
    return run(body, n)


def squared(body, n):
    return f"repeat {n} times:\n  repeat {n} times:\n{indented(body, 2)}"


@case("odds", 9000, quick=9000)
def choice_in_a_long_loop(n):
    return run(squared("me chooses c usually no\nout += 1 when c", n), LIMIT)


@case("odds", 9000, quick=9000)
def long_loop_that_seldom_chooses(n):
    body = "out += 1\nif out < 0:\n  me chooses c usually no\n  stop when c"
    return run(squared(body, n), LIMIT)


@case("odds", 150, quick=7)
def choices_with_long_fractions(n):
    body = "me chooses c usually no\nout = 1 when c and chance(1/997)"
    return run(squared(body, n), 1 - Fraction(996, 997) ** (n * n))


@case("odds", 9000, quick=40)
def choice_that_carries_a_long_list(n):
    body = f"xs = [roll(d2)] + (1 to {n})\nx = roll(d{10 * n})\nme chooses c usually no\n"
    return run(body + "out = length(xs) when c and x * x >= x", n + 1)


@case("odds", 10, quick=3)
def choices_in_calls_that_double(n):
    top = (
        "procedure p0:\n  output v = 0\n  step s:\n    me chooses c usually no\n    v = 1 when c\n"
    )
    line = "procedure p{n}:\n  output v = 0\n  step s:\n    v = p{m}().v + p{m}().v"
    return run(f"out = p{n}().v", 2**n, top + each(line, n))


@case("odds", 100_000, quick=60)
def game_with_long_fractions(n):
    return fight(BLOWS, HP.format(n), n / 12, n / 6 + 2, exact=True)


@case("odds", 1_000_000, quick=6000)
def game_along_one_long_track(n):
    return fight(BLOWS, HP.format(n), n / 12, n / 6 + 2)


@case("odds", 3000, quick=80)
def game_along_two_long_tracks(n):
    ports = HP.format(n) + f" or x <= 0\ntrack x = {n}"
    return fight(BLOWS + "\nx -= roll(d6)", ports, n / 12, n / 6 + 2)


@case("odds", 900, quick=70)
def game_that_nearly_fills_the_arrays(n):
    return game_along_two_long_tracks(n)


@case("odds", 600, quick=70)
def game_that_is_large_and_heals(n):
    ports = HP.format(n) + f" or x <= 0\ntrack x = {n}"
    return fight(BLOWS + f"\nx = min({n}, x + roll(d6) - 5)", ports, n / 12, n / 6 + 2)


@case("odds", 300, quick=6)
def game_too_large_for_fractions(n):
    ports = each(f"track x{{n}} = {n}", 3) + "\nuntil max(x1, x2, x3) <= 0"
    body = "me chooses at from 1 to 3 usually 1\n"
    body += each("x{n} = max(0, x{n} - roll(d6)) when at == {n}", 3)
    return fight(body, ports, n / 2, 3 * n, exact=True)


@case("odds", 30, quick=6)
def game_with_many_axes(n):
    ports = each("track x{n} = 1", n) + f"\nuntil {each('x{n}', n, ' + ')} == 0"
    body = f"me chooses at from 1 to {n} usually 1\n"
    return fight(body + each("x{n} = 0 when at == {n} and chance(1/2)", n), ports, 2 * n, 2 * n)


@case("odds", 3000, quick=12)
def game_that_wanders(n):
    body = "me chooses far usually no\nx += (2 * roll(d2) - 3) * (if far then 2 else 1)"
    return fight(body, f"track x = 0\nuntil abs(x) >= {n}", n * n / 4, n * n)


@case("odds", 500, quick=4)
def game_of_two_that_wander_in_two_ways(n):
    body = "me chooses a usually no\nx += roll(dF) when a\ny += roll(dF) when not a\n"
    body += "you chooses b usually no\nx += roll(dF) when b\ny += roll(dF) when not b"
    ports = f"track x = 0\ntrack y = 0\nuntil abs(x) + abs(y) >= {n}"
    return fight(body, ports, n / 2, 2 * n * n, least="rounds", player="me", against="you")


@case("odds", 700, quick=8)
def game_where_every_state_leads_to_every_other(n):
    body = f"me chooses c usually no\nx = mod(x + roll(d{n}) + (if c then 1 else 0), {n})"
    return fight(body, "track x = 1\nuntil x == 0", n, n, exact=True)


@case("odds", 1, quick=1)
def game_that_can_run_away(n):
    ask = lambda rules: rules.default.fight(exact=False, least="rounds")  # noqa: E731
    body = "me chooses c usually no\nhp += if c then 1 else -1"
    return Trial(procedure(body, HP.format(9), out=""), LIMIT, ask)


@case("odds", 10**15, quick=10**15)
def game_that_barely_ends(n):
    def ask(rules):
        return rules.default.fight(exact=False, most="ending=down").endings["down"] > 0.5

    body = "me chooses c usually no\nx = mod(x + roll(d4), 100) when c\n"
    body += f"y = mod(y + roll(d4), 100)\nhp = 0 when y == x and chance(1/{n})"
    ports = 'track hp = 1\ntrack x = 98\ntrack y = 99\nuntil hp <= 0 "down"'
    return Trial(procedure(body, ports, out=""), True, ask)


@case("odds", 700, quick=80)
def game_that_could_stall_everywhere(n):
    body = "me chooses waits usually yes\nstop when waits\nhp -= roll(d6)\nx = max(0, x - roll(d4))"
    ports = f'track hp = {n}\ntrack x = {n}\nuntil hp <= 0 "down"\nuntil x < 0'
    return fight(body, ports, n / 6, n, most="ending=down")


@case("odds", 2000, quick=30)
def game_with_a_chain_of_traps(n):
    """Each place is seen to be endless only once the one before it is."""

    def ask(rules):
        return rules.default.fight(exact=False, least="rounds").mean

    body = "me chooses waits usually no\nstop when waits or x == 0\nx -= 1\nhp = 0 when chance(1/2)"
    return Trial(procedure(body, f"track hp = 9\ntrack x = {n}\nuntil hp <= 0", out=""), None, ask)
