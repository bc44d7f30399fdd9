"""Writes the code that gives each draw's exact weights."""

from collections.abc import Sequence
from typing import NamedTuple

from rulelang.diagnostics import Span
from rulelang.engine.codegen.module import Module
from rulelang.engine.ir.nodes import AnyDraw, Call, Repeat, Routine, Tally
from rulelang.engine.ir.operations import list_depth
from rulelang.engine.odds.query import Query
from rulelang.engine.passes.thresholds import Lines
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
    def __init__(
        self,
        module: Module,
        thresholds: dict[AnyDraw, Lines],
        steady: frozenset[Var],
        witness: bool,
    ) -> None:
        self.module, self.thresholds = module, thresholds
        self.steady, self.witness = steady, witness
        self.callees: list[Callee] = []

    def reads(self, draw: AnyDraw) -> dict[Var, None]:
        below, above = self.thresholds.get(draw, ((), ()))
        return reads(*draw.args, *below, *above)

    def weights(self, draw: AnyDraw) -> str:
        module, mark = self.module, self.module.mark(draw.span)
        args = [module.expression(arg) for arg in draw.args]
        if isinstance(draw, Tally):
            scoring = f"{module.function(draw.scoring)}, {draw.scoring.ticks}, {len(draw.targets)}"
            return self._remembered(draw, args, f"m.tally({mark}{scoring}, {', '.join(args)})")
        if isinstance(draw, Call | Repeat):
            return self._remembered(draw, args, self._call(draw, args, mark))
        lines, dice = self.thresholds.get(draw), draw.args[0]
        is_known = draw.kind == "roll" and not self.witness
        if is_known and isinstance(dice, Const) and 0 < dice.value.sides <= _LISTED_SIDES:
            known = [
                tuple(at.value for at in side if isinstance(at, Const)) for side in lines or ()
            ]
            if not lines:
                return module.constant(Query(Limits()).roll(dice.value))
            if sum(map(len, known)) == sum(map(len, lines)):
                return module.constant(Query(Limits()).split(dice.value, *known))
        if not lines:
            return f"m.{draw.kind}({mark}{args[0]})"
        sides = ("".join(f"{module.expression(at)}, " for at in side) for side in lines)
        return f"m.split({mark}{args[0]}, {', '.join(f'({side})' for side in sides)})"

    def pay_for_lists(self, exprs: Sequence[Expr], span: Span) -> None:
        """Hashing a list takes as long as going through it."""
        module = self.module
        for expr in exprs:
            if isinstance(expr, Var) and _has_list(expr.type):
                name, depth = module.expression(expr), list_depth(expr.type)
                cost = 20 if expr.type.leaf.form in ("number", "dice") else 1
                is_long = f"{name} and len({name}) > 16" if depth * cost == 1 else name
                module.line(f"if {is_long}: scanned({module.mark(span)}m, {name}, {depth}, {cost})")

    def _call(self, draw: Call | Repeat, args: list[str], mark: str) -> str:
        """A call is a draw whose weights are the called routine's odds."""
        pairs = zip(draw.routine.parameters, draw.args[isinstance(draw, Repeat) :], strict=True)
        callee = Callee(
            draw.routine, self.steady.intersection(var for var, arg in pairs if arg is var)
        )
        self.callees.append(callee)
        function = self.module.fresh("c", callee)
        if isinstance(draw, Repeat):
            return f"m.repeat({mark}{function}, {len(draw.targets)}, {', '.join(args)})"
        return f"m.weights_of({function}({mark}m, {', '.join(args)}))"

    def _remembered(self, draw: AnyDraw, args: list[str], worked_out: str) -> str:
        """Worked out once for each set of the arguments that can change."""
        changing = {
            arg: text
            for arg, text in zip(draw.args, args, strict=True)
            if not self.steady.issuperset(reads(arg))
        }
        self.pay_for_lists(list(changing), draw.span)
        key = ", ".join([self.module.constant(draw), *changing.values()])
        return f"m.known.get(key := ({key})) or m.remember(key, {worked_out})"


def _has_list(found: Type) -> bool:
    return found.form == "list" or (found.form == "per" and _has_list(found.inner))
