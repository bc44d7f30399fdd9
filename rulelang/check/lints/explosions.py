"""Finds a bare `!` that can reach a rule that tells a pool's dice apart.

Other rollers add a die for `!` and compound for `!!`. The totals agree, but nothing else does.
Dice are values, so this is a backward slice from each such rule, through a graph of where dice
come from. A call is followed with its own arguments, and not with every caller's.
"""

from __future__ import annotations

from collections import ChainMap, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple, assert_never, get_args
from weakref import WeakKeyDictionary

from attrs import Factory, define

from rulelang.check import messages
from rulelang.check.lints.unit import Unit
from rulelang.diagnostics import Diagnostic, RuleError
from rulelang.limits import Limits, Meter
from rulelang.program import nodes
from rulelang.program.declarations import Example, Kind, Program
from rulelang.program.nodes import Const, Expr, Op, Statement, Var
from rulelang.program.opcodes import Keeping, Rerolling
from rulelang.program.paths import whole_key
from rulelang.program.traversal import assigned_in, walk
from rulelang.syntax import tree

_TELL_APART = frozenset({*get_args(Keeping), *get_args(Rerolling), "rolls"})
_ARITHMETIC = frozenset({"add_dice", "add_bonus", "scale_dice", "multiply_dice", "sum_dice"})


@define(eq=False)
class _Source:
    """Some dice, and the other dice that they may be or contain."""

    #: In the same formula or procedure.
    parts: list[_Source] = Factory(list)
    operation: str = ""
    written: tree.DiceLiteral | None = None
    #: An option, define, table or field, which is the same wherever it is read.
    shared: _Source | None = None
    #: For a call, the callee's result, and the argument for each of its parameters.
    call: tuple[_Source, Mapping[_Source, _Source]] | None = None
    #: For a parameter, input or track, what every caller and example gives it.
    arguments: list[_Source] = Factory(list)


class _Demand(NamedTuple):
    source: _Source
    #: Inside `dice(n, ...)`, where all but a lone die is totalled before it joins the pool.
    if_lone: bool


class _Graph:
    def __init__(self, program: Program | None = None) -> None:
        #: Each pool whose dice are told apart, and the operation that does so.
        self.pools: list[tuple[_Source, Op]] = []
        #: What a caller can give a value for.
        self.slots: dict[nodes.Slot, _Source] = {}
        #: By a constant, a table, a port's slot, a field's place, or a `Var` for all its values.
        self._named: dict[Hashable, _Source] = defaultdict(_Source)
        self._formulas: dict[nodes.Formula, _Source | None] = {}
        #: What each value holds at this point of a procedure.
        self._held: ChainMap[Var, _Source] = ChainMap()
        if program:
            self._add_program(program)

    def _add_program(self, program: Program) -> None:
        for constant in program.constants:
            rows = constant.cells if isinstance(constant, nodes.Table) else [[constant.value]]
            self._named[constant].parts += self._sources(*(cell for row in rows for cell in row))
        for key, slot in program.options.items():
            if key in program.values:
                self.slots[slot] = self._named[program.values[key]]
        for kind in program.kinds.values():
            self._add_kind(kind)
        for procedure in program.procedures.values():
            self._add_procedure(procedure)
        for example in program.examples:
            self._add_example(example, program)

    def source(self, expr: Expr) -> _Source | None:
        """None if it holds no dice that a bare `!` could be among."""
        if isinstance(expr, Op):
            found = self._operation(expr)
        elif isinstance(expr, Const):
            found = _Source(written=expr.node) if isinstance(expr, nodes.BareDice) else None
        elif not _holds_dice(expr):
            return None
        elif isinstance(expr, nodes.Constant):
            found = _Source(shared=self._named[expr])
        else:
            found = self._held.get(expr) or self._named[expr]
        return found if _holds_dice(expr) else None

    def _sources(self, *exprs: Expr) -> list[_Source]:
        return [found for expr in exprs if (found := self.source(expr))]

    def _operation(self, op: Op) -> _Source | None:
        if isinstance(op, nodes.Comprehension):
            for item, items in zip(op.variables, op.args, strict=False):
                self._named[item].parts += self._sources(items)
            return self.source(op.args[-1])
        if isinstance(op, nodes.Apply):
            return self._apply(op.formula, [self.source(arg) for arg in op.args])
        if isinstance(op, nodes.Invoke):
            picked = op.procedure.ports[op.picked]
            return _Source(call=(self._named[picked.var], self._invoke(op)))
        parts = self._sources(*op.args)
        if isinstance(op, nodes.Lookup | nodes.FieldRef):
            key = op.table if isinstance(op, nodes.Lookup) else (op.args[0].type.name, op.position)
            return _Source(shared=self._named[key])
        if op.name in _TELL_APART and op.args[0].type.inner.is_numeric:
            self.pools += ((pool, op) for pool in parts)
            return None
        return _Source(parts, op.name) if parts else None

    def _apply(self, formula: nodes.Formula, args: Sequence[_Source | None]) -> _Source | None:
        if formula not in self._formulas:
            self._formulas[formula] = self.source(formula.body)
        passed, result = self._pass(formula.parameters, args), self._formulas[formula]
        return result and _Source(call=(result, passed))

    def _invoke(self, op: nodes.Invoke) -> dict[_Source, _Source]:
        ports = [op.procedure.ports[key] for key in op.passed]
        return self._pass(ports, [self.source(arg) for arg in op.args])

    def _pass(
        self, parameters: Sequence[Var | nodes.Slot], args: Sequence[_Source | None]
    ) -> dict[_Source, _Source]:
        passed = {self._named[key]: arg for key, arg in zip(parameters, args, strict=True) if arg}
        for parameter, arg in passed.items():
            parameter.arguments.append(arg)
        return passed

    def _add_kind(self, kind: Kind) -> None:
        fields = {key: self._named[kind.type.name, n] for n, key in enumerate(kind.fields)}
        for position, (key, field) in enumerate(fields.items()):
            self.slots[kind.fields[key]] = field
            field.parts += self._sources(*(entry[position] for entry in kind.entries))
            if key in kind.defaults:  # a host's own entry may leave it out
                formula, needs = kind.defaults[key]
                default = self._apply(formula, [fields[need] for need in needs])
                field.parts += [default] if default else []

    def _add_procedure(self, procedure: nodes.Procedure) -> None:
        self._held = ChainMap()
        for port in procedure.ports.values():
            start = self.slots[port] = self._named[port]
            start.parts += self._sources(*port.formulas)
            self._store(port.var, [start])
            if port.role == "track" and procedure.endings:  # from the round before
                start.arguments.append(self._named[port.var])
        self._add_block(procedure.body)
        self._held = ChainMap()
        self._sources(*(ending.condition for ending in procedure.endings))

    def _add_block(self, body: Sequence[Statement]) -> None:
        for statement in body:
            match statement:
                case nodes.Set(var, value):
                    self._store(var, self._sources(value))
                case nodes.Unpack(targets, call):
                    passed, ports = self._invoke(call), call.procedure.ports
                    for key, var in targets.items():
                        self._store(var, [_Source(call=(self._named[ports[key].var], passed))])
                case nodes.Check(test):
                    self.source(test)
                case nodes.Branch(condition, then, otherwise):
                    self.source(condition)
                    ends = [self._after(block) for block in (then, otherwise)]
                    for var in (*ends[0].maps[0], *ends[1].maps[0]):
                        self._held[var] = _Source([end[var] for end in ends if var in end])
                case nodes.Loop():
                    self._add_loop(statement)
                case nodes.Stop() | nodes.Tell():
                    pass
                case _:
                    assert_never(statement)

    def _add_loop(self, loop: nodes.Loop) -> None:
        over = self._sources(loop.over)
        if loop.item:
            self._store(loop.item, over)
        changed = {var: _Source() for var in assigned_in(loop.body) if _holds_dice(var)}
        before = {var: [self._held[var]] for var in changed if var in self._held}
        self._held.update(changed)
        end = self._after(loop.body)
        for var, each_pass in changed.items():
            each_pass.parts += *before.get(var, ()), end[var]

    def _after(self, block: Sequence[Statement]) -> ChainMap[Var, _Source]:
        before, self._held = self._held, self._held.new_child()
        self._add_block(block)
        after, self._held = self._held, before
        return after

    def _store(self, var: Var, parts: list[_Source]) -> None:
        if _holds_dice(var):
            self._held[var] = _Source(parts)
            self._named[var].parts.append(self._held[var])

    def _add_example(self, example: Example, program: Program) -> None:
        slots = {**program.options, **example.procedure.settable}
        for _, var, values in example.sweeps:
            self._named[var].parts += self._sources(values)
        given = [(name.key, value) for name, value in example.given]
        for key, value in (*given, *((key, var) for key, var, _ in example.sweeps)):
            found = self._sources(value)
            if (slot := slots.get(whole_key(key))) in self.slots:
                self.slots[slot].arguments += found
        fixed = example.rolled + example.chosen
        self._sources(*(result for _, results, _ in fixed for result in results))
        self._sources(*example.expected)


class _Slice:
    """All that a graph's pools can be made of."""

    def __init__(self, graph: _Graph, limits: Limits) -> None:
        #: Each bare `!` that is reached, and the first operation that it is reached from.
        self.bare: dict[int, tuple[tree.DiceLiteral, Op]] = {}
        #: What is reached whoever the caller is, and so may be a host's value.
        self.reached: dict[_Demand, Op] = {}
        self._meter = Meter(limits, "run_work")
        self._pending: list[_Demand] = []
        self._callees: dict[_Demand, dict[_Demand, Op]] = {}
        for pool, use in graph.pools:
            self.follow(_Demand(pool, False), use)

    def follow(self, demand: _Demand, use: Op) -> None:
        self._pending.append(demand)
        while self._pending:
            for source, if_lone in self._within(self._pending.pop(), self.reached, use):
                self._pending += (_Demand(arg, if_lone) for arg in source.arguments)

    def _within(self, start: _Demand, seen: dict[_Demand, Op], use: Op) -> list[_Demand]:
        """What is newly reached without leaving the formula or procedure that `start` is in."""
        found, stack = [], [start]
        while stack:
            self._meter.spend(8)
            source, if_lone = demand = stack.pop()
            if demand in seen or (if_lone and source.operation in _ARITHMETIC):
                continue
            seen[demand] = use
            found.append(demand)
            if (node := source.written) and (node.count == 1 or not if_lone):
                self.bare.setdefault(id(node), (node, use))
            if source.shared:
                self._pending.append(_Demand(source.shared, if_lone))
            if source.call:
                stack += self._arguments(_Demand(source.call[0], if_lone), source.call[1], use)
            if_lone |= source.operation == "dice"
            stack += (_Demand(part, if_lone) for part in source.parts)
        return found

    def _arguments(
        self, result: _Demand, passed: Mapping[_Source, _Source], use: Op
    ) -> Iterator[_Demand]:
        """Those that the callee's result can be made of."""
        if result not in self._callees:
            self._within(result, self._callees.setdefault(result, {}), use)
        self._meter.spend(len(passed))
        for parameter, arg in passed.items():
            for if_lone in (False, True):
                if (parameter, if_lone) in self._callees[result]:
                    yield _Demand(arg, if_lone)


#: For each slot whose dice are told apart: whether only a lone die's are, and by what.
_slot_uses: WeakKeyDictionary[Program, dict[nodes.Slot, tuple[bool, Op]]] = WeakKeyDictionary()


def bare_explosions(unit: Unit) -> Iterator[Diagnostic]:
    if ("built-in", "!") in unit.program.used:
        for node, use in _Slice(_Graph(unit.program), unit.context.limits).bare.values():
            yield messages.dice.bare_explosion(node, use.name, use.span)


def refuse_bare_explosions(
    value: Expr, slot: nodes.Slot | None, program: Program, limits: Limits
) -> None:
    """For a value that a caller typed, with the input, track, option or field that it is for."""
    if not any(isinstance(part, nodes.BareDice) for part in walk(value)):
        return
    graph = _Graph()
    source = graph.source(value)
    found = _Slice(graph, limits)
    if source and slot and (use := _uses_of_slots(program, limits).get(slot)):
        found.follow(_Demand(source, use[0]), use[1])
    for node, op in found.bare.values():
        raise RuleError(messages.dice.bare_explosion(node, op.name, op.span, in_file=False))


def _uses_of_slots(program: Program, limits: Limits) -> dict[nodes.Slot, tuple[bool, Op]]:
    if program not in _slot_uses:
        graph = _Graph(program)
        reached = _Slice(graph, limits).reached
        _slot_uses[program] = {
            slot: (if_lone, use)
            for if_lone in (True, False)
            for slot, source in graph.slots.items()
            if (use := reached.get(_Demand(source, if_lone)))
        }
    return _slot_uses[program]


def _holds_dice(expr: Expr) -> bool:
    return expr.type.leaf.form == "dice"
