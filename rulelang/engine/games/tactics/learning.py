"""Finds a short decision list that fits some examples. A set of examples is a whole number's bits.

It is sequential covering: each rule is grown a test at a time, by information gain, until all that
it covers is right. A beam of unfinished lists is kept, and the cheapest finished one wins.
"""

from collections.abc import Iterator, Sequence
from heapq import nlargest, nsmallest
from math import log2
from typing import Generic, NamedTuple, TypeVar

from rulelang.limits import Meter

T = TypeVar("T")
A = TypeVar("A")
MOST_RULES = 12
_MOST_TESTS = 3
#: How many first tests each rule is grown from.
_STARTS = 4
#: What a rule costs a reader, beyond its parts.
_RULE_COST = 0.5


class Part(NamedTuple, Generic[T]):
    """A test with the examples that pass it, or an action with those that it is right for."""

    examples: int
    #: How hard it is to read.
    cost: float
    meaning: T


class Clause(NamedTuple, Generic[T, A]):
    """The first whose tests all pass gives the action. The last has none."""

    tests: tuple[Part[T], ...]
    action: Part[A]

    def covered(self, among: int) -> int:
        for test in self.tests:
            among &= test.examples
        return among


class Learner(Generic[T, A]):
    def __init__(
        self, count: int, tests: Sequence[Part[T]], actions: Sequence[Part[A]], meter: Meter
    ) -> None:
        self.everything, self.meter = (1 << count) - 1, meter
        self.tests, self.actions = _unlike(tests, self.everything), _unlike(actions, -1)

    def exact(self, width: int) -> list[Clause[T, A]] | None:
        """None if it finds no short list. `width` is the beam's."""
        finished: list[list[Clause[T, A]]] = []
        beam: list[tuple[int, list[Clause[T, A]]]] = [(self.everything, [])]
        for _ in range(MOST_RULES):
            longer: dict[int, list[Clause[T, A]]] = {}
            for left, clauses in beam:
                for clause in self._next_clauses(left):
                    made, rest = [*clauses, clause], left & ~clause.covered(left)
                    if rest not in longer or cost_of(made) < cost_of(longer[rest]):
                        longer[rest] = made
            for left in (*longer, *(left for left, _ in beam if left == self.everything)):
                if last := next((a for a in self.actions if not left & ~a.examples), None):
                    finished.append(self._pruned([*longer.pop(left, ()), Clause((), last)]))
            bound = min(map(cost_of, finished), default=float("inf")) - 1 - 2 * _RULE_COST
            hopeful = [pair for pair in longer.items() if cost_of(pair[1]) < bound]
            beam = nsmallest(width, hopeful, key=lambda p: cost_of(p[1]) + self._still_to_say(p[0]))
        return min(finished, key=cost_of, default=None)

    def rough(self, most: int) -> list[Clause[T, A]]:
        """At most so many clauses, which are right for as many examples as it can manage."""
        clauses = [Clause[T, A]((), max(self.actions, key=lambda a: a.examples.bit_count()))]
        while len(clauses) < most:
            right = self._right(clauses)
            gain, clause = max(
                (self._correction(action, right) for action in self.actions), key=lambda p: p[0]
            )
            if gain * 100 < self.everything.bit_count():
                break
            clauses.insert(0, clause)
        return clauses

    def _correction(self, action: Part[A], right: int) -> tuple[float, Clause[T, A]]:
        """A clause to go first, and how many more examples are then right."""
        won, lost = action.examples & ~right, right & ~action.examples
        best = 0.0, Clause[T, A]((), action)
        for first in self._promising(self.tests, won, lost, _STARTS):
            self.meter.spend(3 * len(self.tests))
            inside, outside = won & first.examples, lost & first.examples
            for test in self.tests:
                gain = (inside & test.examples).bit_count() - (outside & test.examples).bit_count()
                tests = (first,) if test is first else (first, test)
                if (worth := gain * 0.85 ** sum(each.cost for each in tests)) > best[0]:
                    best = worth, Clause(tests, action)
        return best

    def _next_clauses(self, left: int) -> Iterator[Clause[T, A]]:
        self.meter.spend(3 * len(self.tests))
        tests = _unlike(self.tests, left)
        for action in self.actions:
            right, wrong = left & action.examples, left & ~action.examples
            # What another action gets right too may be left for that one.
            others = (right & ~each.examples for each in self.actions if each is not action)
            own = min(others, key=int.bit_count, default=0)
            for wanted in filter(None, dict.fromkeys((right, own))) if wrong else ():
                for found in self._conjunctions(tests, wanted, wrong, _MOST_TESTS, _STARTS):
                    yield Clause(found, action)

    def _conjunctions(
        self, tests: Sequence[Part[T]], right: int, wrong: int, most: int, starts: int
    ) -> Iterator[tuple[Part[T], ...]]:
        """Each passes some of `right`, and none of `wrong`."""
        self.meter.spend(len(tests))
        pure = [test for test in tests if not test.examples & wrong and test.examples & right]
        if pure:
            yield (max(pure, key=lambda test: (test.examples & right).bit_count()),)
            yield (max(pure, key=lambda test: (test.examples & right).bit_count() / test.cost**2),)
        for first in self._promising(tests, right, wrong, starts) if most > 1 else ():
            if still_wrong := wrong & first.examples:
                within = right & first.examples
                for rest in self._conjunctions(tests, within, still_wrong, most - 1, 1):
                    yield (first, *rest)

    def _promising(
        self, tests: Sequence[Part[T]], right: int, wrong: int, count: int
    ) -> list[Part[T]]:
        self.meter.spend(5 * len(tests))
        before = log2(1 + wrong.bit_count() / (right.bit_count() or 1))

        def gain(test: Part[T]) -> float:
            if not (kept := (test.examples & right).bit_count()):
                return 0
            after = log2(1 + (test.examples & wrong).bit_count() / kept)
            return kept * (before - after) / (2 + test.cost)

        return nlargest(count, tests, key=gain)

    def _still_to_say(self, left: int) -> float:
        """A guess at the cost of the clauses for these examples."""
        exceptions = min((left & ~action.examples).bit_count() for action in self.actions)
        return log2(1 + exceptions) + log2(left.bit_count()) / 2

    def _right(self, clauses: Sequence[Clause[T, A]]) -> int:
        right, left = 0, self.everything
        for clause in clauses:
            covered = clause.covered(left)
            right, left = right | covered & clause.action.examples, left & ~covered
        return right

    def _pruned(self, clauses: list[Clause[T, A]]) -> list[Clause[T, A]]:
        """Without each clause or test that later clauses have made needless."""
        for n, (tests, action) in enumerate(clauses[:-1]):
            fewer = (tests[:k] + tests[k + 1 :] for k in range(len(tests)) if tests[1:])
            for middle in ([], *([Clause(each, action)] for each in fewer)):
                shorter = clauses[:n] + middle + clauses[n + 1 :]
                if self._right(shorter) == self.everything:
                    return self._pruned(shorter)
        return clauses


def cost_of(clauses: Sequence[Clause[T, A]]) -> float:
    """One that goes on from the clause before, with the same action, is only an "or".

    The last action counts for little, so that the dearest tends to be left for it.
    """
    total, before = 0.0, None
    for tests, action in clauses:
        total += sum(test.cost for test in tests) + _RULE_COST
        total += 0 if action is before else action.cost if tests else action.cost / 4
        before = action
    return total


def _unlike(parts: Sequence[Part[T]], among: int) -> list[Part[T]]:
    """The cheapest of each set that is alike among these examples, if it tells any apart."""
    found: dict[int, Part[T]] = {}
    for part in sorted(parts, key=lambda part: part.cost):
        found.setdefault(part.examples & among, part)
    return [part for examples, part in found.items() if examples not in (0, among)]
