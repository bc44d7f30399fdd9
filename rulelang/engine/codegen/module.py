"""Writes and compiles Python for checked expressions.

No text from a rule file enters the source. Values are named `v1`, `v2`..., everything but a whole
number is passed in as a constant `k1`, `k2`..., and the code names nothing outside its namespace.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache
from types import TracebackType
from typing import Any, TypeGuard

from rulelang.diagnostics import Span
from rulelang.dice import building, weights
from rulelang.dice.contests import can_contest
from rulelang.dice.extremes import extremes
from rulelang.engine import fixed_rolls
from rulelang.engine.codegen import runtime
from rulelang.engine.ir import operations
from rulelang.engine.ir.nodes import ApplyFunction, Function, UncheckedAdd
from rulelang.limits import Limits, Meter, OverLimit
from rulelang.program.nodes import Comprehension, Const, Expr, Op, Var
from rulelang.program.types import WHOLE

#: Python's parser stops at 100 levels of indentation.
_MOST_INDENTS = 95
_SPANS = "__spans__"
_ARITHMETIC = frozenset({"+", "-", "*", "/", "mod", "//"})
#: All that compiled code can reach, besides its constants and digit guards.
NAMESPACE: dict[str, Any] = {
    **{
        name: value
        for name, value in vars(runtime).items()
        if getattr(value, "__module__", "") == runtime.__name__
    },
    **{known.__name__: known for known in (abs, all, any, len, max, min, range, str, sum, type)},
    "building": building,
    "average": weights.average,
    "possible_faces": weights.possible_faces,
    "can_contest": can_contest,
    "extremes": extremes,
    "Fraction": Fraction,
    "take_fixed": fixed_rolls.take_fixed,
    "take_chosen": fixed_rolls.take_chosen,
}


class Module:
    """Some functions that are compiled together."""

    def __init__(self, limits: Limits, span: Span) -> None:
        self.limits, self.span = limits, span
        self.namespace: dict[str, Any] = {}
        self.lines: list[str] = []
        self.indent = 0
        #: How many bits the code from here may add to a whole before its size must be checked.
        #: Code that can run again and again gets none.
        self.slack = 0
        self.uses_meter = False
        self._in_comprehension = False
        self._names: dict[Any, str] = {}
        self._spans: list[Span] = []
        self._functions: list[Function] = []

    def fresh(self, prefix: str, key: Any = None) -> str:
        """A new name, or the one that `key` already has."""
        key = object() if key is None else key
        if key not in self._names:
            self._names[key] = f"{prefix}{len(self._names)}"
        return self._names[key]

    def constant(self, value: Any) -> str:
        if value is None or type(value) is bool or (type(value) is int and abs(value) < 1 << 64):
            return f"({value})" if value and value < 0 else repr(value)
        name = self.fresh("k", ("constant", id(value)))
        self.namespace[name] = value
        return name

    def mark(self, span: Span) -> str:
        """Goes just inside a call's bracket. It ends the line, so each call has its own."""
        self._spans.append(span)
        return f"#{len(self._spans) - 1}\n"

    def line(self, text: str) -> None:
        self.lines.append(" " * self.indent + text)

    @contextmanager
    def block(self, header: str) -> Iterator[None]:
        self.line(header + ":")
        written = len(self.lines)
        self.indent += 1
        if self.indent > _MOST_INDENTS:
            raise OverLimit(self.limits, "depth").at(self._spans[-1] if self._spans else self.span)
        yield
        if len(self.lines) == written:
            self.line("pass")
        self.indent -= 1

    @contextmanager
    def repeating(self) -> Iterator[None]:
        slack, self.slack = self.slack, 0
        yield
        self.slack = slack

    def expression(self, expr: Expr) -> str:
        if isinstance(expr, Var):
            return self.fresh("v", expr)
        if isinstance(expr, Const):
            return self.constant(expr.value)
        assert isinstance(expr, Op), "constants are folded before code is written"
        if isinstance(expr, Comprehension):
            return self._list(expr)
        if expr.name == "sum" and expr.type == WHOLE and _is_one_loop(listed := expr.args[0]):
            return f"fit({self.mark(expr.span)}sum([{self._comprehension(listed)}]))"
        template = self._guarded(expr, operations.operation(expr).template)
        args = [self.expression(arg) for arg in expr.args]
        if expr.name in ("min", "max") and len(args) == 2 and not self._in_comprehension:
            # Python's own `min` and `max` take several times as long as a comparison.
            names = [
                self.fresh("t") if isinstance(arg, Op) else text
                for arg, text in zip(expr.args, args, strict=True)
            ]
            left, right = (
                name if name is text else f"({name} := {text})"
                for name, text in zip(names, args, strict=True)
            )
            sign = "<" if expr.name == "min" else ">"
            return f"({names[0]} if {left} {sign} {right} else {names[1]})"
        fields = {"all": "".join(f"{arg}, " for arg in args)}
        if isinstance(expr, ApplyFunction):
            fields["data"] = self.function(expr.function)
        elif "{data}" in template:
            fields["data"] = self.constant(operations.constant_of(expr))
        if "{depth}" in template:
            fields["depth"] = str(operations.depth_of(expr))
        if "@" in template:
            self.uses_meter |= "@m," in template
            template = template.replace("@", self.mark(expr.span))
        return template.format(*args, **fields)

    def row(self, exprs: tuple[Expr, ...]) -> str:
        """Values kept together: a tuple, except that one value stands alone."""
        texts = [self.expression(expr) for expr in exprs]
        return texts[0] if len(texts) == 1 else f"({', '.join(texts)})"

    def compile(self) -> dict[str, Any]:
        self.slack = 0
        for function in self._functions:  # grows as formulas use others
            parameters = ", ".join(["m", *map(self.expression, function.parameters)])
            with self.block(f"def {self.function(function)}({parameters})"):
                self.line(f"return {self.expression(function.body)}")
        source = "\n".join(self.lines)
        try:
            code = compile(source, "<rules>", "exec")
        except SyntaxError as error:
            if "nested" not in error.msg:
                raise
            raise OverLimit(self.limits, "depth").at(self.span) from None
        except (RecursionError, MemoryError):  # how Python's parser reports its own depth limit
            raise OverLimit(self.limits, "depth").at(self.span) from None
        namespace = _namespace(self.limits) | self.namespace
        namespace[_SPANS] = source, self._spans
        exec(code, namespace)
        return namespace

    def function(self, function: Function) -> str:
        if function not in self._names:
            self._functions.append(function)
            self.uses_meter = True
        return self.fresh("f", function)

    def _guarded(self, op: Op, template: str) -> str:
        """Wraps arithmetic in a check of its digits, unless it can't grow far."""
        if op.name not in _ARITHMETIC or isinstance(op, UncheckedAdd):
            return template
        bare = template[1:-1] if template.startswith("(") else template
        if op.type.form == "number":
            return f"fit_number(@{bare})"
        fixed = [arg.value for arg in op.args if isinstance(arg, Const)]
        growth = 1
        if op.name == "*":
            growth = fixed[0].bit_length() if fixed else self.slack + 1
        elif op.name in ("mod", "//"):
            growth = 0 if op.args[1].type.form == "whole" else self.slack + 1
        elif (fixed and abs(fixed[0]) < 1 << 32) or op.args[1].type.form == "flag":
            growth = 0
        if growth > self.slack:
            return f"fit(@{bare})"
        self.slack -= growth
        return template

    def _list(self, op: Comprehension) -> str:
        mark, depth = self.mark(op.span), operations.list_depth(op.type)
        # One loop can't give more values than its own list has, so they can all be made at once.
        brackets = "[]" if _is_one_loop(op) and depth == 1 else "()"
        return f"collected({mark}m, {self._comprehension(op).join(brackets)}, {depth})"

    def _comprehension(self, op: Comprehension) -> str:
        *sources, item = op.args
        cost = self.constant(operations.ticks(op) - 12)
        clauses = []
        outer, self._in_comprehension, self.uses_meter = self._in_comprehension, True, True
        with self.repeating():
            for var, source in zip(op.variables, sources, strict=True):
                if not var:
                    clauses.append(f"if {self.expression(source)}")
                    continue
                if isinstance(source, Op) and source.name == "range":
                    paid = (
                        f"counted({self.mark(source.span)}m, {self.row(source.args)[1:-1]}, {cost})"
                    )
                else:
                    paid = f"scanned({self.mark(op.span)}m, {self.expression(source)}, 1, {cost})"
                clauses.append(f"for {self.expression(var)} in {paid}")
            text = " ".join([self.expression(item), *clauses])
        self._in_comprehension = outer
        return text


def _is_one_loop(expr: Expr) -> TypeGuard[Comprehension]:
    return isinstance(expr, Comprehension) and not any(expr.variables[1:])


def perform(op: Op, values: list[Any], meter: Meter) -> Any:
    """Runs one operation's template on known values, without compiling code for each."""
    template = operations.operation(op).template
    if op.name in _ARITHMETIC:
        template = f"fit_number({template})"
    depth = operations.depth_of(op) if "{depth}" in template else 0
    return _performer(template, meter.limits)(meter, values, operations.constant_of(op), depth)


@lru_cache(maxsize=512)
def _performer(template: str, limits: Limits) -> Any:
    operands = (f"values[{position}]" for position in range(3))
    text = template.replace("@", "").format(*operands, all="*values,", data="data", depth="depth")
    return eval(f"lambda m, values, data, depth: {text}", _namespace(limits))


def _namespace(limits: Limits) -> dict[str, Any]:
    # The interpreter imports through the running frame's builtins. From 3.12 it does so to divide
    # long integers.
    builtins = {"__import__": __import__}
    return {"__builtins__": builtins, **NAMESPACE, **runtime.digit_guards(limits)}


def locate(traceback: TracebackType | None) -> Span | None:
    """The place in the rules of the innermost compiled call that was under way."""
    span = None
    while traceback:
        if found := traceback.tb_frame.f_globals.get(_SPANS):
            source, spans = found
            _, marked, number = source.split("\n")[traceback.tb_lineno - 1].rpartition("#")
            span = spans[int(number)] if marked else span
        traceback = traceback.tb_next
    return span
