"""Files whose fights or examples are hard to work out."""

from limits.trials import (
    Trial,
    case,
    each,
    fight_length,
    looped,
    procedure,
    verdicts,
)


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
    return examples("expect out >= 0", n, body=each("out = roll(d2) + x + {n} for the record", n))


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


@case("odds", 3000)
def fight_over_many_alike_members(n):
    ports = "track hp: whole per part = 2\nuntil min(hp) <= 0"
    body = "place = roll(die(part))\ntaken = roll(d1)\nhp[place] -= taken"
    text = procedure(body, ports, f"choice part: {each('m{n}', n, ', ')}")
    return Trial(text, True, lambda rules: n**0.5 < fight_length(rules) < 2 * n**0.5)


@case("odds", 3000)
def fight_with_many_tracks(n):
    ports = f"{each('track x{n} = 0', n)}\nuntil min([{each('x{n}', n, ', ')}]) >= 50"
    return fight(each("x{n} += roll(d1)", n), ports, 50)


@case("odds", 10_000, quick=300)
def fight_with_a_long_series_of_fixed_rolls(n):
    body = f"repeat {n} times:\n  out = roll(d6)\n  hp -= out"
    text = procedure(body, f"track hp = {n * 3}\nuntil hp <= 0")
    return Trial(text, 3, lambda rules: rules.default.fight(rolled={"out": [1] * n}).mean)


@case("odds", 900, quick=40)
def fight_over_members_that_last_long(n):
    ports = f"track hp: whole per part = {n}\nuntil min(hp) <= 0"
    body = "place = roll(die(part))\ntaken = roll(d2)\nhp[place] -= taken"
    text = procedure(body, ports, f"choice part: {each('m{n}', 20, ', ')}")
    return Trial(text, True, lambda rules: n / 2 < fight_length(rules) < 20 * n)


@case("odds", 20_000, quick=30)
def fight_whose_every_line_leads_to_many(n):
    ports = f"track x = {n}\ntrack y = {n * n}\nuntil x <= 0 or y <= 0"
    return fight(f"x -= 1\ny -= roll(d{n})", ports, n)
