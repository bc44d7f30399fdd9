"""Works out on load whatever doesn't depend on inputs or dice."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from rulelang.diagnostics import Diagnostic, Fault, Span
from rulelang.engine.codegen.module import Module, locate, perform
from rulelang.engine.ir import operations
from rulelang.engine.ir.nodes import ApplyFunction, Function, InSet
from rulelang.limits import Cost, Meter, OverLimit
from rulelang.program import types
from rulelang.program.nodes import (
    Apply,
    Comprehension,
    Const,
    Constant,
    EntryRef,
    Expr,
    Formula,
    Lookup,
    Op,
    RandomOp,
    Refuse,
    Table,
    Var,
)
from rulelang.program.opcodes import OPCODES, Opcode
from rulelang.program.traversal import walk
from rulelang.program.types import NUMBER, WHOLE

#: A formula up to this size is written out where it is used.
_INLINED = 30
_NO_VALUES: Mapping[Var, Expr] = {}


class LoadMeter(Meter):
    __slots__ = ()
    # What is worked out on load is kept, so lists pay for their memory as well as their time.
    item_cost = 0.5


class Folder:
    def __init__(
        self,
        values: Mapping[Constant | Table, Any],
        members: Mapping[str, tuple[Any, ...]],
        functions: dict[Formula, Function],
        meter: Meter,
    ) -> None:
        self.values, self.members, self.functions, self.meter = values, members, functions, meter
        #: Failures that no option or input could prevent.
        self.certain_faults: list[Diagnostic] = []

    def evaluate(self, expr: Expr, span: Span, given: Mapping[Var, Expr] = _NO_VALUES) -> Any:
        try:
            return self._run(self.fold(expr, given), span)
        except Fault as fault:
            raise fault.at(locate(fault.__traceback__) or span) from None

    def fold(self, expr: Expr, given: Mapping[Var, Expr] = _NO_VALUES) -> Expr:
        if isinstance(expr, Var):
            return given.get(expr, expr)
        if isinstance(expr, Constant):
            return Const(expr.type, self.values[expr])
        if isinstance(expr, Const):
            return expr
        name = expr.name
        if name == "same":
            return self.fold(expr.args[0], given)
        if isinstance(expr, EntryRef):
            return Const(expr.type, self.members[expr.type.name][expr.position])
        if name == "members":
            return Const(expr.type, self.members[expr.type.inner.name])
        args = []
        for arg in expr.args:
            args.append(self.fold(arg, given))
            if (
                len(args) == 1
                and name in ("if", "and", "or")
                and isinstance(first := args[0], Const)
            ):
                if name == "if":
                    return self.fold(expr.args[1 if first.value else 2], given)
                return self.fold(expr.args[1], given) if first.value == (name == "and") else first
        return self._rewrite(expr, args)

    def function(self, formula: Formula) -> Function:
        if formula not in self.functions:
            body = self.fold(formula.body)
            self.functions[formula] = Function(
                formula.parameters, body, operations.ticks(body), operations.can_fail(body)
            )
        return self.functions[formula]

    def _run(self, expr: Expr, span: Span) -> Any:
        """What folding leaves is a comprehension, or something that will fail."""
        if isinstance(expr, Const):
            return expr.value
        self.meter.spend(operations.units(operations.ticks(expr)))
        return self.compiled((), expr, span)(self.meter)

    def _perform(self, op: Op) -> Any:
        """One operation on known values."""
        values = [arg.value for arg in op.args if isinstance(arg, Const)]
        self.meter.spend(Cost.FOLD + operations.units(operations.ticks(op)))
        if not isinstance(op, ApplyFunction):
            return perform(op, values, self.meter)
        function = op.function
        limits = self.meter.limits
        if limits not in function.compiled:
            function.compiled[limits] = self.compiled(function.parameters, function.body, op.span)
        return function.compiled[limits](self.meter, *values)

    def compiled(self, parameters: tuple[Var, ...], body: Expr, span: Span) -> Any:
        module = Module(self.meter.limits, span)
        names = ", ".join(["m", *map(module.expression, parameters)])
        module.line(f"run = lambda {names}: {module.expression(body)}")
        run = module.compile()["run"]
        self.meter.spend(Cost.COMPILE_EXPRESSION + 3 * sum(map(len, module.lines)))
        return run

    def _rewrite(self, written: Op, args: list[Expr]) -> Expr:
        name, found, span = written.name, written.type, written.span

        def op(name: Opcode, *args: Expr, found: types.Type = found) -> Expr:
            return self._worked_out(Op(name, found, args, span), written)

        if isinstance(written, Apply):
            formula = written.formula
            if formula.size <= _INLINED and not any(isinstance(arg, Op) for arg in args):
                return self.fold(formula.body, dict(zip(formula.parameters, args, strict=True)))
            call = ApplyFunction(found, tuple(args), span, self.function(formula))
            return self._worked_out(call, written)
        if isinstance(written, Lookup):
            table: Expr = Const(types.NOTHING, self.values[written.table])
            for key in args[:-1]:
                table = op("row", table, key, found=types.NOTHING)
            return op("row", table, args[-1])
        if name in ("/", "mod"):
            args[1] = op("nonzero", args[1], found=args[1].type)
        elif name.startswith("round_"):
            # Most fractions are rounded at once, and then need never be made.
            top, bottom = _as_ratio(args[0], written.span) or (args[0], Const(WHOLE, 1))
            size = top.type
            if name == "round_up":
                return op("negate", op("//", op("negate", top, found=size), bottom))
            if name == "round_down":
                return op("//", top, bottom)
            two = Const(WHOLE, 2)
            if isinstance(bottom, Op):
                top, bottom, size = args[0], Const(WHOLE, 1), NUMBER
            doubled = op("+", op("*", top, two, found=size), bottom, found=size)
            return op("//", doubled, op("*", bottom, two))
        elif name == "in" and isinstance(args[1], Const) and not args[0].type.is_sequence:
            self.meter.charge(10 * len(args[1].value))
            if self.meter.left > 0:
                return self._worked_out(
                    InSet(found, (args[0],), span, frozenset(args[1].value)), written
                )
        elif name == "list" and all(isinstance(arg, Const) for arg in args):
            if operations.list_depth(found) == 1:
                return Const(found, tuple(arg.value for arg in args if isinstance(arg, Const)))
        elif name == "rolls" or name == "chance" or (name == "roll" and not found.is_numeric):
            args[0] = op(OPCODES[f"for_{name}"], args[0], found=args[0].type)
        elif name == "dice" and not found.inner.is_numeric:  # each member is one total
            args[1] = op("for_roll", args[1], found=found)
        return self._worked_out(written.with_args(tuple(args)), written)

    def _worked_out(self, op: Op, written: Op) -> Expr:
        if isinstance(op, RandomOp | Comprehension | Refuse):
            return op
        if not all(isinstance(arg, Const) for arg in op.args):
            return op
        if op.name == "nonzero" and isinstance(op.args[0], Const) and op.args[0].value:
            return op.args[0]
        try:
            return Const(op.type, self._perform(op))
        except OverLimit:
            return op
        except Fault as fault:
            # It may sit behind a condition, so it is left to fail when it runs.
            if all(not isinstance(p, Var | Constant | Apply | Lookup) for p in walk(written)):
                self.certain_faults += fault.at(op.span).diagnostics
            return op


def _as_ratio(expr: Expr, span: Span) -> tuple[Expr, Expr] | None:
    """A number as one value over another, if it is plainly that."""
    match expr:
        case Op(name="/", args=(top, bottom)):
            return top, bottom
        case (
            Op(name="*", args=(Const(value=Fraction() as share), other))
            | Op(name="*", args=(other, Const(value=Fraction() as share)))
        ):
            scaled = Op("*", other.type, (other, Const(WHOLE, share.numerator)), span)
            return other if share.numerator == 1 else scaled, Const(WHOLE, share.denominator)
    return None
