"""Finds what a formula reads from lists of rolls that are never held.

A *source* makes such a list: `rolls`, or a loop that appends. A *view* is a list that is made from
sources item by item. A *fold* goes through a view once, for a few values.
"""

from collections.abc import Iterable, Mapping
from itertools import islice

from attrs import define

from rulelang.diagnostics import Span
from rulelang.engine.ir.effects import has_effect, may_fail
from rulelang.engine.ir.liveness import live_before
from rulelang.engine.ir.nodes import (
    ApplyFunction,
    Body,
    Call,
    Check,
    Routine,
    Sample,
    Set,
    Statement,
)
from rulelang.engine.ir.operations import can_fail
from rulelang.engine.ir.traversal import (
    all_reads,
    all_targets,
    statements_in,
)
from rulelang.program.nodes import Comprehension, Const, Expr, Op, Var
from rulelang.program.opcodes import Opcode
from rulelang.program.traversal import reads, substituted, walk
from rulelang.program.types import FLAG, WHOLE, list_of

ZERO, ONE, NO = Const(WHOLE, 0), Const(WHOLE, 1), Const(FLAG, False)
#: A view is written out wherever it is read, so a larger one is held instead.
MOST_PARTS = 150
_MOST_FORS = 3
REDUCTIONS = frozenset({"sum", "length", "any", "all", "item"})
#: The values that change within the formula or loop at hand, with the list that each runs through.
Bound = Mapping[Var, Expr | None]


@define(eq=False)
class Fold(Call):
    """Its routine is what it means for whole lists, which only the last statement touches."""

    #: Whether its first target is a list that it makes.
    is_source: bool = False
    #: Whether the order of what it goes through matters.
    is_ordered: bool = False
    #: Whether its last target says that it stopped or failed.
    halts: bool = False
    #: Whether it is run only where the rules would run it, so that a failure in it is real.
    is_certain: bool = True


class Reader:
    """`held` has the sources to leave alone. It adds any that it finds must be held after all."""

    def __init__(self, held: set[Statement]) -> None:
        self.held = held
        #: Each source's list, and the statement that it came from.
        self.sources: dict[Expr, Statement] = {}
        #: For each pool that always has as many dice, those dice.
        self.sized: dict[Expr, Expr] = {}
        self._out: list[Statement] = []

    def hold(self, values: Iterable[Expr]) -> None:
        self.held.update(self.sources[var] for var in values if var in self.sources)

    def _fold(
        self,
        targets: tuple[Var, ...],
        body: Body,
        results: tuple[Var, ...],
        span: Span,
        **how: bool,
    ) -> Var | None:
        """Adds the statement. If it may stop or fail, it gives the flag that says so."""
        halted = None
        if has_effect(body, "stops") or any(map(may_fail, statements_in(body))):
            halted = Var(FLAG)
            body, targets, results = (
                (Set(halted, NO), *body),
                (*targets, halted),
                (*results, halted),
            )
        needed = live_before(body, results, set()) - {results[0] if how.get("is_source") else None}
        args = tuple(var for var in all_reads(body) | all_targets(body) if var in needed)
        routine = Routine(args, body, (), results, span)
        self._out.append(Fold(targets, args, span, routine, halts=bool(halted), **how))
        return halted

    def _named(self, expr: Expr) -> Expr:
        if not isinstance(expr, Op):
            return expr
        self._out.append(Set(var := Var(expr.type), expr))
        return var

    # Expressions. One `is_certain` if it is worked out whenever its statement is reached.

    def _is_lazy(self, expr: Expr) -> bool:
        return any(part in self.sources for part in walk(expr))

    def _value(self, expr: Expr, bound: Bound, is_certain: bool) -> Expr:
        """The expression, with a fold in place of each part that reads a source and nothing bound.

        What is left of a source is its dice at a bound position, or those that show a bound face.
        """
        if not self._is_lazy(expr):
            return expr
        expr = self._simplified(expr, bound)
        if not isinstance(expr, Op):
            self.hold(reads(expr))
            return expr
        is_closed = bound.keys().isdisjoint(reads(expr))
        if expr.name == "run":
            return self._value(_showing(expr), bound, is_certain) if is_closed else expr
        if not is_closed and (keyed := self._keyed(expr, bound, is_certain)):
            return keyed
        if is_closed and expr.name in ("max_item", "min_item"):
            return self._extreme(expr, bound, is_certain)
        if is_closed and expr.name in REDUCTIONS:
            first, *rest = expr.args
            is_pool = isinstance(self.sources.get(first), Sample)
            if rest and isinstance(rest[0], Const) and rest[0].value > 0 and is_pool:
                first = Op("highest", first.type, (first, rest[0]), expr.span)
            others = (self._operand(arg, bound, is_certain) for arg in rest)
            expr = expr.with_args((self._list(first, bound, is_certain), *others))
        elif is_closed and (view := self._view(expr, bound, is_certain)):
            expr = view
            if _is_whole(view):
                self.hold(reads(view))
        elif is_closed and expr.name in ("highest", "lowest") and not can_fail(expr.args[1]):
            return expr.with_args((self._value(_any_count(expr), bound, is_certain), expr.args[1]))
        else:
            return self._with_values(expr, bound, is_certain, 0)
        if not isinstance(expr, Op) or not self._is_lazy(expr):
            return expr
        result = Var(expr.type)
        halted = self._fold(
            (result,), (Set(result, expr),), (result,), expr.span, is_certain=is_certain
        )
        return Op("unless_failed", expr.type, (halted, result), expr.span) if halted else result

    def _operand(self, expr: Expr, bound: Bound, is_certain: bool) -> Expr:
        """A fold may never look at it, so if it can fail, it is worked out first."""
        value = self._value(expr, bound, is_certain)
        return self._named(value) if is_certain and can_fail(value) else value

    def _with_values(self, op: Op, bound: Bound, is_certain: bool, start: int) -> Op:
        """From `start` on, each operand is made a value."""
        args, inner = list(op.args), dict(bound)
        is_lazy = isinstance(op, Comprehension) or op.name in ("if", "and", "or")
        for n, arg in enumerate(args):
            if n >= start:
                args[n] = self._value(arg, inner, is_certain and not (is_lazy and n))
            if isinstance(op, Comprehension) and n < len(op.variables) and (v := op.variables[n]):
                inner[v] = args[n]
        return op.with_args(tuple(args))

    def _list(self, expr: Expr, bound: Bound, is_certain: bool) -> Expr:
        if not self._is_lazy(expr):
            return expr
        expr = self._simplified(expr, bound)
        return self._view(expr, bound, is_certain) or self._value(expr, bound, is_certain)

    def _view(self, expr: Expr, bound: Bound, is_certain: bool) -> Expr | None:
        if not isinstance(expr, Op):
            return expr
        name, (first, *rest) = expr.name, expr.args
        if name == "run":
            return self._view(_showing(expr), bound, is_certain)
        if name == "join":
            return expr.with_args(tuple(self._list(arg, bound, is_certain) for arg in expr.args))
        if name in ("highest", "lowest"):
            if can_fail(expr.with_args((ZERO, *rest))):
                if not is_certain:
                    return None
                count = self._named(self._value(rest[0], bound, True))
                self._out.append(Check(expr.with_args((Const(first.type, ()), count))))
                expr = _any_count(expr.with_args((first, count)))
        elif isinstance(expr, Comprehension):
            parts = (part for part in walk(expr) if isinstance(part, Comprehension))
            if sum(bool(var) for part in parts for var in part.variables[1:]) > _MOST_FORS:
                return None
        elif name == "without" and (is_certain or not can_fail(rest[0])):
            expr = expr.with_args((first, self._operand(rest[0], bound, is_certain)))
        else:
            return None
        expr = expr.with_args((self._list(first, bound, is_certain), *expr.args[1:]))
        return self._with_values(expr, bound, is_certain, 1)

    def _extreme(self, op: Op, bound: Bound, is_certain: bool) -> Expr:
        end: Opcode = "highest" if op.name == "max_item" else "lowest"
        (listed,), is_filled = op.args, False

        def best(part: Expr) -> Expr:
            nonlocal is_filled
            if isinstance(part, Op) and part.name == "join":
                return part.with_args(tuple(map(best, part.args)))
            is_filled |= isinstance(part, Const) and bool(part.value)
            return self._value(Op(end, part.type, (part, ONE), op.span), bound, is_certain)

        found = op.with_args((best(listed),))
        # With a list such as `xs + [0]` it can't fail, so it can be worked out ahead.
        return self._named(found) if is_filled and not any(map(can_fail, found.args)) else found

    def _simplified(self, expr: Expr, bound: Bound) -> Expr:
        """Writes out a formula, a pool's size, an `in`, or one item of a list that counts up."""
        match expr:
            case ApplyFunction(args=args, function=function) if not any(map(can_fail, args)):
                if size(function.body) * max(map(size, args)) <= MOST_PARTS**2 // 8:
                    given: dict[Expr, Expr] = dict(zip(function.parameters, args, strict=True))
                    body = substituted(with_own_names(function.body), given)
                    if size(body) <= MOST_PARTS and self._is_lazy(body):
                        return self._simplified(body, bound)
            case Op(name="length", args=(pool,)) if pool in self.sized:
                return Op("most_dice", WHOLE, (self.sized[pool],), expr.span)
            case Op(name="in", args=(value, listed)) if not can_fail(value):
                each = Var(listed.type.inner)
                test = Op("==", FLAG, (each, value), expr.span)
                tests = Comprehension(list_of(FLAG), (listed, test), expr.span, (each,))
                return Op("any", FLAG, (tests,), expr.span)
            case Op(name="item", args=(Comprehension(variables=(Var() as var,)) as made, at)):
                over, value = made.args
                reach = bound.get(at) if isinstance(at, Var) else Const(over.type, (_known(at),))
                if isinstance(over, Const) and isinstance(reach, Const) and not can_fail(value):
                    counting = range(1, len(over.value) + 1)
                    if over.value == tuple(counting) and set(reach.value).issubset(counting):
                        return self._simplified(substituted(value, {var: at}), bound)
        return expr

    def _keyed(self, op: Op, bound: Bound, is_certain: bool) -> Expr | None:
        first = op.args[0]
        if op.name == "item" and (at := offset(op.args[1])) and at[0] in bound:
            if isinstance(first, Op) and first.name in ("highest", "lowest"):
                is_many = not isinstance(first.args[1], Const) or first.args[1].value > 3
                is_kept = first.args[0] in self.sources and is_many and not can_fail(first)
                return op if is_kept and bound.keys().isdisjoint(reads(first)) else None
            return op if first in self.sources else None
        made = first if op.name in ("sum", "any") else op
        if not isinstance(made, Comprehension) or not made.variables[0]:
            return None
        # Only the dice that show one face can pass its test.
        if len(made.variables) == 1 if made is op else len(made.variables) > 1:
            return None
        test = made.args[1]
        while isinstance(test, Op) and test.name == "and":
            test = test.args[0]
        if not (isinstance(test, Op) and test.name == "==" and made.variables[0] in test.args):
            return None
        face = test.args[test.args[0] is made.variables[0]]
        if face not in bound or not (run := self._run(made.args[0], face, op.span)):
            return None
        if op.name in ("sum", "any") and test is made.args[1]:
            alike = Op("length", WHOLE, (run,), op.span)
            return alike if op.name == "sum" else Op(">", FLAG, (alike, ZERO), op.span)
        found = self._with_values(made.with_args((run, *made.args[1:])), bound, is_certain, 1)
        return found if made is op else op.with_args((found,))

    def _run(self, view: Expr, face: Expr, span: Span) -> Expr | None:
        """Those of a source, or of one that is filtered, that show the face."""
        if view in self.sources:
            return Op("run", view.type, (face, view), span)
        if isinstance(view, Comprehension) and is_filter(view) and not can_fail(view):
            run = self._run(view.args[0], face, span)
            return run and view.with_args((run, *view.args[1:]))
        return None


def is_filter(made: Comprehension) -> bool:
    return made.args[-1] is made.variables[0] and not any(made.variables[1:])


def offset(position: Expr) -> tuple[Var, int] | None:
    """For `i`, `i + 1` and the like."""
    match position:
        case Var():
            return position, 0
        case Op(name="+" | "-", args=(Var() as var, Const(value=int() as by))) if abs(by) <= 3:
            return var, by if position.name == "+" else -by
    return None


def _is_whole(view: Expr) -> bool:
    if isinstance(view, Op):
        return view.name == "join" and any(map(_is_whole, view.args))
    return isinstance(view, Var)


def _showing(run: Op) -> Comprehension:
    (face, pool), each = run.args, Var(run.type.inner)
    test = Op("==", FLAG, (each, face), run.span)
    return Comprehension(run.type, (pool, test, each), run.span, (each, None))


def _any_count(picked: Op) -> Op:
    """A `highest` or `lowest` that can't fail."""
    count = Op("max", WHOLE, (ZERO, picked.args[1]), picked.span)
    return picked.with_args((picked.args[0], count))


def _known(expr: Expr) -> object:
    return expr.value if isinstance(expr, Const) else None


def size(expr: Expr) -> int:
    return sum(1 for _ in islice(walk(expr), MOST_PARTS**2))


def with_own_names(expr: Expr) -> Expr:
    """A copy that can stand inside the original: its comprehensions have new variables."""
    if not isinstance(expr, Op):
        return expr
    args = tuple(map(with_own_names, expr.args))
    if not isinstance(expr, Comprehension):
        return expr.with_args(args)
    variables = tuple(var and Var(var.type) for var in expr.variables)
    pairs = zip(expr.variables, variables, strict=True)
    names: dict[Expr, Expr] = {old: new for old, new in pairs if old and new}
    return Comprehension(
        expr.type, tuple(substituted(arg, names) for arg in args), expr.span, variables
    )
