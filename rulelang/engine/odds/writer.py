"""Writes the code for exact odds.

Each stage takes a table from situation to whole-number weight, and adds to the tables of the stages
that it leads to. A situation holds only what is still to be read, so equal ones merge.
"""

from collections.abc import Callable, Sequence

from rulelang.diagnostics import Fault
from rulelang.engine.codegen.module import Module
from rulelang.engine.codegen.statements import StatementWriter
from rulelang.engine.ir.analysis import all_targets, fixed_ticks, statements_in
from rulelang.engine.ir.nodes import Routine, Sample, Set, Statement
from rulelang.engine.ir.operations import units
from rulelang.engine.ir.uses import Uses
from rulelang.engine.odds.draws import Callee, DrawWriter
from rulelang.engine.odds.query import Share
from rulelang.engine.odds.stages import Goto, Stage, cut_into_stages, values_carried
from rulelang.engine.passes.ends import keep_only_ends
from rulelang.engine.passes.independence import separate_rolls
from rulelang.engine.passes.loops_as_sums import sum_loops_over_pools
from rulelang.engine.passes.repetition import speed_up_loops
from rulelang.engine.passes.tallies import tally_pools
from rulelang.engine.passes.thresholds import find_thresholds
from rulelang.limits import Limits
from rulelang.program.nodes import Expr, Op, Var
from rulelang.program.traversal import reads
from rulelang.program.types import WHOLE, Type

Counting = Callable[..., Share]


def compile_counting(
    routine: Routine,
    limits: Limits,
    *,
    steady: frozenset[Var] = frozenset(),
    slack: int = 0,
    numbered: bool = False,
    witness: bool = False,
) -> Counting:
    """A function of a `Query` and the parameters. It gives each result's weight, and their total.

    `steady` values are the same for the whole query. With `numbered`, a result is given by its
    number in the query's `numbers`. With `witness`, the function takes a `Search`.
    """
    module = Module(limits, routine.span)
    module.namespace["Fault"] = Fault
    module.slack = slack
    callees, written, carried = [Callee(routine, steady)], set(), 0
    for callee in callees:  # grows as they call others
        if callee not in written:
            written.add(callee)
            carried += values_carried(callee.routine)
            limits.check("expansion", carried // 2)
            callees += _Writer(module, callee, numbered, witness).write_function()
            module.slack, numbered = 0, False
    function: Counting = module.compile()[module.fresh("c", callees[0])]
    return function


class _Writer(StatementWriter):
    def __init__(self, module: Module, callee: Callee, numbered: bool, witness: bool) -> None:
        super().__init__(module)
        self.name = module.fresh("c", callee)
        self.numbered, self.witness = numbered, witness
        routine = callee.routine
        if not witness:
            routine = _with_shortcuts(routine)
        self.routine, self.uses = routine, Uses(routine)
        thresholds = {} if witness else find_thresholds(self.uses)
        steady = callee.steady.difference(all_targets(routine.body))
        self.draws = DrawWriter(module, thresholds, steady, witness)
        self.start, *self.stages = cut_into_stages(routine, self.draws.reads)
        everything = _flattened(self.stages)
        #: What differs between situations. The rest is set once, and stays in plain variables.
        self.varying = {
            var: position
            for position, var in enumerate(var for stage in everything for var in _set_by(stage))
        }
        self.sources: dict[Stage | None, list[Stage]] = {}
        for stage in (self.start, *everything):
            for target in _targets(stage.body):
                self.sources.setdefault(target, []).append(stage)
            if stage.in_step:
                self.sources[stage.in_step[1]] = [stage]
        self._written: set[Stage | None] = set()
        self._in_loop = False

    def write_function(self) -> list[Callee]:
        module, parameters = self.module, self.routine.parameters
        with module.block(
            f"def {self.name}({', '.join(['m', *map(module.expression, parameters)])})"
        ):
            # These are carried along paths that never read them, or that test whether they are set.
            unset = sorted(map(module.expression, self.start.live.difference(parameters)))
            module.line(" = ".join([*unset, *map(self._inbox, self.sources), "None"]))
            if self.numbered:
                module.line("numbers = m.numbers")
            if not self.witness:
                self._write_all()
            else:
                with module.block("try"):
                    self._write_all()
                with module.block("except Fault"):
                    module.line("m.failed_after(w); raise")
        return self.draws.callees

    def _write_all(self) -> None:
        module, start, stages = self.module, self.start, self.stages
        module.line("w = total = 1")
        *plain, last = start.body
        first = last.stage if isinstance(last, Goto) and not _targets(plain) else None
        if first and first.looped is None and self.sources[first] == [start]:
            # One situation reaches the first draw, so it needs no table.
            module.line(f"m.left -= {units(fixed_ticks(plain))}")
            self.write(plain)
            self._alone(first)
            stages = [stage for stage in stages if stage is not first]
        else:
            self._alone(start)
        self._stages(stages)
        module.line(f"m.held -= len({self._inbox(None)}[0]); return {self._inbox(None)}")

    def _stages(self, stages: Sequence[Stage]) -> None:
        module = self.module
        for stage in (stage for stage in stages if stage in self.sources):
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

    def _alone(self, stage: Stage) -> None:
        """A stage with one situation, which is already in the variables."""
        module, draw = self.module, stage.draw
        if draw:
            module.line(f"outcomes, total = {self.draws.weights(draw)}")
        self._begin(stage, "len(outcomes)" if draw else "1")
        saved = self._saved(stage)
        for var, name in saved.items():
            module.line(f"{name} = {module.expression(var)}")
        with module.block(
            f"for {module.row(draw.targets)}, w in outcomes" if draw else "for _ in (0,)"
        ):
            self._pass(stage, saved)
        module.line(self._room_test(stage))
        self._hand_on(stage)

    def _from_table(self, stage: Stage) -> None:
        module, draw, inbox = self.module, stage.draw, self._inbox(stage)
        columns = list(self._columns(stage))
        module.line(f"table, total = {inbox}; {inbox} = None; m.held -= len(table)")
        has_own = draw and (
            self.witness or not self.varying.keys().isdisjoint(self.draws.reads(draw))
        )
        if draw and has_own:
            self._with_own_draws(stage)
        elif draw and not (summed := self._sum_with_draw(stage)):
            module.line(f"outcomes, size = {self.draws.weights(draw)}")
            module.line("total *= size")
            self._begin(stage, "len(table) * (len(outcomes) + 1)")
            with module.block(f"for {self._state(stage)}, w0 in table.items()"):
                self._each_outcome(stage)
        else:
            body = stage.body
            if draw and summed:
                total, (left, right), body = summed[0].var, summed[1].args, body[1:]
                held = right if left is draw.targets[0] else left
                signs = (1, 1) if summed[1].name == "+" else (1, -1) if held is left else (-1, 1)
                column = next(n for n, var in enumerate(columns) if var is held)
                columns[column] = total
                module.line(
                    f"table, total = m.convolve({module.mark(stage.span)}table, total, "
                    f"{self.draws.weights(draw)}, {column if columns[1:] else None}, {signs})"
                )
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
        tables = ", ".join(map(self._outbox, _targets(stage.body)))
        cost, width = self._cost(stage)
        module.line(f"scale = 1; rate = m.rate({cost}, total)")
        with module.block(f"for {self._state(stage)}, w0 in table.items()"):
            self._restore(self._saved(stage))
            if self.witness:
                module.line("w = w0")
            module.line(f"outcomes, size = {self.draws.weights(draw)}")
            with module.block("if size != scale"):
                with module.block("if scale % size"):
                    module.line(f"scale = m.rescale({mark}scale, size, {tables})")
                    module.line(f"room = m.begin({mark}0, 0, total * scale, {width})")
                    module.line(f"rate = m.rate({cost}, total * scale)")
                module.line("w0 *= scale // size")
            module.line("m.left -= len(outcomes) * rate")
            module.line(f"if m.left < 0: m.spend({mark}0)")
            self._each_outcome(stage)
        module.line("total *= scale")

    def _sum_with_draw(self, stage: Stage) -> tuple[Set, Op] | None:
        """The stage's first statement, if it adds the draw to a rolled value and drops both."""
        first, draw = stage.body[0], stage.draw
        if not draw or not isinstance(first, Set) or not isinstance(op := first.value, Op):
            return None
        if op.name not in ("+", "-") or op.type != WHOLE or draw in self.draws.thresholds:
            return None
        held = [arg for arg in op.args if (arg,) != draw.targets]
        if len(held) != 1 or held[0] not in self._columns(stage) or held[0] not in self.uses.rolled:
            return None
        live = stage.live_from(1, set(reads(*self.routine.results)))
        return (first, op) if live.isdisjoint({*op.args} - {first.var}) else None

    def _begin(self, stage: Stage, steps: str) -> None:
        module, (cost, width) = self.module, self._cost(stage)
        module.line(f"room = m.begin({module.mark(stage.span)}{steps}, {cost}, total, {width})")
        module.line("; ".join(f"{self._outbox(target)} = {{}}" for target in _targets(stage.body)))

    def _each_outcome(self, stage: Stage) -> None:
        assert stage.draw
        with self.module.block(f"for {self.module.row(stage.draw.targets)}, w in outcomes"):
            self.module.line("w = w0 * w")
            self._pass(stage, self._saved(stage))
        self.module.line(self._room_test(stage))

    def _pass(self, stage: Stage, saved: dict[Var, str]) -> None:
        drawn = stage.draw.targets if stage.draw else ()
        self._restore({var: name for var, name in saved.items() if var not in drawn})
        self.write(stage.body)

    def _hand_on(self, stage: Stage) -> None:
        module = self.module
        for target in _targets(stage.body):
            inbox, table = self._inbox(target), self._outbox(target)
            if target is None and self.sources[None] == [stage] and not self._in_loop:
                module.line(f"return {table}, total")
            elif target in self._written or self._in_loop:
                mark = module.mark(stage.span)
                module.line(f"if {table}: {inbox} = m.give({mark}{inbox}, {table}, total)")
            else:
                module.line(f"if {table}: {inbox} = {table}, total; m.held += len({table})")
            module.line(f"{table} = None")
            self._written.add(target)

    def driver_statement(self, statement: Statement) -> None:
        assert isinstance(statement, Goto)
        module, handed = self.module, self._handed(statement.stage)
        table, row = self._outbox(statement.stage), module.row(handed)
        self.draws.pay_for_lists(handed, self.routine.span)
        module.line(
            f"key = numbers[{row}]" if self.numbered and not statement.stage else f"key = {row}"
        )
        module.line(f"{table}[key] = {table}[key] + w if key in {table} else w")
        module.line("continue")

    def _saved(self, stage: Stage) -> dict[Var, str]:
        """A pass over the draw's results may change a value that the next pass starts from."""
        changed = _set_by(stage) if stage.draw else {}
        return {
            var: self.module.fresh("s", ("saved", var))
            for var in self._columns(stage)
            if var in changed
        }

    def _restore(self, saved: dict[Var, str]) -> None:
        for var, name in saved.items():
            self.module.line(f"{self.module.expression(var)} = {name}")

    def _state(self, stage: Stage) -> str:
        saved = self._saved(stage)
        names = [saved.get(var) or self.module.expression(var) for var in self._columns(stage)]
        return names[0] if len(names) == 1 else f"({', '.join(names)})"

    def _room_test(self, stage: Stage) -> str:
        made = " + ".join(f"len({self._outbox(target)})" for target in _targets(stage.body))
        return f"if {made} > room: m.crowded({self.module.mark(stage.span)})"

    def _cost(self, stage: Stage) -> tuple[int, int]:
        """The work of one pass, and the width of the situations that it makes."""
        width = max(
            sum(_width(e.type) for e in self._handed(target)) for target in _targets(stage.body)
        )
        return units(fixed_ticks(stage.body) + 8 + width + len(self._columns(stage))), width

    def _columns(self, stage: Stage) -> tuple[Var, ...]:
        varying = (var for var in stage.live if var in self.varying)
        return tuple(sorted(varying, key=self.varying.__getitem__))

    def _handed(self, target: Stage | None) -> tuple[Expr, ...]:
        return self._columns(target) if target else self.routine.results

    def _inbox(self, stage: Stage | None) -> str:
        return self.module.fresh("inbox", ("inbox", stage))

    def _outbox(self, stage: Stage | None) -> str:
        return self.module.fresh("out", ("outbox", stage))


def _with_shortcuts(routine: Routine) -> Routine:
    if any(isinstance(s, Sample) and s.kind == "rolls" for s in statements_in(routine.body)):
        for rewrite in (sum_loops_over_pools, keep_only_ends, tally_pools):
            routine = rewrite(routine, Uses(routine))
    routine = speed_up_loops(routine)
    return separate_rolls(routine, Uses(routine))


def _flattened(stages: Sequence[Stage]) -> list[Stage]:
    return [inner for stage in stages for inner in (stage, *_flattened(stage.looped or ()))]


def _targets(body: Sequence[Statement]) -> list[Stage | None]:
    return list({goto.stage: None for goto in statements_in(body) if isinstance(goto, Goto)})


def _set_by(stage: Stage) -> dict[Var, None]:
    return all_targets([stage.draw, *stage.body] if stage.draw else stage.body)


def _width(found: Type) -> int:
    """Roughly the time that hashing one value takes, and the room that it needs."""
    if found.keys:
        return 1 + len(found.keys.members) * _width(found.inner)
    return 16 if found.form in ("number", "dice") else 1
