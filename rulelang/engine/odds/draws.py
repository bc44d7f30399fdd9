"""Writes the code that gives each draw's exact weights."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeGuard, assert_never

from rulelang.diagnostics import Span
from rulelang.engine.codegen.module import Module
from rulelang.engine.ir.nodes import (
    AnyDraw,
    Call,
    Choose,
    Deal,
    Given,
    Invocation,
    Routine,
    Sample,
    Split,
    Tally,
)
from rulelang.engine.ir.operations import list_depth
from rulelang.engine.odds.query import Query
from rulelang.limits import Limits
from rulelang.program.nodes import Const, Expr, Var
from rulelang.program.traversal import reads
from rulelang.program.types import Type

#: A die with up to this many sides has its faces listed once, with the code.
_LISTED_SIDES = 100


class Callee(NamedTuple):
    routine: Routine
    #: The parameters that are the same for the whole query.
    steady: frozenset[Var]


class DrawWriter:
    def __init__(self, module: Module, steady: frozenset[Var], witness: bool) -> None:
        self.module, self.steady, self.witness = module, steady, witness
        self.callees: list[Callee] = []

    def weights(self, draw: AnyDraw) -> str:
        module, mark = self.module, self.module.mark(draw.span)
        args = [module.expression(arg) for arg in draw.args]
        match draw:
            case Sample():
                if draw.kind == "roll" and not self.witness and (known := _known(draw)):
                    return module.constant(Query(Limits()).roll(*known))
                return f"m.{draw.kind}({mark}{args[0]})"
            case Split():
                cut = draw.below + 1
                if known := _known(draw):
                    found = Query(Limits()).split(known[0], known[1:cut], known[cut:])
                    return module.constant(found)
                below, above = ("".join(f"{at}, " for at in s) for s in (args[1:cut], args[cut:]))
                if _is_listed(die := draw.args[0]):
                    summed = module.constant(Query(Limits()).running(die.value))
                    return f"m.cut({summed}, ({below}), ({above}))"
                return f"m.split({mark}{args[0]}, ({below}), ({above}))"
            case Deal():
                key = ", ".join(args)
                return _remembered(key, f"m.deal_{draw.kind}({mark}{key})")
            case Invocation():
                return self._call(draw, args, mark)
            case Choose():
                raise AssertionError("a game is cut at each open decision")
            case _:
                assert_never(draw)

    def pay_for_lists(self, exprs: Sequence[Expr], span: Span) -> None:
        """Hashing a list takes as long as going through it."""
        module = self.module
        for expr in exprs:
            if isinstance(expr, Var) and _has_list(expr.type):
                name, depth = module.expression(expr), list_depth(expr.type)
                cost = 20 if expr.type.leaf.form in ("number", "dice") else 1
                is_long = f"{name} and len({name}) > 16" if depth * cost == 1 else name
                module.line(f"if {is_long}: scanned({module.mark(span)}m, {name}, {depth}, {cost})")

    def _call(self, draw: Invocation, args: list[str], mark: str) -> str:
        """A call is a draw whose weights come from the called routine's odds."""
        routine = draw.routine
        steady = self.steady.intersection(
            var for var, arg in zip(_passed(draw), draw.args[::-1], strict=False) if arg is var
        )
        self.callees.append(callee := Callee(routine, steady))
        function, results = self.module.fresh("c", callee), len(routine.results)
        seen = results - len(draw.targets)
        listed = ", ".join(args[seen:])
        if isinstance(draw, Call):
            odds = f"m.weights_of({function}({mark}m, {listed}))"
        else:
            head = f"{function}, {results}" + f", {seen}" * isinstance(draw, Given)
            odds = f"m.{type(draw).__name__.lower()}({mark}{head}, {listed})"
        # They are worked out once for each set of the arguments that can change.
        pairs = zip(draw.args[seen:], args[seen:], strict=True)
        changing = {arg: text for arg, text in pairs if not self.steady.issuperset(reads(arg))}
        self.pay_for_lists(list(changing), draw.span)
        key = ", ".join([self.module.constant(draw), *changing.values()])
        found = _remembered(key, odds)
        return f"({found})[2][{', '.join(args[:seen])},]" if seen else found


def _remembered(key: str, weights: str) -> str:
    return f"m.known.get(key := ({key})) or m.remember(key, {weights})"


def _passed(draw: Invocation) -> tuple[Var, ...]:
    """The parameters that its arguments are for, from the last."""
    return draw.routine.parameters[::-1][isinstance(draw, Tally) :]


def _known(roll: Sample | Split) -> list[Any]:
    """Its arguments, if they are constants and the first is a small die."""
    values = [arg.value for arg in roll.args if isinstance(arg, Const)]
    return values if len(values) == len(roll.args) and _is_listed(roll.args[0]) else []


def _is_listed(dice: Expr) -> TypeGuard[Const]:
    return isinstance(dice, Const) and 0 < dice.value.sides <= _LISTED_SIDES


def _has_list(found: Type) -> bool:
    return found.form == "list" or (found.form == "per" and _has_list(found.inner))
