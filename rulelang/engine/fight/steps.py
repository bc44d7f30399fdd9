"""Finds the rounds that may allow a descent, and compiles what it needs."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from attrs import evolve

from rulelang.diagnostics import Fault
from rulelang.engine.codegen.module import Module
from rulelang.engine.ir.nodes import OPAQUE, Branch, Routine, Set, Stop
from rulelang.engine.ir.traversal import all_reads, all_targets, statements_in
from rulelang.engine.ir.uses import Uses, totals_of
from rulelang.engine.odds.draws import KNOWN_WORK
from rulelang.engine.odds.query import Query
from rulelang.engine.odds.writer import OddsFunction, compile_odds
from rulelang.engine.passes.optimizer import Optimizer
from rulelang.engine.resolve.writer import SLACK, RollingWriter, cost_of
from rulelang.limits import Limits
from rulelang.program.nodes import Const, Op, Var
from rulelang.program.traversal import is_same, reads, walk
from rulelang.program.types import WHOLE

_MOST_TRACKS = 6


class Steps:
    """For a round with totals, tracks that it adds to and never reads. Its odds serve many states.

    States that differ only in the first total make a line. A position on it is that total, with
    the sign that makes it rise. The other tracks are the line's key.
    """

    def __init__(
        self,
        one_round: Routine,
        totals: Sequence[Var],
        until: Routine,
        limits: Limits,
        optimizer: Optimizer,
    ) -> None:
        state, along, span = list(reads(*one_round.results)), totals[0], one_round.span
        key = [var for var in state if var is not along]
        steady = [var for var in one_round.parameters if var not in state]
        #: Where the first total is in a state, and which tracks of a key aren't totals.
        self.along, self.is_read = state.index(along), [var not in totals for var in key]
        self.has_more_totals = len(totals) > 1
        #: Which way that total goes, and each track of a key. If one is wrong, the descent fails.
        self.sign, *self.signs = (_direction(var, one_round) for var in (along, *key))
        #: Takes the steady values and a key's tracks. It gives a function from a position on that
        #: line to the number of the ending there, or 0.
        self.until = _compile_until(until, (*steady, *key), along, self.sign, limits)
        self.until_cost = cost_of(until)
        parameters = (*steady, *(Var(WHOLE) if var in totals else var for var in key))
        body = (*(Set(var, Const(WHOLE, 0)) for var in totals), *one_round.body)
        gains = optimizer.run("program", evolve(one_round, parameters=parameters, body=body))
        is_constant = not gains.parameters
        gains = optimizer.run("round", evolve(gains, parameters=parameters))
        position = along if self.sign > 0 else Op("*", WHOLE, (along, Const(WHOLE, -1)), span)
        gains = evolve(gains, results=(position, Op("list", OPAQUE, tuple(key), span)))
        #: Takes the same. A result is the position and the key, after a round in which each
        #: total started at 0.
        self.odds = compile_odds(gains, limits, optimizer, steady=frozenset(steady), slack=SLACK)
        if is_constant:  # it is weighed with the code, as any such draw is
            with suppress(Fault), Query(limits).under(None, KNOWN_WORK) as query:
                table, total = self.odds(query, *[None] * len(parameters))
                self.odds = lambda *_: (dict(table), total)


def find_steps(
    one_round: Routine, until: Routine, limits: Limits, optimizer: Optimizer
) -> Steps | None:
    state, whole = reads(*one_round.results), one_round.body + one_round.finish
    forms = {var.type.form for var in state}
    if len(state) > _MOST_TRACKS or not forms <= {"whole", "flag", "choice"}:
        return None
    totals = totals_of(whole, state)
    if not totals or not all_targets(until.body).keys().isdisjoint(state):
        return None
    return Steps(one_round, totals, until, limits, optimizer)


def without_last_stops(one_round: Routine, until: Routine) -> Routine:
    """Leaves out each `stop when` that only says that the fight is over, as a duel's does.

    It will end the same way if the rest of the round can't change what the `until`s read up to
    that one. The track that was tested may then be a total.
    """
    body = list(one_round.body)
    for number, statement in reversed(list(enumerate(body))):
        match statement:
            case Branch(test, (Stop(),), ()):
                changed = all_targets([*body[number:], *one_round.finish, *until.body])
                for each in until.body:
                    if not changed.keys().isdisjoint(all_reads([each])):
                        break
                    if isinstance(each, Branch) and is_same(each.condition, test):
                        del body[number]
                        break
    return evolve(one_round, body=tuple(body))


def _compile_until(
    until: Routine, parameters: Sequence[Var], along: Var, sign: int, limits: Limits
) -> Callable[..., Callable[[int], int]]:
    module = Module(limits, until.span)
    writer, name = RollingWriter(module), module.expression
    names = list(map(name, parameters))
    with module.block(f"def on_line({', '.join(['m', *names])})"):
        with module.block(f"def until({', '.join(['n', *(f'{v}={v}' for v in names)])})"):
            module.line(f"{name(along)} = {'-' * (sign < 0)}n")
            writer.write_body(until)
            module.line(f"return {module.row(until.results)}")
        module.line("return until")
    writer.write_functions()
    function: Callable[..., Any] = module.compile()["on_line"]
    return function


def _direction(track: Var, one_round: Routine) -> int:
    """A guess: 1 if it rises, and -1 if it falls."""
    statements = statements_in(one_round.body + one_round.finish)
    values = [each.value for each in statements if isinstance(each, Set) and each.var is track]
    names = {op.name for op in walk(*values) if isinstance(op, Op) and track in op.args}
    is_set = any(isinstance(value, Const) and value.value is True for value in values)
    return 1 if is_set or ("+" in names and "-" not in names) else -1


class Members(NamedTuple):
    """For a round that wounds one member of a `per`, in a fight that ends on the lowest of them."""

    odds: OddsFunction
    until: Callable[..., int]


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
        and is_only_in(one_round, "member_item", "replace_member", "bounded")
        and is_only_in(until, "min_item")
    )
