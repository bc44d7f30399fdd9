"""Finds short rules for a decision's situations, however many there are.

Rules are learnt from a sample, and then tried on them all. Those that they get wrong join the
sample, and it starts again.
"""

import random
from collections.abc import Sequence
from itertools import compress
from operator import eq

from rulelang.engine.games.tactics import features
from rulelang.engine.games.tactics.features import Feature, Frame, Test
from rulelang.engine.games.tactics.learning import Clause, Learner, Part, cost_of
from rulelang.engine.games.tactics.observations import Observations

Clauses = list[Clause[Test, Feature]]
_SAMPLE, _ADDED, _MOST_TRIES = 600, 200, 12
_WIDE_BEAM = 5


def exact_clauses(seen: Observations, is_readable: bool) -> Clauses | None:
    """They are right in every situation. None if no short ones are found."""
    rng, frame = random.Random(0), seen.frame
    if seen.is_usual and len(set(frame[seen.pick])) > 1:
        return [Clause((), Part(-1, seen.usual.cost, seen.usual))]
    sample = frame.taken(rng.sample(range(frame.count), min(frame.count, _SAMPLE)))
    candidates, found = seen.candidates(sample, is_readable), None
    # For many situations, a narrow search is quick to say whether a wide one is worth it.
    width = _WIDE_BEAM if frame.count <= _SAMPLE else 1
    for _ in range(_MOST_TRIES):
        if not (clauses := _learner(seen, candidates, sample).exact(width)):
            break
        used = _features_in(clauses)
        whole = seen.spelled_out(used)
        if failing := [each for each in used if not whole.has(each)]:
            unsound = {*failing, *(part for each in failing for part in each.parts)}
            candidates = [each for each in candidates if each not in unsound or not each.function]
        elif wrong := _mistakes(clauses, seen, whole):
            sample = sample.joined(whole.taken(rng.sample(wrong, min(len(wrong), _ADDED))))
            candidates = list(filter(sample.has, candidates))
        elif width == _WIDE_BEAM or len(clauses) == 1:
            return min(clauses, found or clauses, key=cost_of)
        else:
            found, width = clauses, _WIDE_BEAM
    return found


def rough_clauses(seen: Observations, most: int) -> tuple[Clauses, float]:
    """A rule of thumb, and the share of the times that the decision comes up that it is right."""
    frame = seen.frame
    weights = frame[seen.reach] if 0 < sum(frame[seen.reach]) < 1e300 else [1] * frame.count
    sample = frame.taken(random.Random(0).choices(range(frame.count), weights, k=3 * _SAMPLE))
    candidates = list(filter(frame.has, seen.candidates(sample, is_readable=False)))
    clauses = _learner(seen, candidates, sample).rough(most)
    return clauses, 1 - sum(weights[row] for row in _mistakes(clauses, seen, frame)) / sum(weights)


def _learner(seen: Observations, found: Sequence[Feature], sample: Frame) -> Learner[Test, Feature]:
    found = [*found, *features.pairs([each for each in found if each.given()])]
    tests = [test for each in found for test in features.tests_of(each, sample)]
    actions = list(features.actions_of(found, seen.pick, sample))
    if len(set(sample[seen.usual])) > 1:
        actions.append(features.action(seen.usual, seen.pick, sample))
    return Learner(sample.count, tests, actions, sample.meter)


def _features_in(clauses: Clauses) -> list[Feature]:
    tested = [test.meaning.feature for clause in clauses for test in clause.tests]
    return tested + [clause.action.meaning for clause in clauses]


def _mistakes(clauses: Clauses, seen: Observations, frame: Frame) -> list[int]:
    """Here a set of situations has a byte for each, which is quicker to make."""
    left, wrong = int.from_bytes(b"\1" * frame.count), 0
    for tests, action in clauses:
        frame.meter.spend(frame.count * (1 + len(tests)))
        covered = left
        for test in tests:
            covered &= int.from_bytes(bytes(test.meaning.results(frame)))
        right = int.from_bytes(bytes(map(eq, frame[action.meaning], frame[seen.pick])))
        left, wrong = left & ~covered, wrong | covered & ~right
    return list(compress(range(frame.count), wrong.to_bytes(frame.count)))
