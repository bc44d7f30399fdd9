from fractions import Fraction

import pytest

from rulelang.analysis.balance.figures import Figure
from rulelang.report.numbers import ROUNDED, certain_decimal, short_figure, short_number


@pytest.mark.parametrize(
    ("value", "number", "chance"),
    [
        (0, "0.00", "0%"),
        (1, "1.00", "100%"),
        (Fraction(5, 8), "0.63", "62.50%"),
        (Fraction(1, 20_000), "5e-5", "0.01%"),
        (Fraction(1, 300), "0.003", "0.33%"),
        (Fraction(1, 7**6000), "3e-5071", "<0.01%"),
        (1 - Fraction(1, 20_000), "1.00", ">99.99%"),
        (Fraction(-1, 10**6), "-1e-6", ">-0.01%"),
    ],
    ids=range(8),
)
def test_short_numbers_never_hide_a_chance(value, number, chance):
    assert short_number(value) == number
    assert short_number(value, chance=True) == chance


def test_short_numbers_can_be_trimmed_or_huge():
    assert short_number(Fraction(5, 2), trim=True) == "2.5"
    assert short_number(100, trim=True) == "100"
    assert short_number(Fraction(999, 1000), chance=True, places=0) == ">99%"
    assert short_number(1234 * 10**5000) == "1.23e+5003"


@pytest.mark.parametrize(
    ("value", "error", "is_chance", "short", "decimal"),
    [
        (0.03125, 1e-10, True, "3.125%", "0.031250000"),
        (0.4904865380, 1e-10, True, "49.05%", "0.490486538"),
        (0.0, 1e-10, True, "<0.01%", "0.000000000"),
        (1.0, 1e-10, True, ">99.99%", "1.000000000"),
        (123456789.321, 0.1, False, "123456789", "123456789"),
        (12345678912.3, 12.0, False, "1.23456789e+10", "1.23456789e+10"),
    ],
)
def test_a_float_has_only_the_digits_that_are_certain(value, error, is_chance, short, decimal):
    figure = Figure(value, is_chance, error=error)
    assert (short_figure(figure), certain_decimal(figure)) == (short, decimal)


@pytest.mark.parametrize(
    ("value", "is_chance", "shown"),
    [
        (-0.25, True, "-25.00%"),
        (-1e-12, True, "<0.01%"),
        (1e-12, False, "<0.01"),
        (-2.5, False, "-2.50"),
    ],
)
def test_a_difference_of_floats_may_be_negative_or_nearly_nothing(value, is_chance, shown):
    assert ROUNDED(Figure(value, is_chance, error=1e-9)) == shown
