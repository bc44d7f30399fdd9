"""Keeps many fractions as whole numbers, over one denominator."""

from math import gcd

from rulelang.limits import Meter


class Scale:
    """It grows when a division needs it to."""

    def __init__(self, meter: Meter) -> None:
        #: `cost` is that of adding to a fraction.
        self.meter, self.value, self.cost = meter, 1, 1
        self._powers: dict[int, int] = {}

    def grow(self, amount: int, divisor: int, count: int) -> int:
        """So that the division leaves no remainder. Up to `count` numerators will be held."""
        meter, factor = self.meter, divisor // gcd(amount, divisor)
        # A factor that is needed again gets twice the power, so rescaling stays rare.
        power = min(2 * self._powers.get(factor, 0), 512) or 1 + 60 // factor.bit_length()
        self._powers[factor] = power
        factor = int(factor**power)
        self.value *= factor
        self.cost = 1 + meter.weigh(self.value)
        meter.limits.check("states", count * (self.value.bit_length() >> 12))
        return factor

    def multiply(self, numerators: list[int], factor: int) -> None:
        used = len(numerators) - numerators.count(0)
        self.meter.spend(len(numerators) + used * self.cost * (1 + (factor.bit_length() >> 6)))
        numerators[:] = [each * factor for each in numerators]
