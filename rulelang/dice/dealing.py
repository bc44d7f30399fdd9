"""Deals a pool's dice in order, so that the odds of reading them never list a whole roll."""

from collections import Counter
from collections.abc import Callable
from math import prod
from typing import Any

from attrs import define

from rulelang.dice import weights
from rulelang.dice.polynomials import afford
from rulelang.dice.sums import Weights, raised
from rulelang.dice.values import Dice
from rulelang.limits import Meter


@define(eq=False)
class Hand:
    """The dice that are still to be dealt. Equal hands are one object, and an empty one is None."""

    deck: "_Deck"
    #: Which of the deck's faces comes next, and that face.
    position: int
    face: Any
    #: How many dice there are of each sort.
    counts: tuple[int, ...]
    #: How many of them are dropped, and then how many are kept.
    skip: int
    take: int
    #: In how many ways they can fall.
    ways: int


#: A hand that is dealt die by die: how many more dice show a face, the face, and the rest.
Run = tuple[int, Any, Hand | None]


class _Deck:
    def __init__(self, meter: Meter, sorts: list[Weights], falling: bool) -> None:
        faces = [dict(sort.outcomes) for sort in sorts]
        self.faces = sorted(set().union(*faces), reverse=falling)
        meter.spend(10 * len(self.faces) * len(sorts))
        #: For each face, each sort's weight of it; and of it and all later faces.
        self.showing = [[sort.get(face, 0) for sort in faces] for face in self.faces]
        self.unseen = [[sort.total for sort in sorts]]
        for row in self.showing:
            self.unseen.append([all - now for all, now in zip(self.unseen[-1], row, strict=True)])
        #: For each face, the first sort that is the same as each from there on, as d8 is as d6.
        self._alike = [[0] * len(sorts)]
        for row in reversed(self.showing) if len(sorts) > 1 else ():
            firsts: dict[object, int] = {}
            rests = enumerate(zip(row, self._alike[-1], strict=True))
            self._alike.append([firsts.setdefault(rest, n) for n, rest in rests])
        self._alike.reverse()
        self._hands: dict[object, Hand] = {}

    def hand(
        self, meter: Meter, position: int, counts: tuple[int, ...], skip: int, take: int
    ) -> Hand:
        if len(counts) > 1:
            merged = [0] * len(counts)
            for sort, count in zip(self._alike[position], counts, strict=True):
                merged[sort] += count
            counts = tuple(merged)
        key = position, counts, skip, take
        if not (hand := self._hands.get(key)):
            ways = prod(map(pow, self.unseen[position], counts))
            steps = 15 + 2 * len(counts) + (ways.bit_length() >> 8)
            afford(meter, steps, len(self._hands) * (3 + len(counts) // 16), ways)
            hand = Hand(self, position, self.faces[position], counts, skip, take, ways)
            self._hands[key] = hand
        return hand


def hands(meter: Meter, pool: Dice, falling: bool) -> Weights:
    """The hands that the pool may start as. There are several only if it adds or keeps dice."""
    pool, cuts = weights.uncut(pool, ())
    if weights.has_kept(pool):
        # Dice that were kept aren't independent, so each roll is a hand of one-faced dice.
        listed, total = weights.member_weights(meter, pool, cuts)
        faces = sorted({face for members, _ in listed for face in members})
        meter.spend(len(listed) * (20 + len(faces)))
        sorts, cuts = [Weights([(face, 1)], 1) for face in faces], ()
        sizes = [(tuple(map(Counter(members).__getitem__, faces)), w) for members, w in listed]
    else:
        sorts, (outcomes, total) = weights.sorts_of(meter, pool.terms, cuts)
        sizes = list(outcomes)
    deck = _Deck(meter, sorts, falling)
    found: dict[Hand | None, int] = {}
    for counts, weight in sizes:
        for sort, count in zip(sorts, counts, strict=True):
            raised(meter, sort.total, count)
        kept = weights.cut(range(sum(counts)), cuts)
        skip = kept.start if falling else sum(counts) - kept.stop
        hand = deck.hand(meter, 0, counts, skip, len(kept)) if kept else None
        found[hand] = found.get(hand, 0) + weight
    return Weights(list(found.items()), total)


def next_face(meter: Meter, hand: Hand) -> Weights:
    """How many of the kept dice show the hand's face, and the hand that is left."""
    deck, position, skip, take = hand.deck, hand.position, hand.skip, hand.take
    cost, places = 5 + (hand.ways.bit_length() >> 9) * len(hand.counts), skip + take
    # Only the ways that leave a kept place open are listed. All others end alike.
    partial: list[tuple[int, tuple[int, ...], int]] = [(0, (), 1)]
    showing, unseen = deck.showing[position], deck.unseen[position + 1]
    for sort, count in enumerate(hand.counts):
        weight, later, before, partial = showing[sort], unseen[sort], partial, []
        possible = range(0 if later else count, min(count + 1, places) if weight else 1)
        made = (1 + len(possible)) * len(before)
        afford(meter, cost * made, 3 * made, hand.ways)
        more = later**count if later else weight**count
        for n in possible:
            for shown, left, ways in before:
                if shown + n < places:
                    partial.append((shown + n, (*left, count - n), ways * more))
            more = more * (weight * (count - n)) // (later * (n + 1) or 1)
    outcomes: list[tuple[Any, int]] = []
    ending = hand.ways
    for shown, left, ways in partial:
        kept = shown - skip if shown > skip else 0
        rest = deck.hand(meter, position + 1, left, skip - shown + kept, take - kept)
        outcomes.append(((kept, rest), ways))
        ending -= ways
    if ending:
        outcomes.append(((take, None), ending))
    return Weights(outcomes, hand.ways)


def next_run(meter: Meter, hand: Hand, faces: Callable[[Hand], Weights]) -> Weights:
    """The next face that any kept die shows, as a `Run`. `faces` is `next_face`, remembered."""
    runs: dict[Run, int] = {}
    if hand.take == 1 and not hand.skip:  # the first die has a face if all do that or come later
        deck, ways = hand.deck, hand.ways
        faces_left = range(hand.position, len(deck.faces))
        meter.spend(len(faces_left) * (4 + len(hand.counts) * (2 + meter.weigh(ways) ** 2)))
        for position in faces_left:
            later_ways = prod(map(pow, deck.unseen[position + 1], hand.counts))
            if later_ways < ways:
                runs[1, deck.faces[position], None], ways = ways - later_ways, later_ways
        return Weights(list(runs.items()), hand.ways)
    waiting, cost = {hand: 1}, 5 + meter.weigh(hand.ways) ** 2
    while waiting:
        later: dict[Hand, int] = {}
        for each, times in waiting.items():
            outcomes = faces(each)[0]
            meter.spend(len(outcomes) * cost)
            for (shown, rest), ways in outcomes:
                if shown:
                    run = shown, each.face, rest
                    runs[run] = runs.get(run, 0) + ways * times
                else:
                    later[rest] = later.get(rest, 0) + ways * times // rest.ways
        waiting = later
    return Weights(list(runs.items()), hand.ways)
