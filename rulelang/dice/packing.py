"""Several totals at once, carried as the digits of one number so that they can be summed."""

from collections.abc import Iterable, Sequence
from operator import mul

from rulelang.dice.sums import Weights
from rulelang.limits import Meter


class Packing:
    """For sums of exactly `count` rows, each one of `rows`.

    A row of zeros packs to 0, so with that among `rows`, a sum may have fewer.
    """

    def __init__(self, meter: Meter, rows: Iterable[Sequence[int]], count: int) -> None:
        self._meter, self._count = meter, count
        self._lows, self._bases, self._places = list[int](), list[int](), [1]
        for column in zip(*rows, strict=True):
            self._lows.append(min(column))
            self._bases.append((max(column) - self._lows[-1]) * count + 1)
            self._places.append(self._places[-1] * self._bases[-1])
            meter.spend(len(column) * (3 + 4 * meter.weigh(self._places[-1])))
        self._least = count * self.pack(self._lows)

    def pack(self, row: Sequence[int]) -> int:
        return sum(map(mul, row, self._places))

    def unpack(self, packed: Weights) -> Weights:
        """A row of one total comes back as that total alone."""
        numbers = [number - self._least for number, _ in packed.outcomes]
        weights = [weight for _, weight in packed.outcomes]
        self._meter.spend(
            len(numbers) * len(self._lows) * (3 + 4 * self._meter.weigh(self._places[-1]))
        )
        columns = [
            [number // place % base + low * self._count for number in numbers]
            for place, base, low in zip(self._places, self._bases, self._lows, strict=False)
        ]
        rows = zip(*columns, strict=True) if columns[1:] else columns[0]
        return Weights(list(zip(rows, weights, strict=True)), packed.total)
