"""A fight as one equation for each state of all the tracks, solved by plain elimination."""

from collections import Counter, defaultdict
from fractions import Fraction
from itertools import islice

from generated.naive import FAILED, REFUSED
from generated.naive_dice import ONE, Failure, TooBig

_MOST_STATES = 40
_MOST_ROUNDS = 150


def fight(naive, given, rounds):
    """The figures that a `Fight` has, by name. Raises `Failure` if any round can fail."""
    procedure = naive.program.procedures["main"]
    start, moves, endings = _explored(naive, procedure, given)
    # A state that can't lead to an ending has no equation: every chance from there is 0.
    hopeful = set(endings)
    while more := {s for s in moves if s not in hopeful and not hopeful.isdisjoint(moves[s])}:
        hopeful |= more
    rows = {}
    for state in hopeful:
        rows[state] = row = defaultdict(Fraction)
        if state in endings:
            row[endings[state]] = ONE
        else:
            row.update({to: p for to, p in moves[state].items() if to in hopeful}, rounds=ONE)
    solved = _solved(rows).get(start, {})
    chances = {label: solved.get(label, 0) for label in procedure.untils}
    ever = sum(chances.values())
    early = dict(enumerate(islice(_ends_by_round(start, moves), rounds + 1)))
    return {
        "mean": solved.get("rounds", 0) if ever == 1 else None,
        "endings": chances,
        "never": 1 - ever,
        "ends_on": {number: chance for number, chance in early.items() if chance},
        "unfinished": 1 - sum(early.values()),
        "median": _median(start, moves, ever),
    }


def _explored(naive, procedure, given):
    tracks = [port.name for port in procedure.with_role("track")]
    first = naive.entered(procedure, given)
    start = tuple((name, first[name]) for name in tracks)
    moves, endings, waiting, seen = {}, {}, [start], []
    for state in waiting:
        if len(moves) > _MOST_STATES:
            raise TooBig
        inputs = given | dict(state)
        values = naive.entered(procedure, inputs)
        true = (label for label, test in procedure.untils.items() if naive.value(test, values))
        if label := next(true, None):
            endings[state] = label
            continue
        moves[state] = defaultdict(Fraction)
        for outcome, chance in naive.run("main", inputs).items():
            if outcome in (FAILED, REFUSED):
                raise Failure
            seen.append(outcome)
            following = tuple(pair for pair in outcome[0] if pair[0] in tracks)
            moves[state][following] += chance
            if following not in waiting:
                waiting.append(following)
    if surplus_series(naive, seen):
        raise Failure
    return start, moves, endings


def surplus_series(naive, outcomes):
    """Each series of fixed rolls that no outcome uses up, to the most of it that one does use."""
    most = Counter()
    for _, used in outcomes:
        most |= Counter(used)
    return {path: count for path, count in most.items() if count < len(naive.fixed[path])}


def _solved(rows):
    """Each row says that its state equals a sum of other states and of named amounts."""
    for state, row in rows.items():
        leaving = 1 - row.pop(state, 0)
        for term in row:
            row[term] /= leaving
        for other in rows.values():
            if share := other.pop(state, 0):
                for term, amount in row.items():
                    other[term] += share * amount
    return rows


def _ends_by_round(start, moves):
    """The chance of ending on round 0, 1, 2..."""
    now = {start: ONE}
    while True:
        yield sum(chance for state, chance in now.items() if state not in moves)
        earlier, now = now, defaultdict(Fraction)
        for state, chance in earlier.items():
            for following, step in moves.get(state, {}).items():
                now[following] += chance * step


def _median(start, moves, ever):
    if ever * 2 < 1:
        return None
    over = 0
    for number, chance in enumerate(islice(_ends_by_round(start, moves), _MOST_ROUNDS)):
        over += chance
        if over * 2 >= 1:
            return number
        if ever * 2 == 1 and number > len(moves):
            return None
    raise TooBig
