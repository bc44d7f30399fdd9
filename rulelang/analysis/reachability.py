"""Which statements can run, and which tests can go only one way, once the options are chosen.

It never says that something can't happen when it can. What an operation gives is always left to
the engine's folding, which is tried on each value that the operands may have.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from math import prod
from typing import assert_never

from attrs import evolve

from rulelang.engine.instance.instance import Instance
from rulelang.program.nodes import (
    Body,
    Branch,
    Check,
    Const,
    Expr,
    Loop,
    Op,
    Procedure,
    Refuse,
    Set,
    Statement,
    Stop,
    Tell,
    Unpack,
    Var,
)
from rulelang.program.traversal import statements_in
from rulelang.program.types import FLAG, Type

#: Every value that something may have, as constants; or one `Var`, which stands for any.
_Values = tuple[Expr, ...]
_MOST_COMBINATIONS = 32
#: Each pass follows one more link of "this is set only if that is". Fewer only leave more in.
_MOST_PASSES = 8


class Reachability:
    def __init__(self, instance: Instance) -> None:
        self._folder = instance.folder()
        #: The flags and choices that only their procedure sets, with all that it can set them to.
        self._assigned: dict[Var, _Values] = {}
        self._known: dict[Expr, _Values] = {}
        procedures = instance.program.procedures.values()
        for _ in range(_MOST_PASSES):
            assigned = {var: found for each in procedures for var, found in self._assigns(each)}
            if _sizes(assigned) == _sizes(self._assigned):
                break
            self._assigned, self._known = assigned, {}

    def verdict(self, test: Expr) -> bool | None:
        """Whether a flag is always yes or always no. None if it depends."""
        match self._values(test):
            case (Const(value=value),):
                return bool(value)
        return None

    def pruned(self, body: Sequence[Statement]) -> Body:
        """What can run. A branch that always goes one way gives place to that side."""
        kept: list[Statement] = []
        for statement in body:
            match statement:
                case Branch(condition, then, otherwise):
                    if (holds := self.verdict(condition)) is None:
                        then, otherwise = self.pruned(then), self.pruned(otherwise)
                        kept.append(evolve(statement, then=then, otherwise=otherwise))
                    else:
                        kept += self.pruned(then if holds else otherwise)
                case Loop():
                    kept.append(evolve(statement, body=self.pruned(statement.body)))
                case Set() | Tell() | Check() | Unpack() | Stop():
                    kept.append(statement)
                case _:
                    assert_never(statement)
            if _always_ends(kept):
                break
        return tuple(kept)

    def _assigns(self, procedure: Procedure) -> Iterator[tuple[Var, _Values]]:
        given = {port.var for port in procedure.with_role("input", "track")}
        defaults = [Set(p.var, p.default) for p in procedure.with_role("output") if p.default]
        found: dict[Var, list[Expr]] = {}
        for each in statements_in((*defaults, *self.pruned(procedure.body))):
            if isinstance(each, Set) and _is_listable(each.var.type) and each.var not in given:
                found.setdefault(each.var, []).extend(self._values(each.value))
        return ((var, _merged(values, var.type)) for var, values in found.items())

    def _values(self, expr: Expr) -> _Values:
        if isinstance(expr, Var):
            return self._assigned.get(expr) or _anything(expr.type)
        if expr not in self._known:
            self._known[expr] = _merged(map(self._folder.fold, self._instances(expr)), expr.type)
        return self._known[expr]

    def _instances(self, expr: Expr) -> list[Expr]:
        """The expression, once for each combination of its operands' values."""
        if not isinstance(expr, Op):
            return [expr]
        operands = [self._values(arg) for arg in expr.args]
        if prod(map(len, operands)) > _MOST_COMBINATIONS:
            return [Var(expr.type)]
        return [expr.with_args(args) for args in product(*operands)]


def _is_listable(found: Type) -> bool:
    return found.form in ("flag", "choice")


def _anything(found: Type) -> _Values:
    return (Const(FLAG, False), Const(FLAG, True)) if found == FLAG else (Var(found),)


def _merged(values: Iterable[Expr], found: Type) -> _Values:
    constants = []
    for value in values:
        if not isinstance(value, Const):
            return _anything(found)
        constants.append(value)
    if _is_listable(found):
        return tuple({constant.value: constant for constant in constants}.values())
    return tuple(constants) if len(constants) == 1 else _anything(found)


def _sizes(assigned: dict[Var, _Values]) -> dict[Var, int]:
    """A pass only takes values away, so it has changed nothing if none of these has changed."""
    return {var: sum(isinstance(v, Const) for v in values) for var, values in assigned.items()}


def _always_ends(body: Sequence[Statement]) -> bool:
    """Whether nothing can run after a pruned block."""
    match body:
        case [*_, Stop() | Check(test=Refuse())]:
            return True
        case [*_, Branch(then=then, otherwise=otherwise)]:
            return _always_ends(then) and _always_ends(otherwise)
    return False
