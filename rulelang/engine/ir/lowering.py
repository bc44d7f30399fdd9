"""Lowers a procedure to a routine: each roll and call moves out of its formula into a `Draw`."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TypeGuard, assert_never

from attrs import evolve

from rulelang.engine.ir import nodes as ir
from rulelang.engine.ir.effects import has_effect
from rulelang.engine.ir.nodes import OPAQUE, Body, Routine, Statement
from rulelang.engine.ir.notes import shown_reads
from rulelang.program import nodes as checked
from rulelang.program.decisions import Decision, decisions_of
from rulelang.program.nodes import (
    Comprehension,
    Const,
    Decide,
    Expr,
    Invoke,
    Note,
    NoteKind,
    Op,
    Procedure,
    RandomOp,
    Roll,
    Site,
    Slot,
    Var,
)
from rulelang.program.opcodes import Opcode
from rulelang.program.traversal import walk
from rulelang.program.types import FLAG, WHOLE, list_of

#: The calls that lead to a roll or a decision, and then that itself.
Path = tuple[Site, ...]
Out = list[Statement]
#: How a list is reduced while it is built, so that the odds never hold the whole list.
_RUNNING: dict[str, tuple[Opcode, object]] = {
    "sum": ("+", 0),
    "any": ("or", False),
    "all": ("and", True),
}
_BEST_SO_FAR: dict[str, Opcode] = {"max_item": "highest", "min_item": "lowest"}


def has_draw(expr: Expr) -> bool:
    return any(isinstance(part, RandomOp) for part in walk(expr))


def _draws_for_each(expr: Expr) -> TypeGuard[Comprehension]:
    return isinstance(expr, Comprehension) and any(map(has_draw, expr.args[1:]))


class Lowering:
    """One procedure. `told` adds the statements that make a trace.

    Each of `fixed` has the paths that one fixed value is for. A decision becomes a `Choose` if it
    is `open` or told, and not fixed. Any other becomes an assignment.
    """

    def __init__(
        self,
        fold: Callable[[Expr], Expr],
        procedure: Procedure,
        fixed: Sequence[Collection[Path]] = (),
        told: bool = False,
        open: Iterable[Decision] = (),
    ) -> None:
        self.fold, self.procedure, self.told = fold, procedure, told
        self.fixed_rolls = {position: Var(OPAQUE) for position in range(len(fixed))}
        # Where two are for the same path, the narrower holds.
        widest_first = sorted(enumerate(fixed), key=lambda pair: -len(pair[1]))
        self._fixed = {path: self.fixed_rolls[n] for n, paths in widest_first for path in paths}
        self._open = {each.path: each for each in (decisions_of(procedure) if told else open)}
        self._callees: dict[object, Routine] = {}

    @cached_property
    def _open_within(self) -> dict[Site, dict[Path, Decision]]:
        """By the call that leads to them."""
        found: dict[Site, dict[Path, Decision]] = {}
        for path, decision in self._open.items():
            found.setdefault(path[0], {})[path[1:]] = decision
        return found

    def routine(self, defaulted: Iterable[str] = (), bounded: Iterable[str] = ()) -> Routine:
        """Its parameters are the inputs and tracks that aren't `defaulted`, then the fixed rolls.

        Its results are the outputs and tracks. It tests the bounds of the `bounded` inputs.
        """
        procedure, defaulted, bounded = self.procedure, set(defaulted), set(bounded)
        body: Out = []
        for port in procedure.ports.values():
            if port.default and (port.role == "output" or port.key in defaulted):
                self._set(port.var, self.fold(port.default), None, body)
            if port.key in bounded:
                body += self.bounds([port])
        given = [p.var for p in procedure.with_role("input", "track") if p.key not in defaulted]
        results = procedure.with_role("output", "track")
        return Routine(
            (*given, *self.fixed_rolls.values()),
            (*body, *self._block(procedure.body)),
            self.bounds(results)
            + tuple(_writable(port) for port in results if _may_be_bulky(port)),
            tuple(port.var for port in results),
            procedure.name.span,
        )

    def bounds(self, ports: Iterable[Slot]) -> Body:
        bounded = (port for port in ports if port.low or port.high)
        return tuple(ir.Check(self.fold(port.bounded(port.var))) for port in bounded)

    def _block(self, body: checked.Body) -> Body:
        out: Out = []
        for statement in body:
            self._statement(statement, out)
            if out and isinstance(out[-1], ir.Stop):
                break
        return tuple(out)

    def _statement(self, statement: checked.Statement, out: Out) -> None:
        fold = self.fold
        match statement:
            case checked.Set(var, value, note):
                self._set(var, fold(value), note, out)
            case checked.Unpack(targets, call):
                folded = fold(call)
                assert isinstance(folded, Invoke)
                self._call(folded, targets, out)
            case checked.Check(test):
                out.append(ir.Check(fold(test)))
            case checked.Branch(condition, then, otherwise, note):
                test = self._pure(fold(condition), out)
                if isinstance(test, Const):
                    out += self._told(note, test)
                    out += self._block(then if test.value else otherwise)
                else:
                    yes, no = (self._told(note, Const(FLAG, flag)) for flag in (True, False))
                    out.append(
                        ir.Branch(test, yes + self._block(then), no + self._block(otherwise))
                    )
            case checked.Loop(item, over, body, span, note):
                counted = over if item else Op("times", WHOLE, (over,), span)
                items = self._pure(fold(counted), out)
                told = self._told(note, item or (passes := Var(WHOLE)))
                if told and not item:
                    out.append(ir.Set(passes, Const(WHOLE, 0)))
                    told = (ir.Set(passes, Op("+", WHOLE, (passes, Const(WHOLE, 1)), span)), *told)
                inside = told + self._block(body)
                if self._open and not (item or self.told) and has_effect(inside, "barrier"):
                    # A tactic may need to say which pass it is.
                    item = Var(WHOLE, f"the pass of line {span.line}")
                    items = fold(Op("range", list_of(WHOLE), (Const(WHOLE, 1), items), span))
                out.append(ir.Loop(item, items, inside, span))
            case checked.Stop(note):
                out += (*self._told(note), ir.Stop())
            case checked.Tell(note):
                subjects = (member.subject for member in note.members if self.told)
                out += self._told(note, *map(fold, filter(None, subjects)))
            case _:
                assert_never(statement)

    def _told(self, note: Note | None, *values: Expr) -> Body:
        """The values that a note reads go first, then these."""
        if not (self.told and note):
            return ()
        read = (self.fold(expr) for _, expr in shown_reads(note))
        return (ir.Tell(note, (*read, *values)),)

    def _set(self, var: Var, value: Expr, note: Note | None, out: Out) -> None:
        if isinstance(value, Decide):
            self._decide(value, var, note, out)
            return
        if isinstance(value, Roll) and not (self.told and note and note.kind != "set"):
            self._roll(value, var, note, out)
            return
        pure = self._pure(value, out)
        if not (self.told and note and note.subject):
            out.append(ir.Set(var, pure))
            return
        subject = self.fold(note.subject)
        read = (self.fold(expr) for _, expr in shown_reads(note))
        extras = [*note.positions, *(member.subject for member in note.members if member.subject)]
        # The new value is worked out first, so that it is what reports a bad position.
        out.append(ir.Set(held := Var(var.type), pure))
        out.append(ir.Tell(None, (*read, subject if note.was_set else Const(OPAQUE, None))))
        out.append(ir.Set(var, held))
        out.append(ir.Tell(note, (subject, *extras)))

    def _pure(self, expr: Expr, out: Out) -> Expr:
        """An expression with no draws that equals `expr` once `out` has run."""
        if not isinstance(expr, Op) or not has_draw(expr):
            return expr
        name, args = expr.name, expr.args
        if isinstance(expr, Roll | Invoke):
            result = Var(expr.type)
            if isinstance(expr, Invoke):
                self._call(expr, {expr.picked: result}, out)
            else:
                self._roll(expr, result, None, out)
            return result
        if name in ("if", "and", "or") and any(map(has_draw, args[1:])):
            return self._only_what_is_needed(expr, out)
        if _draws_for_each(expr):
            return self._built(expr, None, out)
        first = args[0]
        if _draws_for_each(first) and (name in _RUNNING or name in _BEST_SO_FAR):
            return self._built(first, expr, out)
        return expr.with_args(self._in_order(args, out))

    def _in_order(self, args: Sequence[Expr], out: Out) -> tuple[Expr, ...]:
        drawing = [has_draw(arg) for arg in args]
        last = max((n for n, draws in enumerate(drawing) if draws), default=0)
        pure = []
        for position, arg in enumerate(args):
            found = self._pure(arg, out)
            # Working out what is known so far lets the odds forget the rolls that gave it.
            pure.append(_held(found, out) if drawing[position] and position < last else found)
        return tuple(pure)

    def _only_what_is_needed(self, op: Op, out: Out) -> Expr:
        condition, *sides = op.args
        if op.name != "if":
            sides.insert(op.name == "and", Const(FLAG, op.name == "or"))
        test, result = self._pure(condition, out), Var(op.type)
        blocks: tuple[Out, Out] = [], []
        for side, block in zip(sides, blocks, strict=True):
            self._set(result, side, None, block)
        out.append(ir.Branch(test, tuple(blocks[0]), tuple(blocks[1])))
        return result

    def _built(self, build: Comprehension, reducer: Op | None, out: Out) -> Expr:
        """A comprehension as loops. `reducer` is the `sum` or the like that takes the list."""
        *sources, item = build.args
        span, how = build.span, reducer.name if reducer else ""
        total = Var(reducer.type if reducer and how in _RUNNING else build.type)
        out.append(ir.Set(total, Const(total.type, _RUNNING[how][1] if how in _RUNNING else ())))
        blocks: list[Out] = [out, *([] for _ in sources)]
        tests = [self._pure(source, block) for source, block in zip(sources, blocks, strict=False)]
        value = _held(self._pure(item, blocks[-1]), blocks[-1])
        if how in _RUNNING:
            grown = Op(_RUNNING[how][0], total.type, (total, value), span)
        else:
            grown = Op("join", total.type, (total, Op("list", total.type, (value,), span)), span)
        if how in _BEST_SO_FAR:
            grown = Op(_BEST_SO_FAR[how], total.type, (grown, Const(WHOLE, 1)), span)
        blocks[-1].append(ir.Set(total, grown))
        for var, test in zip(reversed(build.variables), reversed(tests), strict=True):
            inner = tuple(blocks.pop())
            blocks[-1].append(ir.Loop(var, test, inner, span) if var else ir.Branch(test, inner))
        return reducer.with_args((total,)) if reducer and how in _BEST_SO_FAR else total

    def _roll(self, op: Roll, target: Var, whole: Note | None, out: Out) -> None:
        """`whole` is the note of a statement that is nothing but this roll."""
        operand, about = self._pure(op.args[0], out), whole.description if whole else ""
        if self.told:
            out.append(ir.Set(held := Var(operand.type), operand))
            operand = held
        if roll := self._fixed.get((op.site,)):
            out.append(ir.Set(target, Op("take_fixed", op.type, (roll, operand), op.span)))
            out.append(ir.Set(roll, Op("next_fixed", OPAQUE, (roll,), op.span)))
        else:
            named = Note("roll", op.span, op.site.label, about) if self.told else None
            out.append(ir.Sample((target,), (operand,), op.span, op.name, named))
        if self.told and op.site.is_told:
            kind: NoteKind = "roll" if whole else "roll within"
            note = Note(
                kind, op.span, op.site.label, about, op.name, (), target, was_set=bool(roll)
            )
            out.append(ir.Tell(note, (operand, target)))

    def _decide(self, op: Decide, target: Var, note: Note | None, out: Out) -> None:
        (options, usual), listed, span = op.args, op.args[0], op.span
        fixed, decision = self._fixed.get((op.site,)), self._open.get((op.site,))
        if (fixed or self.told) and isinstance(options, Op) and options.name == "range":
            listed, options = options, _held(Op("unlisted", OPAQUE, options.args, span), out)
        elif fixed or decision:
            listed = options = _held(
                self.fold(Op("distinct", list_of(op.type), (options,), span)), out
            )
        if not op.is_flag or fixed or decision:
            usual = _held(usual, out)
        if not op.is_flag:
            out += self._offered(usual, listed, op)
        if decision and self.told:
            note = note or Note("set", span, op.site.label)
            shown = (decision.op.args[1],) if note.formulas else ()
            note = evolve(note, kind="choice", rule=decision.chooser, reads=shown, subject=target)
            read = (self.fold(expr) for _, expr in shown_reads(note))
            out.append(ir.Tell(None, (*read, options, usual, fixed or Const(OPAQUE, None))))
        if fixed:
            out.append(ir.Set(target, Op("take_chosen", op.type, (fixed, options, usual), span)))
            out.append(ir.Set(fixed, Op("next_fixed", OPAQUE, (fixed,), span)))
        elif decision:
            out.append(ir.Choose((target,), (options, usual), span, decision))
        else:
            out.append(ir.Set(target, usual))
        if decision and self.told:
            out.append(ir.Tell(note, (target,)))

    def _offered(self, usual: Expr, options: Expr, op: Decide) -> Body:
        """The test that `usually` is among the options, unless it plainly is."""
        if isinstance(options, Op) and options.name == "range":
            test = Op("between", FLAG, (usual, *options.args), op.span)
        else:
            test = Op("in", FLAG, (usual, options), op.span)
        if isinstance(folded := self.fold(test), Const) and folded.value:
            return ()
        return (ir.Check(Op("offered", FLAG, (folded, usual, options), op.span)),)

    def _call(self, op: Invoke, targets: Mapping[str, Var], out: Out) -> None:
        site, procedure = op.site, op.procedure
        passed = dict(zip(op.passed, self._in_order(op.args, out), strict=True))
        nearest = {
            path[1:]: roll
            for each in reversed(site.outward())
            for path, roll in self._fixed.items()
            if path[0] is each
        }
        fixed: dict[Var, tuple[Path, ...]] = {}
        for path, roll in nearest.items():
            fixed[roll] = (*fixed.get(roll, ()), path)
        inside = self._open_within.get(site, {})
        inputs = [port.key for port in procedure.with_role("input", "track")]
        key = procedure, frozenset(passed), tuple(fixed.values()), tuple(inside.values())
        if key not in self._callees:
            callee = Lowering(self.fold, procedure, list(fixed.values()), self.told)
            callee._open, callee._callees = inside, self._callees
            routine = callee.routine([key for key in inputs if key not in passed], inputs)
            self._callees[key] = evolve(
                routine, results=(*routine.results, *callee.fixed_rolls.values())
            )
        args = (*(passed[key] for key in inputs if key in passed), *fixed)
        ports = procedure.with_role("output", "track")
        results = (*(targets.get(port.key) or Var(port.type) for port in ports), *fixed)
        call = Note("call", op.span, site.label, procedure.description, procedure.name.spelling)
        out += self._told(evolve(call, reads=args) if site.is_told else evolve(call, kind="enter"))
        out.append(ir.Call(results, args, op.span, self._callees[key]))
        out += self._told(evolve(call, kind="return"))


def _may_be_bulky(port: Slot) -> bool:
    return port.type.is_sequence and port.type.leaf.form in ("text", "dice", "kind")


def _writable(port: Slot) -> ir.Check:
    return ir.Check(Op("writable", port.type, (port.var,), port.name.span))


def _held(expr: Expr, out: Out) -> Expr:
    if not isinstance(expr, Op):
        return expr
    out.append(ir.Set(var := Var(expr.type), expr))
    return var
