"""Files whose fights are hard to work out even in floats."""

from limits.trials import Trial, case, each, procedure


def fight(body, ports, low, high=None, top=""):
    """The mean must lie between `low` and `high`, or be `low`."""

    def ask(rules):
        found = rules.default.fight(exact=False)
        assert found.median and found.unfinished >= 0
        return low * (1 - 1e-9) <= found.mean <= (high or low) * (1 + 1e-9)

    return Trial(procedure(body, ports, top, out=""), True, ask)


def tracks(count, start):
    return each(f"track x{{n}} = {start}", count) + "\n"


@case("odds", 100_000, quick=400)
def floats_along_one_long_track(n):
    return fight("hp -= roll(d100)", f"track hp = {n}\nuntil hp <= 0", n / 51, n / 50 + 2)


@case("odds", 5000, quick=300)
def floats_along_two_long_tracks(n):
    ports = tracks(2, n) + "until x1 <= 0 or x2 <= 0"
    return fight("x1 -= roll(d6)\nx2 -= roll(d6)", ports, n / 4, n / 3)


@case("odds", 30, quick=12)
def floats_with_many_axes(n):
    ports = tracks(n, 1) + f"until {each('x{n}', n, ' + ')} == 0"
    return fight(each("x{n} = 0 when chance(1/2)", n), ports, 2, 7)


@case("odds", 300, quick=20)
def floats_with_tracks_that_all_meet(n):
    ports = tracks(4, n) + "until x1 <= 0"
    body = "x1 -= 1 + mod(x2 * x3 * x4, 2)\n" + each("x{n} = max(0, x{n} - roll(d9))", 4)
    return fight(body, ports, n / 11, n)


@case("odds", 20_000, quick=500)
def floats_with_a_track_that_jumps_about(n):
    ports = f"track x = 1\ntrack hp = 200\nuntil hp <= 0 and x < {n}"
    return fight(f"x = mod(x * 7 + roll(d6), {n})\nhp -= roll(d2)", ports, 100, 200)


@case("odds", 150, quick=10)
def floats_that_wander_in_two_ways(n):
    ports = tracks(2, 0) + f"until abs(x1) >= {n} or abs(x2) >= {n}"
    return fight("x1 += roll(dF)\nx2 += roll(dF)", ports, n * n / 2, n * n * 1.5)


@case("odds", 300, quick=8)
def floats_that_barely_end(n):
    ports = tracks(2, n) + "until x1 <= 0 or x2 <= 0"
    body = each(f"x{{n}} = min({n}, x{{n}} + roll(d6) - 3)", 2)
    return fight(body, ports, n, 10.0**200)


@case("odds", 10_000, quick=200)
def floats_with_a_long_loop_over_two_tracks(n):
    body = f"repeat {n} times:\n  x1 = max(0, x1 - roll(d2))\n  x2 = max(0, x2 - roll(d2))"
    return fight(body, tracks(2, 150) + "until x1 + x2 == 0", 1)


@case("odds", 1500)
def floats_with_many_stages(n):
    body = each("x1 = max(0, x1 - roll(d2))\nx2 = max(0, x2 - roll(d2)) when x1 < {n}", n)
    return fight(body, tracks(2, 4 * n) + "until x1 + x2 == 0", 2, 10)


@case("odds", 2000)
def floats_with_many_endings(n):
    ports = f"track x = 0\ntrack y = 900\ntrack hp = 900\nuntil y <= 0\n{each('until x == {n}', n)}"
    body = f"hp -= 1\ny -= roll(d2) - 1\nx = roll(d{n}) when hp == 800"
    return fight(body, ports, 100)


@case("odds", 1, quick=1)
def floats_with_a_growing_list(n):
    ports = "track hp = 9000\ntrack scars = [1]\nuntil hp <= 0 and length(scars) > 0"
    return fight("scars += [roll(d2)]\nhp -= 1", ports, 9000)


@case("odds", 1, quick=1)
def floats_with_vast_numbers(n):
    ports = tracks(2, 10**250) + "until x1 <= 0 or x2 <= 0"
    return fight("x1 -= roll(d6)\nx2 -= roll(d6)", ports, 10**249, 10**250)


@case("odds", 20_000, quick=400)
def floats_with_a_node_for_each_value(n):
    ports = f"track hp = {n}\ntrack floor = 2\nuntil hp < floor"
    return fight("hp -= roll(d4)\nfloor = roll(d2)", ports, n / 3, n / 2)
