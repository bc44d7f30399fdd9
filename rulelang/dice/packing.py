"""Several totals at once, carried as the digits of one number so that they can be summed."""

from collections.abc import Iterable, Sequence
from operator import itemgetter, mul

from rulelang.dice.sums import Weights
from rulelang.limits import Meter


class Packing:
    """For sums of exactly `count` rows, each one of `rows`.

    A row of zeros packs to 0, so with that among `rows`, a sum may have fewer.
    """

    def __init__(self, meter: Meter, rows: Iterable[Sequence[int]], count: int) -> None:
        self._meter, self._count = meter, count
        self._lows: list[int] = []
        self._bases: list[int] = []
        self._places = [place := 1]
        for column in zip(*rows, strict=True):
            self._lows.append(low := min(column))
            self._bases.append(base := (max(column) - low) * count + 1)
            self._places.append(place := place * base)
            meter.spend(len(column) * (3 + 4 * meter.weigh(place)))
        self._least = count * self.pack(self._lows)

    def pack(self, row: Sequence[int]) -> int:
        return sum(map(mul, row, self._places))

    def unpack(self, packed: Weights) -> Weights:
        """A row of one total comes back as that total alone."""
        (outcomes, total), least, count = packed, self._least, self._count
        cost = len(self._lows) * (3 + 4 * self._meter.weigh(self._places[-1]))
        self._meter.spend(len(outcomes) * cost)
        columns = [
            [(number - least) // place % base + low * count for number, _ in outcomes]
            for place, base, low in zip(self._places, self._bases, self._lows, strict=False)
        ]
        rows = zip(*columns, strict=True) if len(columns) > 1 else columns[0]
        return Weights(list(zip(rows, map(itemgetter(1), outcomes), strict=True)), total)
