"""Writes the code for exact odds.

Each stage takes a table from situation to whole-number weight, and adds to the tables of the stages
that it leads to. A situation holds only what is still to be read, so equal ones merge.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence

from attrs import evolve

from rulelang.diagnostics import Fault
from rulelang.engine.codegen.module import Module
from rulelang.engine.codegen.statements import StatementWriter
from rulelang.engine.ir.effects import fixed_ticks, has_effect
from rulelang.engine.ir.nodes import OPAQUE, AnyDraw, Draw, Routine, Set, Split, Statement, Stop
from rulelang.engine.ir.operations import units
from rulelang.engine.ir.traversal import all_targets
from rulelang.engine.odds.draws import Ahead, Callee, DrawWriter
from rulelang.engine.odds.layout import Layout, set_by, successors
from rulelang.engine.odds.stages import Goto, Stage, values_carried
from rulelang.engine.odds.tables import Share
from rulelang.engine.passes.optimizer import NO_PASSES, Optimizer
from rulelang.limits import Limits, Meter
from rulelang.program.nodes import Expr, Op, Var
from rulelang.program.traversal import reads

OddsFunction = Callable[..., Share]
#: A stage that can make no more situations than this pays for them all beforehand.
_FEW = 8


def compile_odds(
    routine: Routine,
    limits: Limits,
    optimizer: Optimizer,
    *,
    steady: frozenset[Var] = frozenset(),
    slack: int = 0,
    numbered: bool = False,
    witness: bool = False,
    ahead: Ahead | None = None,
) -> OddsFunction:
    """A function of a `Query` and the parameters. It gives each result's weight, and their total.

    `steady` values are the same for the whole query. With `numbered`, a result is given by its
    number in the query's `numbers`. With `witness`, the function takes a `Search`.
    """
    module = Module(limits, routine.span)
    module.namespace.update(
        Fault=Fault, dict=dict, bisect_left=bisect_left, bisect_right=bisect_right
    )
    module.slack = slack
    paying = ahead
    if not (ahead or witness):
        ahead = Ahead(limits, lambda part, same: compile_odds(part, limits, optimizer, ahead=same))
    callees, written, carried = [Callee(routine, steady)], set(), 0
    for callee in callees:  # grows as they call others
        if callee not in written:
            written.add(callee)
            if paying:
                paying.pay_for_writing(callee.routine)
            carried += values_carried(callee.routine)
            limits.check("expansion", carried // 2)
            optimized = (NO_PASSES if witness else optimizer).run("routine", callee.routine)
            writer = _Writer(module, optimized, callee.steady, numbered, ahead)
            callees += writer.write_function(module.fresh("c", callee))
            module.slack, numbered = 0, False
    function: OddsFunction = module.compile()[module.fresh("c", callees[0])]
    return function


class _Writer(StatementWriter):
    def __init__(
        self,
        module: Module,
        routine: Routine,
        steady: frozenset[Var],
        numbered: bool,
        ahead: Ahead | None,
    ) -> None:
        """Only a witness has no `ahead`."""
        super().__init__(module)
        self.numbered, self.witness = numbered, not ahead
        self.routine = routine
        self.draws = DrawWriter(module, steady.difference(all_targets(routine.body)), ahead)
        self.layout = Layout(routine)
        self._written: set[Stage | None] = set()
        self._in_loop = False
        self._runs_once = steady.issuperset(routine.parameters)
        #: The values that tell the passes of the stage being written apart, if it keeps them.
        self._distinct: set[Var] | None = None
        self._is_plain = not (
            numbered or self.witness or has_effect(routine.body, "draws", "stops")
        )

    def write_function(self, name: str) -> list[Callee]:
        module, parameters = self.module, self.routine.parameters
        with module.block(f"def {name}({', '.join(['m', *map(module.expression, parameters)])})"):
            # These are carried along paths that never read them, or that test whether they are set.
            unset = sorted(map(module.expression, self.layout.start.live.difference(parameters)))
            module.line(" = ".join([*unset, *map(self._inbox, self.layout.sources), "None"]))
            if self.numbered:
                module.line("numbers = m.numbers")
            if self._is_plain:
                body = self.routine.body + self.routine.finish
                module.line(f"m.left -= {units(fixed_ticks(body))}")
                self.write(body)
                self.draws.pay_for_lists(self.routine.results, self.routine.span)
                module.line(f"return {{{module.row(self.routine.results)}: 1}}, 1")
            elif not self.witness:
                self._write_all()
            else:
                with module.block("try"):
                    self._write_all()
                with module.block("except Fault"):
                    module.line("m.failed_after(w); raise")
        return self.draws.callees

    def _write_all(self) -> None:
        module, start, stages = self.module, self.layout.start, self.layout.stages
        module.line("w = total = 1")
        if first := self.layout.first:
            self.write(start.body[:-1])
            self._alone(first, units(fixed_ticks(start.body)))
            stages = [stage for stage in stages if stage is not first]
        else:
            self._alone(start)
        self._stages(stages)
        module.line(f"m.held -= len({self._inbox(None)}[0]); return {self._inbox(None)}")

    def _stages(self, stages: Sequence[Stage]) -> None:
        module = self.module
        for stage in (stage for stage in stages if stage in self.layout.sources):
            if stage.looped is None:
                with module.block(f"if {self._inbox(stage)}"):
                    self._from_table(stage)
            else:
                outer, self._in_loop = self._in_loop, True
                with module.repeating():
                    self._passes(stage, stage.looped)
                self._in_loop = outer

    def _passes(self, head: Stage, looped: list[Stage]) -> None:
        module, inbox = self.module, self._inbox(head)
        header = f"while {inbox}"
        if head.in_step:
            loop = head.in_step[0]
            over = module.expression(loop.over)
            item, over = (
                (module.expression(loop.item), over) if loop.item else ("_", f"range({over})")
            )
            header = f"for {item} in {over} if {inbox} else ()"
        with module.block(header):
            self._from_table(head)
            self._stages(looped)
            module.line(f"if not {inbox}: break")
        if head.in_step:
            module.line(f"{self._inbox(head.in_step[1])} = {inbox}; {inbox} = None")

    def _alone(self, stage: Stage, owed: int = 0) -> None:
        """A stage with one situation, which is already in the variables. It pays what is `owed`."""
        module, draw = self.module, stage.draw
        if draw:
            module.line(f"outcomes, total = {self.draws.weights(draw, self._runs_once)}")
        is_handed_on = draw and self._hands_on_as_it_is(stage, draw.targets)
        start = "dict(outcomes)" if is_handed_on else "{}"
        most = len(draw.args) if draw else 1
        cost, width = self.layout.cost(stage)
        if is_few := isinstance(draw, Split | None) and most <= _FEW:
            room, mark = Meter(module.limits).room(1, width) - most, module.mark(stage.span)
            module.line(f"m.left -= {owed + 10 + most * cost}")
            module.line(f"if m.left < 0 or m.held > {room}: m.spend({mark}0); m.crowded({mark})")
            self._open_outboxes(stage, start)
        else:
            module.line(f"m.left -= {owed}")
            self._begin(stage, "len(outcomes)", start)
        if not is_handed_on:
            saved = self._save(self._saved(stage))
            if self.layout.nested:
                module.line("scale = 1")
            with module.block(
                f"for {module.row(draw.targets)}, w in outcomes" if draw else "for _ in (0,)"
            ):
                if self.layout.nested:
                    module.line("w *= scale")
                self._pass(stage, saved, None if self.layout.nested else ())
        if not is_few:
            module.line(self._room_test(stage))
        self._hand_on(stage)

    def _nested(self, stage: Stage) -> None:
        """It shares the first stage's tables, so their weights are scaled to suit its draw."""
        module, first, draw = self.module, self.layout.first, stage.draw
        assert first and draw
        module.line(f"inner, size = {self.draws.weights(draw)}")
        with module.block("if scale % size"):
            module.line("w *= size; scale *= size; total *= size")
            for table in map(self._outbox, successors(first.body)):
                module.line(f"for key in {table}: {table}[key] *= size")
        cost, width = self.layout.cost(stage)
        module.line(f"room = m.begin({module.mark(stage.span)}len(inner), {cost}, total, {width})")
        module.line("w0 = w // size")
        saved = self._save({var: module.fresh("s") for var in self._saved(stage)})
        with module.block(f"for {module.row(draw.targets)}, w in inner"):
            module.line("w *= w0")
            self._pass(stage, saved, None)
        module.line(self._room_test(first, stage))
        module.line("continue")

    def _hands_on_as_it_is(self, stage: Stage, row: Sequence[Var]) -> bool:
        """Whether all that it does is to give these values, perhaps renamed, to the next stage."""
        *copies, last = stage.body
        same: dict[Expr, Expr] = {}
        for each in copies:
            if not isinstance(each, Set) or isinstance(each.value, Op):
                return False
            same[each.var] = same.get(each.value, each.value)
        if not isinstance(last, Goto) or self.witness or (self.numbered and not last.stage):
            return False
        return [same.get(expr, expr) for expr in self.layout.handed(last.stage)] == list(row)

    def _from_table(self, stage: Stage) -> None:
        module, draw, inbox = self.module, stage.draw, self._inbox(stage)
        columns = list(self.layout.columns(stage))
        module.line(f"table, total = {inbox}; {inbox} = None; m.held -= len(table)")
        has_own = draw and (
            self.witness or not self.layout.varying.keys().isdisjoint(reads(*draw.args))
        )
        if draw and has_own:
            self._with_own_draws(stage)
        elif draw and not (summed := self._convolution(stage)):
            module.line(f"outcomes, size = {self.draws.weights(draw)}")
            module.line("total *= size")
            self._begin(stage, "len(table) * (len(outcomes) + 1)")
            with module.block(f"for {self._state(stage)}, w0 in table.items()"):
                self._each_outcome(stage)
        else:
            body = stage.body
            if draw and summed:
                (total, held, signs), body = summed, body[1:]
                column = columns.index(held)
                columns[column] = total
                module.line(
                    f"table, total = m.convolve({module.mark(stage.span)}table, total, "
                    f"{self.draws.weights(draw)}, {column if columns[1:] else None}, {signs})"
                )
            if self._hands_on_as_it_is(evolve(stage, body=body), columns):
                module.line(f"{self._outbox(*successors(body))} = table")
            else:
                self._begin(stage, "len(table)")
                with module.block(f"for {module.row(tuple(columns))}, w in table.items()"):
                    self.write(body)
        module.line("table = None")
        self._hand_on(stage)

    def _with_own_draws(self, stage: Stage) -> None:
        """Each situation has dice of its own, so their totals are brought to a common multiple."""
        module, draw, mark = self.module, stage.draw, self.module.mark(stage.span)
        assert draw
        self._begin(stage, f"len(table) * {2 + fixed_ticks([draw]) // 16}")
        tables = ", ".join(map(self._outbox, successors(stage.body)))
        cost, width = self.layout.cost(stage)
        module.line(f"scale = 1; rate = m.rate({cost}, total)")
        with module.block(f"for {self._state(stage)}, w0 in table.items()"):
            self._restore(self._saved(stage))
            if self.witness:
                module.line("w = w0")
            module.line(f"outcomes, size = {self.draws.weights(draw)}")
            with module.block("if size != scale"):
                with module.block("if scale % size and w0 * scale % size"):
                    module.line(f"scale = m.rescale({mark}scale, size, {tables})")
                    module.line(f"room = m.begin({mark}0, 0, total * scale, {width})")
                    module.line(f"rate = m.rate({cost}, total * scale)")
                module.line("w0 = w0 * scale // size")
            module.line("m.left -= len(outcomes) * rate")
            module.line(f"if m.left < 0: m.spend({mark}0)")
            self._each_outcome(stage)
        module.line("total *= scale")

    def _convolution(self, stage: Stage) -> tuple[Var, Var, tuple[int, int]] | None:
        """If it starts by adding its draw to a column: the total, the column, and the signs."""
        match stage.draw, stage.body[0]:
            case Draw(targets=(drawn,)), Set(total, Op(name, _, (left, right)), True):
                held = right if left is drawn else left
                if drawn in (left, right) and held in self.layout.columns(stage):
                    assert isinstance(held, Var)
                    return (
                        total,
                        held,
                        (1, 1) if name == "+" else (1, -1) if held is left else (-1, 1),
                    )
        return None

    def _begin(self, stage: Stage, steps: str, start: str = "{}") -> None:
        module, (cost, width) = self.module, self.layout.cost(stage)
        module.line(f"room = m.begin({module.mark(stage.span)}{steps}, {cost}, total, {width})")
        self._open_outboxes(stage, start)

    def _open_outboxes(self, stage: Stage, start: str) -> None:
        targets = successors(stage.body)
        self.module.line("; ".join(f"{self._outbox(target)} = {start}" for target in targets))

    def _each_outcome(self, stage: Stage) -> None:
        assert stage.draw
        with self.module.block(f"for {self.module.row(stage.draw.targets)}, w in outcomes"):
            self.module.line("w = w0 * w")
            self._pass(stage, self._saved(stage), self.layout.columns(stage))
        self.module.line(self._room_test(stage))

    def _pass(self, stage: Stage, saved: dict[Var, str], columns: Sequence[Var] | None) -> None:
        """`columns` tell its situations apart, if no other stage writes to its tables."""
        drawn = stage.draw.targets if stage.draw else ()
        self._restore({var: name for var, name in saved.items() if var not in drawn})
        known = [*(columns or ()), *drawn]
        is_kept = len(set(known).difference(all_targets(stage.body))) == len(known)
        self._distinct = set(known) if is_kept and columns is not None else None
        self.write(stage.body)
        self._distinct = None

    def _hand_on(self, stage: Stage) -> None:
        module = self.module
        for target in successors(stage.body):
            inbox, table = self._inbox(target), self._outbox(target)
            if target is None and self.layout.sources[None] == [stage] and not self._in_loop:
                module.line(f"return {table}, total")
            elif target in self._written or self._in_loop:
                mark = module.mark(stage.span)
                module.line(f"if {table}: {inbox} = m.give({mark}{inbox}, {table}, total)")
            else:
                module.line(f"if {table}: {inbox} = {table}, total; m.held += len({table})")
            module.line(f"{table} = None")
            self._written.add(target)

    def write(self, body: Sequence[Statement]) -> None:
        for statement in body:
            if isinstance(statement, Draw):
                return self.draw(statement)  # the rest of the block is its stage's
            super().write([statement])
            match statement:
                case Set(value=Op("list", packed, parts, span)) if packed is OPAQUE:
                    self.draws.pay_for_lists(parts, span)  # its type no longer shows them
        return None

    def draw(self, draw: AnyDraw) -> None:
        self._nested(self.layout.nested[draw])

    def stop(self, stop: Stop) -> None:
        assert isinstance(stop, Goto)
        module, handed = self.module, self.layout.handed(stop.stage)
        table, row = self._outbox(stop.stage), module.row(handed)
        self.draws.pay_for_lists(handed, self.routine.span)
        key = f"numbers[{row}]" if self.numbered and not stop.stage else row
        is_tuple = len(handed) > 1 and key is row
        if key is row and self._distinct is not None and self._distinct.issubset(handed):
            return module.line(f"{table}[{key}] = w; continue")
        if not key.isalnum():
            module.line(f"key = {key}")
            key = "key"
        if is_tuple:  # it is slow to hash
            module.line(f"{table}[key] = {table}.get(key, 0) + w")
        else:
            module.line(f"{table}[{key}] = {table}[{key}] + w if {key} in {table} else w")
        return module.line("continue")

    def _saved(self, stage: Stage) -> dict[Var, str]:
        """A pass over the draw's results may change a value that the next pass starts from."""
        changed = set_by(stage) if stage.draw else {}
        return {
            var: self.module.fresh("s", ("saved", var))
            for var in self.layout.columns(stage)
            if var in changed
        }

    def _save(self, saved: dict[Var, str]) -> dict[Var, str]:
        for var, name in saved.items():
            self.module.line(f"{name} = {self.module.expression(var)}")
        return saved

    def _restore(self, saved: dict[Var, str]) -> None:
        for var, name in saved.items():
            self.module.line(f"{self.module.expression(var)} = {name}")

    def _state(self, stage: Stage) -> str:
        saved = self._saved(stage)
        names = [
            saved.get(var) or self.module.expression(var) for var in self.layout.columns(stage)
        ]
        return names[0] if len(names) == 1 else f"({', '.join(names)})"

    def _room_test(self, stage: Stage, at: Stage | None = None) -> str:
        made = " + ".join(f"len({self._outbox(target)})" for target in successors(stage.body))
        return f"if {made} > room: m.crowded({self.module.mark((at or stage).span)})"

    def _inbox(self, stage: Stage | None) -> str:
        return self.module.fresh("inbox", ("inbox", stage))

    def _outbox(self, stage: Stage | None) -> str:
        return self.module.fresh("out", ("outbox", stage))
