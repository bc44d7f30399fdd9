"""Exact weights for dice that roll again on some faces."""

from collections.abc import Sequence
from typing import Any

from rulelang.dice import sums
from rulelang.dice.polynomials import afford
from rulelang.dice.sums import Score, Weights, mapped, raised, tally
from rulelang.dice.values import Chain
from rulelang.limits import Meter


def total(meter: Meter, chain: Chain, one: Weights, score: Score) -> Weights:
    """The weights of the sum of a score for each roll. `one` is the weights of a single roll."""
    size, times = one.total, chain.times
    ways = raised(meter, size, times + 1)
    going, ending = split(chain, one)
    going, ending, either = mapped(going, score), mapped(ending, score), mapped(one, score)
    results = len(ending.outcomes) * (times + 1)
    afford(meter, 3 * (results + times), results, ways)
    found: dict[Any, int] = {}
    # The score of the triggers so far, and the ways for the rolls that will never be made.
    carried, share = Weights([(0, 1)], 1), ways // size
    (trigger, trigger_ways), *others = going.outcomes
    for again in range(times + 1):
        last = either if again == times else ending
        if others:
            ended = sums.add(meter, carried, last).outcomes if last.total else ()
            carried = sums.add(meter, carried, going) if again < times else carried
            afford(meter, 4 * len(ended), len(found) + len(ended), ways)
            so_far, scale, share = 0, share, share // size
        else:
            ended = last.outcomes
            so_far, scale, share = trigger * again, share, share // size * trigger_ways
        for value, weight in ended:
            value += so_far
            found[value] = found[value] + weight * scale if value in found else weight * scale
    return Weights(sorted(found.items()), ways)


def counts(meter: Meter, chain: Chain, one: Weights, count: int, most: int | None) -> Weights:
    """How many rolls of `count` chains are triggers, up to `most`, and how many are not.

    Once both are known, the rolls are independent dice of the two sorts that `split` gives.
    """
    going, ending = split(chain, one)
    times, ways = chain.times, raised(meter, one.total, chain.times + 1)
    afford(meter, (times + 1) * (5 + meter.weigh(ways)), times + 2, ways)
    # One number holds both the triggers and the chains that ran out without ending.
    base = (times + 1) * count + 1
    lengths = [
        (again, going.total**again * ending.total * one.total ** (times - again))
        for again in range(times + 1)
        if ending.total
    ]
    lengths.append((base + times + 1, going.total ** (times + 1)))
    outcomes, size = sums.repeat(meter, Weights(lengths, ways), count)
    most = most or base
    return tally((((min(n % base, most), count - n // base), w) for n, w in outcomes), size)


def can_show(chain: Chain, count: int, results: Sequence[Any]) -> bool:
    """Whether `count` chains can have so many triggers among their rolls, and so many others."""
    triggers = sum(result in chain.triggers for result in results)
    ended = len(results) - triggers
    spare = triggers - (count - ended) * (chain.times + 1)
    return ended <= count and 0 <= spare <= ended * chain.times


def split(chain: Chain, one: Weights) -> tuple[Weights, Weights]:
    """A roll that is known to be a trigger, and one that is known not to be."""
    going = [pair for pair in one.outcomes if pair[0] in chain.triggers]
    ending = [pair for pair in one.outcomes if pair[0] not in chain.triggers]
    ways = sum(weight for _, weight in going)
    return Weights(going, ways), Weights(ending, one.total - ways)
