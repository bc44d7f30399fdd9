"""Files that are hard to load, or to report on."""

from limits.trials import LIMIT, MISTAKE, Trial, case, each, procedure

ONE = procedure("out = 1")


def choice(count, name="big"):
    return f"choice {name}: {each('m{n}', count, ', ')}"


@case("load", 20_000_000, quick=2_000_000)
def huge_file(n):
    return Trial(ONE + "#" * n, LIMIT)


@case("load", 990_000)
def blank_lines(n):
    return Trial(" \n" * (n // 2) + ONE, 1)


@case("load", 40_000, quick=1000)
def deep_brackets(n):
    return Trial(procedure(f"out = {'(' * n}1{')' * n}"), 1)


@case("load", 40_000, quick=1000)
def deep_lists(n):
    return Trial(procedure(f"out = length({'[' * n}1{']' * n})"), 1)


@case("load", 40_000, quick=1000)
def long_sum(n):
    return Trial(procedure(f"out = {each('1', n, ' + ')}"), n)


@case("load", 90_000, quick=2000)
def many_signs(n):
    return Trial(procedure(f"out = {'-' * n}1"), 1)


@case("load", 900, quick=150)
def deep_blocks(n):
    blocks = "\n".join(f"{' ' * depth}if yes:" for depth in range(n))
    return Trial(procedure(f"{blocks}\n{' ' * n}out = 1"), 1)


@case("load", 5000, quick=300)
def long_else_if_chain(n):
    chain = each("else if x == {n}: out = {n}", n)
    return Trial(procedure(f"if x == 0: out = 0\n{chain}", f"input x = {n}"), n)


@case("load", 20_000, quick=1000)
def deep_type(n):
    return Trial(procedure("out = length(x)", f"input x: {'list of ' * n}whole = []"), 0)


@case("load", 500_000, quick=5000)
def long_number(n):
    return Trial(procedure(f"out = {'9' * n}"), LIMIT)


@case("load", 400_000, quick=5000)
def long_name(n):
    return Trial(procedure(f"{'x' * n} = 1\nout = {'x' * n}"), 1)


@case("load", 200_000, quick=1000)
def name_of_jumbled_accents(n):
    return Trial(procedure("out = 1", f"input a{chr(0x301) * n}{chr(0x323) * n} = 1"), 1)


@case("load", 90_000)
def quotes_that_never_close(n):
    return Trial("about " + "„" * n, MISTAKE)


@case("load", 40_000)
def escaped_quotes_that_never_close(n):
    return Trial('about "' + '\\"' * n, MISTAKE)


@case("load", 400_000)
def escaped_quotes_in_a_row(n):
    return Trial('table t:\n  | key | value |\n  | 1 | "' + '\\"' * n, MISTAKE)


@case("load", 8000, quick=300)
def chain_of_constants(n):
    defines = "define c0 = 0\n" + each("define c{n} = c{m} + 1", n)
    return Trial(procedure(f"out = c{n}", top=defines), n)


@case("load", 8000, quick=300)
def chain_of_constants_read_backward(n):
    defines = each("define c{m} = c{n} + 1", n) + f"\ndefine c{n} = 0"
    return Trial(procedure("out = c0", top=defines), n)


@case("load", 40, quick=40)
def doubling_formulas(n):
    defines = "define f0(x) = x\n" + each("define f{n}(x) = f{m}(x) + f{m}(x)", n)
    return Trial(procedure(f"out = f{n}(x)", "input x = 1", defines), 2**n)


@case("load", 40, quick=40)
def doubling_argument_types(n):
    defines = "define f0(x) = 1\n" + each("define f{n}(x) = f{m}([x]) + f{m}(die([x]))", n)
    return Trial(procedure(f"out = f{n}(1)", top=defines), 2**n)


@case("load", 60, quick=60)
def squaring_constants(n):
    defines = "define c0 = 3\n" + each("define c{n} = c{m} * c{m}", n)
    return Trial(procedure(f"out = c{n}", top=defines), LIMIT)


@case("load", 11, quick=11)
def lists_of_shared_lists(n):
    defines = "define c0 = 1 to 10\n" + each("define c{n} = [c{m} for i in 1 to 10]", n)
    return Trial(procedure(f"out = length(c{n})", top=defines), 10)


@case("load", 5000)
def many_costly_constants(n):
    lines = each("out += sum([i for i in 1 to 9999]) + sum({n} to 9999) * 0", n // 2)
    return Trial(procedure(lines), n // 2 * sum(range(10_000)))


@case("load", 6000)
def many_searches_of_one_list(n):
    body = each("out += 1 when x in known", n)
    return Trial(procedure(body, "input x = 1", "define known = 1 to 10000"), n)


@case("load", 7000)
def many_mentions_of_a_large_choice(n):
    return Trial(procedure(each("out = length(big)", n), top=choice(n + n // 3)), n + n // 3)


@case("run", 5000)
def many_inputs_of_a_large_choice(n):
    ports = each("input x{n} = m1", n)
    return Trial(procedure("out = rank(x1)", ports, choice(2 * n)), 1)


@case("run", 5000)
def schema_of_many_large_choices(n):
    text = procedure("out = rank(x1)", each("input x{n} = m1", n), choice(2 * n))
    return Trial(text, n, lambda rules: len(rules.default.schema()["properties"]))


@case("run", 9000)
def many_outputs_of_a_large_choice(n):
    return Trial(procedure("out = 1", each("output x{n} = m1", n), choice(2 * n)), 1)


@case("load", 2400)
def huge_table(n):
    row = "  | {n} | " + each("{n}", 19, " | ")
    table = f"table t:\n  | key | {each('{n}', 19, ' | ')}\n{each(row, n)}"
    return Trial(procedure(f"out = t({n}, 19)", top=table), 19)


@case("load", 2000)
def many_tables_with_missing_keys(n):
    tables = each("table t{n}:\n  | big | value\n  | m1 | 1", n)
    return Trial(procedure("out = t1(m1)", top=f"{choice(10 * n)}\n{tables}"), 1)


@case("load", 9000)
def many_choices_with_one_member(n):
    choices = each("choice c{n}: same, own{n}", n)
    return Trial(f"{choices}\ntable t:\n  | key | value\n  | same | 1\n", MISTAKE)


@case("load", 3000)
def many_reads_of_a_shared_member(n):
    body = each("out += 1 when same == own1", n)
    return Trial(procedure(body, top=each("choice c{n}: same, own{n}", 2 * n)), 0)


@case("load", 440)
def many_entries_with_many_defaults(n):
    fields = each("  f{n} = f{m} + 1", n)
    top = f"kind gear:\n  f0 = 0\n{fields}\ngear:\n  | name\n{each('  | g{n}', n)}"
    return Trial(procedure(f"out = g1.f{n}", top=top), n)


@case("load", 6000)
def chain_of_like_entries(n):
    fields, written = each("  f{n} = 0", n), each("  f{n} = 1", n)
    top = f"kind gear:\n{fields}\ngear g0:\n{written}\n{each('gear g{n} like g{m}', n)}"
    return Trial(procedure(f"out = g{n}.f1", top=top), 1)


@case("load", 4000)
def many_procedures(n):
    return Trial(ONE + each(procedure("out = {n}", name="p{n}"), n), 1)


@case("load", 1000, quick=200)
def chain_of_calls(n):
    calls = each(procedure("out = p{n}().out", name="p{m}"), n)
    return Trial(calls + procedure("out = 1", name=f"p{n}"), 1)


@case("load", 1, quick=1)
def endless_bases(n):
    return Trial('extends "a"', LIMIT, resolver=lambda name: f'extends "{name}a"')


@case("load", 9000)
def large_file_under_many_bases(n):
    base = procedure(each("out += x + {n}", n), "input x = 0")

    def resolver(name):
        return base if len(name) == 9 else f'extends "{name}a"'

    return Trial('extends "a"', n * (n + 1) // 2, resolver=resolver)


@case("load", 4000)
def many_moved_steps(n):
    base = "procedure main:\n  output out = 0\n" + each("  step s{m}: out = {m}", n + 1)
    moves = each("  change step s{m} after s{n}", n)
    text = f'extends "base"\nchange procedure main:\n{moves}'
    return Trial(text, n + 1, lambda rules: len(rules.default.steps), lambda name: base)


@case("run", 6000)
def many_modifiers_in_one_group(n):
    modifiers = each("modifier r{n} as luck: x += {n}", n)
    return Trial(procedure("out = x", f"input x = 0\n{modifiers}"), n)


@case("load", 8000)
def many_slips_among_many_names(n):
    known = each("define strength_of_the_giant_number_{n} = 1", n)
    slips = each("out += strength_of_the_gaint_number_{n}", n // 2)
    return Trial(procedure(slips, top=known), MISTAKE)


@case("load", 10_000)
def slips_among_names_that_compare_slowly(n):
    names = [
        f"{number * 2654435761 % 2**59:059b}".translate({48: "a", 49: "b"}) for number in range(n)
    ]
    slips = "\n".join(f"out += {name[:39]}c" for name in names[-n // 100 :])
    return Trial(procedure(slips, top=f"choice big: {', '.join(names)}"), MISTAKE)


@case("load", 1500)
def unread_values_beside_many_examples(n):
    procedures = each(procedure("x = 1\nout = 1 + nothing", name="p{n}"), 24)
    examples = each('example "e" of main:\n  expect out + out + out + out == {n} + 1', 3 * n)
    return Trial(ONE + procedures + examples, MISTAKE)


@case("load", 20_000)
def many_bad_lines(n):
    return Trial(each("oops {n} ) ?", n), MISTAKE)


@case("load", 30_000)
def many_mistakes_on_one_long_line(n):
    line = f"out = sum([{each('a_rather_long_unknown_name{n}', n, ', ')}])"
    return Trial(procedure(line) + "?", MISTAKE)


@case("load", 6000, quick=300)
def long_cycle(n):
    return Trial(each("define c{m} = c{n}", n) + f"\ndefine c{n} = c0", MISTAKE)


@case("load", 10_000)
def long_cycle_of_like_entries(n):
    entries = each("gear g{m} like g{n}", n) + f"\ngear g{n} like g0"
    return Trial(f"kind gear:\n  soak = 0\n{entries}", MISTAKE)


@case("load", 9000)
def many_certain_failures(n):
    return Trial(procedure(each("out += mod({n}, 0)", n)), MISTAKE)
