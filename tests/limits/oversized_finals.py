"""Questions that are hard because of `of`, `when`, `after`, rolled starts or many combatants."""

from fractions import Fraction

from limits.trials import Trial, case, each, procedure


def fight(body, ports, answer, read, top="", inputs=None, **asked):
    ask = lambda rules: read(rules.default.fight(inputs, **asked))  # noqa: E731
    return Trial(procedure(body, ports, top, out=""), answer, ask)


def near(figure, wanted):
    return abs(figure - wanted) <= 1e-8 * wanted


def per(n, start):
    return f"track hp: whole per part = {start}\nuntil hp[p1] <= 0", f"choice part: {parts(n)}"


def parts(n):
    return each("p{n}", n, ", ")


@case("odds", 10**9, quick=10**9)
def called_off_after_endless_rounds(n):
    ports = "track hp = 1\nuntil hp <= 0"
    read = lambda found: found.final["hp"][1]  # noqa: E731
    return fight("hp -= 1 when chance(1/2)", ports, 0, read, of="hp", after=n, exact=False)


@case("odds", 3000)
def called_off_while_it_spreads(n):
    read = lambda found: found.final["x"].variance  # noqa: E731
    ports = "track x = 0\nuntil x > 1000000"
    return fight("x += roll(dF)", ports, Fraction(2 * n, 3), read, of="x", after=n)


@case("odds", 100_000, quick=300)
def a_final_value_for_every_face(n):
    ports = "track hp = 50\ntrack x = 0\nuntil hp <= 0"
    read = lambda found: len(found.final["x"])  # noqa: E731
    return fight(f"hp -= roll(d2)\nx = roll(d{n})", ports, n, read, of="x", exact=False)


@case("odds", 40, quick=8)
def the_final_value_of_a_wide_per(n):
    ports, top = per(n, 2)
    read = lambda found: sum(found.final["hp"].values())  # noqa: E731
    body = "at = roll(die(part))\nhp[at] = max(0, hp[at] - 1)"
    return fight(body, ports, 1, read, top, of="hp", exact=False)


@case("odds", 3000)
def a_long_condition_on_many_endings(n):
    ports = f"track x = 0\n{each('until x == {n}', n)}"
    when = f"x in [{each('x + {m}', n, ', ')}]"
    return fight(f"x = roll(d{n})", ports, 1, lambda found: found.chance, when=when)


@case("odds", 400, quick=20)
def a_condition_too_rare_for_a_float(n):
    ports = f"track a = {n}\ntrack b = 1\nuntil a <= 0 or b <= 0"
    body = "if chance(1/10):\n  a -= 1\nelse:\n  b -= 1"
    return fight(body, ports, True, lambda found: near(found.mean, n), when="a <= 0", exact=False)


@case("odds", 100_000, quick=300)
def a_start_with_many_totals(n):
    read = lambda found: near(found.mean, (n + 1) / 2)  # noqa: E731
    ports = "track hp = 1\nuntil hp <= 0"
    return fight("hp -= 1", ports, True, read, inputs={"hp": f"d{n}"}, exact=False)


@case("odds", 30, quick=4)
def many_rolled_starts(n):
    ports, top = per(n, "3d8")
    body = "for each at in part:\n  hp[at] = max(0, hp[at] - 1)"
    ports = ports.replace("hp[p1]", "max(hp)")
    return fight(body, ports, True, lambda found: 13 < found.mean < 24, top, exact=False)


@case("run", 9000)
def a_roll_for_each_of_many_items(n):
    ports, top = per(n, 1)
    ask = lambda rules: set(rules.default.resolve({"hp": "d1 + 1"})["hp"].values())  # noqa: E731
    return Trial(procedure("out = 1", ports, top), {2}, ask)


@case("run", 9000)
def many_items_given_one_by_one(n):
    ports, top = per(n, 1)
    given = {f"hp[p{k}]": 2 for k in range(1, n + 1)}
    ask = lambda rules: set(rules.default.resolve(given)["hp"].values())  # noqa: E731
    return Trial(procedure("out = 1", ports, top), {2}, ask)


@case("run", 3000)
def many_values_set_in_a_line_of_entries(n):
    entries = each("armor a{n} like a{m}", n)
    top = f"kind armor:\n  ac = 1\narmor a0:\n  ac = 2\n{entries}"
    options = {f"a{k}.ac": k for k in range(n)}
    ask = lambda rules: rules.with_options(options).default.resolve()["out"]  # noqa: E731
    return Trial(procedure(f"out = a{n}.ac", top=top), n - 1, ask)


@case("odds", 12, quick=2)
def two_hordes_that_strike_at_random(n):
    top = (
        "kind fighter for main\nfighter:\n  | name | hp |\n  | orc | 9 |\n  | elf | 9 |\n"
        f"battle fray:\n  side a targets random: {n} orc\n  side b targets random: {n} elf\n"
        "  order random"
    )
    ask = lambda rules: near(rules["fray"].fight(exact=False).endings["a"], 0.5)  # noqa: E731
    return Trial(procedure("hp -= roll(d4)", "track hp = 1\nuntil hp <= 0", top, ""), True, ask)
