"""Several totals at once, carried as the digits of one number so that they can be summed."""

from collections.abc import Collection
from math import comb
from operator import add, mul, sub

from rulelang.dice.polynomials import afford
from rulelang.dice.sums import Weights, raised, repeat
from rulelang.limits import Meter

Row = tuple[int, ...]
#: Going through this many ways for the dice to fall is quicker than packing them.
_FEW_WAYS = 200


def repeat_rows(meter: Meter, one: dict[Row, int], total: int, count: int) -> Weights:
    """The weights of the sum of `count` independent rows, from the weights of one."""
    if min(len(one), count) > 10 or (ways := comb(count + len(one) - 1, count)) > _FEW_WAYS:
        packing = Packing(meter, one, count)
        packed = sorted([(packing.numbers[row], weight) for row, weight in one.items()])
        return packing.unpack(repeat(meter, Weights(packed, total), count))
    total = raised(meter, total, count)
    (first, usual), *others = one.items()
    afford(meter, ways * (4 + len(first) // 2) * (1 + meter.weigh(total)), ways, total)
    # All the dice start on the first row, and those still there move to each other row in turn.
    row, weight = tuple([gain * count for gain in first]), usual**count
    found, open_ways = {row: weight}, [(row, weight, count)]
    for other, share in others:
        step = tuple(map(sub, other, first))
        for row, weight, left in open_ways.copy():
            for moved in range(1, left + 1):
                row = tuple(map(add, row, step))
                weight = weight * (share * (left - moved + 1)) // (usual * moved)
                found[row] = found.get(row, 0) + weight
                open_ways.append((row, weight, left - moved))
    return Weights(list(found.items()), total)


class Packing:
    """For sums of exactly `count` rows, each one of `rows`.

    A row of zeros packs to 0, so with that among `rows`, a sum may have fewer.
    """

    def __init__(self, meter: Meter, rows: Collection[Row], count: int) -> None:
        #: Each column's place value, its base, and its least total.
        self._digits: list[tuple[int, int, int]] = []
        places, place, self._least = [], 1, 0
        for column in zip(*rows, strict=True):
            least = min(column) * count
            self._digits.append((place, base := max(column) * count - least + 1, least))
            places.append(place)
            self._least += least * place
            place *= base
            meter.spend(len(column) * (cost := 3 + 4 * meter.weigh(place)))
        self._meter, self._cost = meter, cost * len(places)
        self.numbers = {row: sum(map(mul, row, places)) for row in rows}

    def unpack(self, packed: Weights) -> Weights:
        (outcomes, total), start = packed, self._least
        self._meter.spend(len(outcomes) * self._cost)
        columns = [
            [(number - start) // place % base + least for number, _ in outcomes]
            for place, base, least in self._digits
        ]
        return Weights(list(zip(zip(*columns), [w for _, w in outcomes])), total)  # noqa: B905
