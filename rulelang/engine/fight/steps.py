"""Numbers a fight's states so that a round adds a step to the number, whatever state it is in.

Then one list of steps serves many states, and the rules run only once for them all.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from math import factorial, prod
from operator import mul
from typing import Any, NamedTuple

from attrs import evolve

from rulelang.diagnostics import Fault
from rulelang.engine.codegen.module import Module
from rulelang.engine.ir.nodes import Routine, Set, UncheckedAdd
from rulelang.engine.ir.traversal import all_targets, statements_in
from rulelang.engine.ir.uses import Uses, totals_of
from rulelang.engine.odds.draws import KNOWN_WORK
from rulelang.engine.odds.query import Query
from rulelang.engine.odds.tables import Share
from rulelang.engine.odds.writer import OddsFunction, compile_odds
from rulelang.engine.passes.optimizer import Optimizer
from rulelang.engine.resolve.writer import SLACK, RollingWriter, cost_of
from rulelang.limits import Limits
from rulelang.program.nodes import Const, Expr, Op, Var
from rulelang.program.traversal import reads, walk
from rulelang.program.types import FLAG, WHOLE

#: The steps that leave a state, each with its weight as a float; those weights as they are; their
#: sum; and the total, which counts the rounds that change nothing too.
Steps = tuple[list[tuple[int, float]], tuple[int, ...], int, int]
#: The start's number; what gives a state's ending, from 1, or else its steps; the work of that; and
#: roughly how many states there are.
Numbering = tuple[int, Callable[[int], int | Steps], int, int]
#: A digit, and a step in it, are no further from 0 than this, so their sum never carries.
_REACH = 1000
_BASE = 4 * _REACH + 1
_MOST_TRACKS = 6
#: Weights up to this leave what a float loses by being too small negligible.
_HEAVIEST = 1 << 256
#: The most members that a `per` may have, and the most values that one may go through.
_MOST_MEMBERS, _MOST_LEVELS = 24, 40


class Unsuited(Exception):
    """The fight can go back to a lower number, or stall, or outgrow its numbering."""


def _steps(query: Query, weights: dict[Any, int], total: int, before: int = 0) -> Steps:
    """The keys of `weights` are `before` plus a step, or None for what has no number."""
    weights.pop(before, None)
    if total > _HEAVIEST or None in weights or (weights and min(weights) < before):
        raise Unsuited
    query.left -= 20 + 8 * len(weights)
    floats = [(after - before, float(weight)) for after, weight in weights.items()]
    return floats, tuple(weights.values()), sum(weights.values()), total


class Totals:
    """For a round that only adds to some tracks. Each track is a digit of the state's number.

    A round's steps then depend only on the other tracks, the keys.
    """

    def __init__(
        self,
        one_round: Routine,
        totals: Sequence[Var],
        until: Routine,
        limits: Limits,
        optimizer: Optimizer,
    ) -> None:
        state, span = list(reads(*one_round.results)), one_round.span
        keys = [var for var in state if var not in totals]
        signs = [1 if _rises(var, one_round) else -1 for var in state]
        self._places = [sign * _BASE**n for n, sign in enumerate(reversed(signs))][::-1]
        # The first digit can't carry, so a total may be as large as it likes there.
        bounded = state[state[0] in totals :]
        number: Expr = Const(WHOLE, 0)
        for var, place in zip(state, self._places, strict=True):
            digit = Op("*", WHOLE, (var, Const(WHOLE, place)), span)
            number = UncheckedAdd(WHOLE, (number, digit), span)
        for var in bounded:
            fits = Op("between", FLAG, (var, Const(WHOLE, -_REACH), Const(WHOLE, _REACH)), span)
            number = Op("if", WHOLE, (fits, number, Const(WHOLE, None)), span)
        body = (*(Set(var, Const(WHOLE, 0)) for var in totals), *one_round.body)
        parameters = tuple(var for var in one_round.parameters if var not in totals)
        gains = optimizer.run("program", evolve(one_round, parameters=parameters, body=body))
        is_known, gains = not gains.parameters, evolve(gains, parameters=parameters)
        gains = evolve(optimizer.run("round", gains), results=(number,))
        steady = frozenset(parameters).difference(state)
        odds = compile_odds(gains, limits, optimizer, steady=steady, slack=SLACK)
        self._known: dict[Any, Steps] = {}
        if is_known and not keys:
            with suppress(Fault, Unsuited), Query(limits).under(None, KNOWN_WORK) as query:
                self._known[()] = _steps(query, *odds(query, *[None] * len(parameters)))
        self._cost = cost_of(until) + 4 * len(state)
        self._looker = self._compile_look(state, keys, bounded, until, odds, limits)

    def numbering(self, query: Query, steady: Sequence[Any], start: Any) -> Numbering:
        tracks = start if type(start) is tuple else (start,)
        if tracks[1:] and max(map(abs, tracks[1:])) > _REACH:
            raise Unsuited
        look, guess = self._looker(query, dict(self._known), *steady), prod(filter(None, tracks))
        return sum(map(mul, tracks, self._places)), look, self._cost, abs(guess)

    def _compile_look(
        self,
        state: list[Var],
        keys: list[Var],
        bounded: list[Var],
        until: Routine,
        odds: OddsFunction,
        limits: Limits,
    ) -> Any:
        module = Module(limits, until.span)
        writer, name = RollingWriter(module), module.expression
        module.namespace |= {"Unsuited": Unsuited, "steps": _steps, "odds": odds}
        steady = list(map(name, until.parameters[: -len(state)]))
        places = dict(zip(state, self._places, strict=True))
        module.line(f"def looker({', '.join(['m', 'known', *steady])}):")
        module.indent += 1
        with module.block(f"def look({', '.join(['n', *(f'{v}={v}' for v in steady)])})"):
            for var in reversed(state):
                digit = "n"
                if var is not state[0]:
                    module.line(f"n += {2 * _REACH}; t = n % {_BASE} - {2 * _REACH}; n //= {_BASE}")
                    digit = "t"
                value = digit if places[var] > 0 else f"-{digit}"
                module.line(f"{name(var)} = {value}{' != 0' * (var.type == FLAG)}")
            writer.write_body(until)
            module.line(f"if n := {module.row(until.results)}: return n")
            for var in bounded:
                module.line(f"if not {-_REACH} <= {name(var)} <= {_REACH}: raise Unsuited")
            key, given = module.row(tuple(keys)), ", ".join(["m", *steady, *map(name, keys)])
            before = " + ".join(f"{name(var)} * {places[var]}" for var in keys) or "0"
            module.line(f"if {key} in known: return known[{key}]")
            module.line(f"known[{key}] = t = steps(m, *odds({given}), {before}); return t")
        module.line("return look")
        module.indent -= 1
        writer.write_functions()
        return module.compile()["looker"]


def _rises(track: Var, one_round: Routine) -> bool:
    """A guess. If it is wrong, a step turns out negative."""
    statements = statements_in(one_round.body + one_round.finish)
    values = [each.value for each in statements if isinstance(each, Set) and each.var is track]
    names = {op.name for op in walk(*values) if isinstance(op, Op) and track in op.args}
    is_set = any(isinstance(value, Const) and value.value is True for value in values)
    return is_set or ("+" in names and "-" not in names)


def find_totals(
    one_round: Routine, until: Routine, limits: Limits, optimizer: Optimizer
) -> Totals | None:
    state, whole = reads(*one_round.results), one_round.body + one_round.finish
    forms = {var.type.form for var in state}
    if len(state) > _MOST_TRACKS or not forms <= {"whole", "flag", "choice"}:
        return None
    totals = totals_of(whole, state)
    if not totals or not all_targets(until.body).keys().isdisjoint(state):
        return None
    return Totals(one_round, totals, until, limits, optimizer)


class Members(NamedTuple):
    """For a round that wounds one member of a `per`, in a fight that ends on the lowest of them.

    Each digit of a state's number counts the members of one sort that have one value.
    """

    odds: Callable[..., Share]
    until: Callable[..., int]

    def numbering(self, query: Query, steady: Sequence[Any], start: Any) -> Numbering:
        size, top = len(start), int(max(start))
        # Each member's blows at each value, from a round in which they all have that value.
        blows: list[list[dict[int, int]]] = [[] for _ in start]
        low, totals = top + 1, set()
        while not self.until(query, *steady, (low - 1,) * size):
            low -= 1
            if top - low > _MOST_LEVELS:
                raise Unsuited
            after, total = self.odds(query, *steady, (low,) * size)
            query.spend(len(after) * (6 + size))
            totals.add(total)
            for each in blows:
                each.append({})
            others = low * (size - 1)
            for values, weight in after.items():
                if (value := sum(values) - others) > low:
                    raise Unsuited
                if value < low:
                    blows[values.index(value)][-1][value] = weight
        if low > min(start) or len(totals) > 1:
            raise Unsuited
        sorts = [own for n, own in enumerate(blows) if blows.index(own) == n]
        members, bits, width = list(map(sorts.index, blows)), size.bit_length(), len(sorts)
        # Numbers are negative until an ending's step lifts them past all the digits.
        past = 1 << bits * width * (top - low + 1)

        def digit(sort: int, value: int) -> int:
            return 1 << bits * ((value - low) * width + sort)

        def of_digit(position: int, count: int) -> Steps:
            level, sort = divmod(position, width)
            own = 1 << bits * position
            weights: dict[int, int] = {}
            for value, weight in sorts[sort][top - low - level].items():
                if value >= low:
                    step = own - digit(sort, value)
                elif ending := self.until(query, *steady, (value,) * size):
                    step = past * ending
                else:
                    raise Unsuited
                weights[step] = weights.get(step, 0) + weight * count
            return _steps(query, weights, total)

        known: dict[int, Steps] = {}

        def look(number: int) -> int | Steps:
            return number // past + 1 if number > 0 else known.get(-number) or work_out(-number)

        def work_out(digits: int) -> Steps:
            shift = (digits.bit_length() - 1) // bits * bits
            first = digits >> shift << shift
            if first == digits:
                found = of_digit(shift // bits, digits >> shift)
            else:
                one = known.get(first) or work_out(first)
                rest = known.get(digits - first) or work_out(digits - first)
                found = one[0] + rest[0], one[1] + rest[1], one[2] + rest[2], one[3]
                query.spend(len(found[1]))
            known[digits] = found
            return found

        alike = prod([factorial(members.count(sort)) for sort in range(width)])
        guess = prod([value - low + 1 for value in start]) // alike
        return -sum(map(digit, members, start)), look, 10 + 2 * size, guess


def has_members_apart(one_round: Routine, until: Routine) -> bool:
    """Whether it suits `Members`. The round has been through its passes."""
    symmetry = one_round.symmetry
    if not symmetry or symmetry.named or symmetry.track is not None:
        return False
    (track,) = one_round.results

    def is_only_in(routine: Routine, *names: str) -> bool:
        users = Uses(routine).users.get(track, ())
        return all(user.name in names for user in users if isinstance(user, Op))

    return (
        track.type.inner == WHOLE
        and symmetry.members <= _MOST_MEMBERS
        and is_only_in(one_round, "member_item", "replace_member", "bounded")
        and is_only_in(until, "min_item")
    )
