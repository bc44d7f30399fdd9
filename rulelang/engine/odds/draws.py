"""Writes the code that gives each draw's exact weights."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, assert_never

from rulelang.diagnostics import Fault, Span
from rulelang.engine.codegen.module import Module
from rulelang.engine.ir.nodes import (
    AnyDraw,
    Call,
    Choose,
    Deal,
    Given,
    Invocation,
    Repeat,
    Routine,
    Sample,
    Split,
    Tally,
)
from rulelang.engine.ir.operations import list_depth
from rulelang.engine.ir.traversal import expressions_of, statements_in
from rulelang.engine.odds.query import Query
from rulelang.limits import Limits
from rulelang.program.nodes import Const, Expr, Var
from rulelang.program.traversal import measure, reads
from rulelang.program.types import Type

#: Draws that depend on nothing are weighed once, with the code, for as long as this work lasts.
KNOWN_WORK = 20_000
_FEW_RESULTS = 100


class Callee(NamedTuple):
    routine: Routine
    #: The parameters that are the same for the whole query.
    steady: frozenset[Var]


class Ahead:
    """Weighs draws as their code is written. Any that fails, or costs much, is left to the run."""

    def __init__(self, limits: Limits, compiled: Callable[[Routine, "Ahead"], Any]) -> None:
        self._query, self._compiled = Query(limits), compiled
        self._query.left = min(KNOWN_WORK, limits.work // 100)

    def weights(self, draw: AnyDraw) -> Any:
        values = [arg.value for arg in draw.args if isinstance(arg, Const)]
        if len(values) < len(draw.args) or (query := self._query).left <= 0:
            return None
        with suppress(Fault):
            match draw:
                case Sample():
                    return getattr(query, draw.kind)(*values)
                case Split():
                    cut = draw.below + 1
                    return query.split(values[0], values[1:cut], values[cut:])
                case Call():
                    return query.weights_of(self._compiled(draw.routine, self)(query, *values))
        return None

    def pay_for_writing(self, routine: Routine) -> None:
        """It may have to be written again, for the run."""
        statements = list(statements_in(routine.body + routine.finish))
        parts = sum(measure(expr)[0] for each in statements for expr in expressions_of(each))
        self._query.spend(300 + 10 * (len(statements) + parts))

    def running(self, dice: Expr) -> Any:
        with suppress(Fault):
            if isinstance(dice, Const) and self._query.left > 0:
                return self._query.running(dice.value)
        return None


class DrawWriter:
    def __init__(self, module: Module, steady: frozenset[Var], ahead: Ahead | None) -> None:
        self.module, self.steady, self._ahead = module, steady, ahead
        self.callees: list[Callee] = []

    def weights(self, draw: AnyDraw, is_once: bool = False) -> str:
        """If a question comes to it only once, there is no use in remembering them."""
        module, mark = self.module, self.module.mark(draw.span)
        args = [module.expression(arg) for arg in draw.args]
        if known := self._ahead and self._ahead.weights(draw):
            return module.constant(known)
        match draw:
            case Sample():
                return f"m.{draw.kind}({mark}{args[0]})"
            case Split():
                cut = draw.below + 1
                below, above = ("".join(f"{at}, " for at in s) for s in (args[1:cut], args[cut:]))
                if summed := self._ahead and self._ahead.running(draw.args[0]):
                    if len(args) == 2 and len(summed[0]) <= _FEW_RESULTS:
                        return self._looked_up(summed, args[1], "left" if below else "right")
                    return f"m.cut({module.constant(summed)}, ({below}), ({above}))"
                return f"m.split({mark}{args[0]}, ({below}), ({above}))"
            case Deal():
                key = ", ".join(args)
                return _remembered(key, f"m.deal_{draw.kind}({mark}{key})")
            case Invocation():
                return self._call(draw, args, mark, is_once)
            case Choose():
                raise AssertionError("a game is cut at each open decision")
            case _:
                assert_never(draw)

    def _looked_up(self, summed: Any, line: str, side: str) -> str:
        """With few results and one line, each way to split them is listed beforehand."""
        values, total, running = summed
        whole = ((values[0], total),), total
        parts = zip(values[1:], running[1:], strict=False)
        splits = [(((values[0], under), (value, total - under)), total) for value, under in parts]
        table, values = map(self.module.constant, ([whole, *splits, whole], values))
        return f"{table}[bisect_{side}({values}, {line})]"

    def pay_for_lists(self, exprs: Sequence[Expr], span: Span) -> None:
        """Hashing a list takes as long as going through it."""
        module = self.module
        for expr in exprs:
            if isinstance(expr, Var) and _has_list(expr.type):
                name, depth = module.expression(expr), list_depth(expr.type)
                cost = 20 if expr.type.leaf.form in ("number", "dice") else 1
                is_long = f"{name} and len({name}) > 16" if depth * cost == 1 else name
                module.line(f"if {is_long}: scanned({module.mark(span)}m, {name}, {depth}, {cost})")

    def _call(self, draw: Invocation, args: list[str], mark: str, is_once: bool) -> str:
        """A call is a draw whose weights come from the called routine's odds."""
        results = len(draw.routine.results)
        seen = results - len(draw.targets)
        listed = ", ".join(args[seen:])
        if type(draw) is Repeat:
            one = self.weights(Call(draw.targets, draw.args[1:], draw.span, draw.routine), is_once)
            odds = f"m.repeat({mark}(count := {args[0]}), count and ({one}), {results})"
        elif isinstance(draw, Call):
            odds = f"m.weights_of({self._function(draw)}({mark}m, {listed}))"
        else:
            head = f"{self._function(draw)}, {results}" + f", {seen}" * isinstance(draw, Given)
            odds = f"m.{type(draw).__name__.lower()}({mark}{head}, {listed})"
        if is_once and not seen:
            return odds
        # They are worked out once for each set of the arguments that can change.
        pairs = zip(draw.args[seen:], args[seen:], strict=True)
        changing = {arg: text for arg, text in pairs if not self.steady.issuperset(reads(arg))}
        self.pay_for_lists(list(changing), draw.span)
        key = ", ".join([self.module.constant(draw), *changing.values()])
        found = _remembered(key, odds)
        return f"({found})[2][{', '.join(args[:seen])},]" if seen else found

    def _function(self, draw: Invocation) -> str:
        steady = self.steady.intersection(
            var for var, arg in zip(_passed(draw), draw.args[::-1], strict=False) if arg is var
        )
        self.callees.append(callee := Callee(draw.routine, steady))
        return self.module.fresh("c", callee)


def _remembered(key: str, weights: str) -> str:
    return f"m.known.get(key := ({key})) or m.remember(key, {weights})"


def _passed(draw: Invocation) -> tuple[Var, ...]:
    """The parameters that its arguments are for, from the last."""
    return draw.routine.parameters[::-1][isinstance(draw, Tally) :]


def _has_list(found: Type) -> bool:
    return found.form == "list" or (found.form == "per" and _has_list(found.inner))
