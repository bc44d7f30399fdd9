"""Work that is allowed once must not be allowed again and again, each time on a fresh meter."""

import pytest
from limits.trials import each, looped, procedure, resolving, verdicts

import rulelang
from rulelang import LimitError, Limits

LIMITS = Limits(run_work=100_000, work=1_000_000)
COSTLY = "length([1 for a in 1 to 40 for b in 1 to 40 if a + b < {n} - 9999])"


def cells_of_one_list(count):
    cells = each(COSTLY, count).split("\n")
    return procedure("out = length(x)", "input x = [0]"), resolving({"x": cells})


def inputs(count):
    given = {f"x{n}": COSTLY.format(n=n) for n in range(1, count + 1)}
    return procedure("out = x1", each("input x{n} = 0", count)), resolving(given)


def fixed_rolls(count):
    series = each("1 + " + COSTLY, count, " then ")
    return procedure("out = roll(d6)"), resolving(rolled={"out": series})


def options_in_an_example(count):
    top = f"option level = 0\ndefine total = {COSTLY.format(n='level')}\n"
    top += f'example "e" of main:\n  every level in 1 to {count}\n  expect out == 0'
    return procedure("out = total", top=top), verdicts


def failing_examples(count):
    examples = each('example "e" of main:\n  expect out < 0', count)
    return procedure(looped("out += roll(d1)", 200), top=examples), verdicts


@pytest.mark.parametrize(
    "make",
    [
        cells_of_one_list,
        inputs,
        fixed_rolls,
        options_in_an_example,
        failing_examples,
    ],
)
def test_one_passes_but_many_do_not(make):
    def ask(count):
        text, question = make(count)
        question(rulelang.loads(text, limits=LIMITS))

    ask(1)
    with pytest.raises(LimitError):
        ask(150)


def test_a_file_full_of_certain_failures_reports_only_the_first_few():
    with pytest.raises(rulelang.RuleError, match="divides by zero") as caught:
        rulelang.loads(procedure(each("out += mod({n}, 0)", 200)))
    assert len(caught.value.diagnostics) <= 50
