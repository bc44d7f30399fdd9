"""Prose in a lookup table, and `else` in a `per`."""

from fractions import Fraction

import pytest

import rulelang


def rules(declarations, *lines):
    body = "".join(f"  {line}\n" for line in lines)
    return rulelang.loads(f"{declarations}\nprocedure p:\n{body}").default


def table(*cells):
    rows = "".join(f"  | {key} | {cell} |\n" for key, cell in enumerate(cells, 1))
    return f"choice part: head, left_arm\noption level = 2\ntable t:\n  | d4 | result |\n{rows}"


def codes(text):
    with pytest.raises(rulelang.RuleError) as error:
        rulelang.loads(text)
    return [found.code for found in error.value.diagnostics]


@pytest.mark.parametrize(
    "cells",
    [
        ("Bent Nose: Roll 1d4. Lose that much charm, then rest.", "Walk slowly, or go barefoot."),
        ("1d4 goblins", "Nothing", "2d6 wolves (hungry)", "5"),
        ("If the foe is prone, it loses a level.", "Stunned!", "Head"),
        ("Take 1d6 + 2 damage", "It's 50% off; isn't it?"),
    ],
)
def test_prose_is_kept_as_written(cells):
    run = rules(table(*cells), "input n = 1", "output x = t(n)")
    assert tuple(run.resolve({"n": n + 1})["x"] for n in range(len(cells))) == cells


def test_quotes_are_optional_among_prose_and_a_dash_is_nothing():
    run = rules(table('"A | bar"', "Lose an arm", "-"), "input n = 1", "output x = t(n)")
    assert [run.resolve({"n": n})["x"] for n in (1, 2, 3)] == ["A | bar", "Lose an arm", ""]


@pytest.mark.parametrize(
    "cells",
    [
        ("Left Arn", "Head"),
        ("Left Arn", "Left Amr"),
        ("1", "2", "see the notes"),
        ("levle + 1", "levle * 2"),
        ("max(level 1)", "min(level 2)"),
        ("if level > 1 then 2", "if level > 2 then 3"),
        ("Scratch", "Maimed"),
    ],
)
def test_a_slip_among_members_or_formulas_is_not_taken_for_prose(cells):
    assert codes(table(*cells))


PLACES = "choice place: head, body, arm, leg\n"


@pytest.mark.parametrize(
    "value",
    ["[head = 4, else = 1]", "[else = 1, head = 4]", "[head = 4, body = 1, else = 3 - 2]"],
)
def test_else_covers_the_members_that_are_not_named(value):
    expected = {"head": 4, "body": 1, "arm": 1, "leg": 1}
    for annotation in ("", ": whole per place"):
        assert dict(rules(PLACES, f"output x{annotation} = {value}").resolve()["x"]) == expected


def test_else_works_in_a_cell_and_in_a_typed_value():
    kind = "kind suit:\n  soak: whole per place\nsuit:\n  | name | soak |\n"
    run = rules(
        f"{PLACES}{kind}  | Cap | Head = 2, else = 0 |\n",
        "input extra: whole per place = 0",
        "output x = sum(cap.soak) + sum(extra)",
    )
    assert run.resolve({"extra": "leg = 10, else = 100"})["x"] == 2 + 10 + 3 * 100


def test_each_member_rolls_its_own_else():
    run = rules(PLACES, "output x = 0", "step s:", "  x = sum([head = 0, else = roll(d2)])")
    assert run.odds()["x"][3] == Fraction(1, 8)


def test_else_is_checked_even_if_it_covers_nothing():
    start = f"{PLACES}define x = [head = 1, body = 1, arm = 1, leg = 1, "
    assert codes(f"{start}else = nought]") == ["unknown-name"]
    assert codes(f"{start}else = 1, else = 2]") == ["given-twice"]
