"""Rewrites a round so that no statement touches more than one place.

A place is a track, one member's value of a `per` track, or a group of tracks. What a statement
needs from other places is first worked out into temporaries, a place at a time.
"""

from collections.abc import Collection, Iterable, Sequence
from functools import reduce
from typing import assert_never

from attrs import evolve

from rulelang.diagnostics import Span
from rulelang.engine.ir.nodes import (
    AnyDraw,
    Body,
    Branch,
    Check,
    Draw,
    Loop,
    Set,
    Statement,
    Stop,
    Tell,
)
from rulelang.engine.ir.operations import can_fail
from rulelang.engine.ir.traversal import all_targets, expressions_of, statements_in, targets_of
from rulelang.program.nodes import Comprehension, Const, Expr, Op, Var
from rulelang.program.opcodes import Opcode
from rulelang.program.traversal import is_same, substituted, walk
from rulelang.program.types import FLAG, WHOLE, list_of

#: Sets of tracks that are each one place.
Groups = tuple[tuple[Var, ...], ...]
#: A track or a group's first; and for a `per`, a member's position or the temporary with one.
Place = tuple[Var, int | Var | None]
Out = list[Statement]
_MEMBER = ("member_item", "replace_member")
#: How a list is reduced a value at a time: what takes in the next, and what it starts from.
_RUNNING: dict[str, tuple[Opcode, object]] = {
    "sum": ("+", 0),
    "any": ("or", False),
    "all": ("and", True),
}
_EXTREMES: dict[str, tuple[Opcode, Opcode]] = {
    "max_item": ("max", "highest"),
    "min_item": ("min", "lowest"),
}


class Isolator:
    def __init__(self, tracks: Collection[Var], span: Span, groups: Groups = ()) -> None:
        """No `per` is in a group."""
        self.tracks, self.span = frozenset(tracks), span
        self._leaders = {var: group[0] for group in groups for var in group}

    def places(self, *exprs: Expr) -> list[Place]:
        """In order. A `per` that is used whole, or at a position yet to be worked out, is two."""
        found: dict[Place, None] = {}
        pending, own = list(reversed(exprs)), set[Var | None]()
        while pending:
            expr = pending.pop()
            if isinstance(expr, Var) and expr in self.tracks:
                at_each = (-1, -2) if expr.type.keys else (None,)
                found |= {(self._leaders.get(expr, expr), at): None for at in at_each}
            elif isinstance(expr, Op):
                args = expr.args
                if isinstance(expr, Comprehension):
                    own.update(expr.variables)
                elif self.is_member(expr) and self._is_position(at := args[1]) and at not in own:
                    assert isinstance(args[0], Var) and isinstance(at, Const | Var)
                    found[args[0], at.value if isinstance(at, Const) else at] = None
                    args = args[2:]
                pending += reversed(args)
        return list(found)

    def touched(self, body: Sequence[Statement]) -> list[Place]:
        """The places that statements which have been isolated read or set."""
        return self.places(
            *(
                expr
                for each in statements_in(body)
                for expr in (
                    *expressions_of(each),
                    *(v for v in targets_of(each) if not v.type.keys),
                )
            )
        )

    def is_member(self, expr: Expr) -> bool:
        return isinstance(expr, Op) and expr.name in _MEMBER and expr.args[0] in self.tracks

    def isolate(self, body: Iterable[Statement]) -> Body:
        out: Out = []
        for statement in body:
            match statement:
                case Set(var, value):
                    self._assign(var, value, out)
                case Check(Op(name="bounded", args=(Var() as var, *ends)) as test) if (
                    var in self.tracks and var.type.keys
                ):
                    item = Var(var.type.inner)
                    check = Check(evolve(test, type=item.type, args=(item, *ends)))
                    out += self.isolate([Loop(item, var, (check,), self.span)])
                case Check(test):
                    out.append(Check(self._narrow(test, out)))
                case Branch(condition, then, otherwise):
                    test = self._narrow(condition, out)
                    out.append(Branch(test, self.isolate(then), self.isolate(otherwise)))
                case Loop():
                    self._loop(statement, out)
                case Draw():
                    self._draw(statement, out)
                case Stop() | Tell():
                    out.append(statement)
                case _:
                    assert_never(statement)
        return tuple(out)

    def _is_position(self, expr: Expr) -> bool:
        return isinstance(expr, Const | Var) and expr not in self.tracks

    def _loop(self, loop: Loop, out: Out) -> None:
        item, over, body = loop.item, loop.over, loop.body
        if item and over in self.tracks and over.type.keys and over not in all_targets(body):
            position = Var(WHOLE)
            body = (Set(item, self._member(over, position)), *body)
            item, over = position, Const(list_of(WHOLE), tuple(range(len(over.type.keys.members))))
        out.append(Loop(item, self._narrow(over, out), self.isolate(body), loop.span))

    def _draw(self, draw: AnyDraw, out: Out) -> None:
        keep = self.places(*draw.args, *(var for var in draw.targets if not var.type.keys))[-1:]
        args = tuple(self._only(keep, arg, out) for arg in draw.args)
        held = {var: Var(var.type) for var in draw.targets if self.places(var) not in ([], keep)}
        out.append(evolve(draw, args=args, targets=tuple(held.get(v, v) for v in draw.targets)))
        for var, value in held.items():
            self._assign(var, value, out)

    def _assign(self, var: Var, value: Expr, out: Out) -> None:
        if var in self.tracks and var.type.keys:
            self._assign_members(var, value, out)
        elif var in self.tracks:
            out.append(Set(var, self._only(self.places(var), value, out)))
        else:
            out.append(Set(var, self._narrow(value, out)))

    def _assign_members(self, var: Var, value: Expr, out: Out) -> None:
        assert var.type.keys
        if isinstance(value, Op) and value.name == "replace_member" and value.args[0] is var:
            _, position, new = value.args
            if not self._is_position(position):
                held = self._held(position, out)
                new = substituted(new, {e: held for e in walk(new) if is_same(e, position)})
                position = held
            new = self._only(self.places(self._member(var, position)), new, out)
            out.append(Set(var, value.with_args((var, position, new))))
            return
        whole = self._held(value, out)
        for number in range(len(var.type.keys.members)):
            args = var, (at := Const(WHOLE, number)), self._member(whole, at)
            out.append(Set(var, Op("replace_member", var.type, args, self.span)))

    def _held(self, expr: Expr, out: Out) -> Var:
        self._assign(var := Var(expr.type), expr, out)
        return var

    def _only(self, keep: list[Place], expr: Expr, out: Out) -> Expr:
        """An equal expression, once `out` has run, that reads no place but the one to `keep`."""
        found = self.places(expr)
        if found in ([], keep):
            return expr
        if isinstance(expr, Op) and keep[0] in found and self._comes_apart(expr):
            return expr.with_args(tuple(self._only(keep, arg, out) for arg in expr.args))
        return self._held(expr, out)

    def _comes_apart(self, op: Op) -> bool:
        """Whether any of its operands can just as well be worked out first."""
        if op.name in ("if", "and", "or"):
            return not any(map(can_fail, op.args[1:]))
        return not (self.is_member(op) or op.name in ("build", *_RUNNING, *_EXTREMES))

    def _narrow(self, expr: Expr, out: Out) -> Expr:
        """An equal expression, once `out` has run, that reads one place at most."""
        if len(self.places(expr)) <= 1:
            return expr
        if not isinstance(expr, Op) or isinstance(expr, Comprehension):
            return self._built(expr, None, out)
        name, args, first = expr.name, expr.args, expr.args[0]
        if name in ("if", "and", "or"):
            sides, result = list(args[1:]), Var(expr.type)
            if name != "if":
                sides.insert(name == "and", Const(FLAG, name == "or"))
            out += self.isolate([Branch(first, *((Set(result, side),) for side in sides))])
            return result
        if name == "member_item" and self.is_member(expr):
            return expr.with_args((first, self._held(args[1], out)))
        if name in _RUNNING or name in _EXTREMES:
            if isinstance(first, Op) and first.name == "list":
                name, args = (_RUNNING.get(name) or _EXTREMES[name])[0], first.args
                return self._narrow(self._in_pairs(name, expr, args), out)
            return self._built(first, expr, out)
        if name in ("min", "max") and len(args) > 2:
            return self._narrow(self._in_pairs(name, expr, args), out)
        # An operand that reads several places is left with none, unless it is the last.
        args = (*args[:-1], self._narrow(args[-1], out))
        keep = [found[0] for arg in args if len(found := self.places(arg)) == 1][-1:]
        return expr.with_args(
            tuple(self._only(keep or [(Var(WHOLE), None)], arg, out) for arg in args)
        )

    def _in_pairs(self, name: Opcode, like: Op, args: Sequence[Expr]) -> Expr:
        if name in ("and", "or"):  # every value is worked out, so none may be skipped
            name = "min" if name == "and" else "max"
        return reduce(lambda left, right: Op(name, like.type, (left, right), like.span), args)

    def _built(self, listed: Expr, reducer: Op | None, out: Out) -> Expr:
        """A list, or its `sum` or the like, from loops that take one value at a time."""
        span, how = self.span, reducer.name if reducer else ""
        clauses: list[tuple[Var | None, Expr]]
        if isinstance(listed, Comprehension):
            clauses, item = list(zip(listed.variables, listed.args, strict=False)), listed.args[-1]
        else:
            clauses = [(item := Var(listed.type.inner), listed)]
        total = Var(reducer.type if reducer and how in _RUNNING else list_of(item.type))
        value = Var(item.type)
        if how in _RUNNING:
            grown = Op(_RUNNING[how][0], total.type, (total, value), span)
        else:
            grown = Op("join", total.type, (total, Op("list", total.type, (value,), span)), span)
        if how in _EXTREMES:
            grown = Op(_EXTREMES[how][1], total.type, (grown, Const(WHOLE, 1)), span)
        body: Body = (Set(value, item), Set(total, grown))
        for var, source in reversed(clauses):
            body = (Loop(var, source, body, span) if var else Branch(source, body),)
        out.append(Set(total, Const(total.type, _RUNNING[how][1] if how in _RUNNING else ())))
        out += self.isolate(body)
        return reducer.with_args((total,)) if reducer and how in _EXTREMES else total

    def _member(self, per: Expr, position: Expr) -> Op:
        return Op("member_item", per.type.inner, (per, position), self.span)
