"""The driver that follows every path at once, for exact odds.

Each stage takes a table from situation to whole-number weight, and adds to the tables of the stages
that it leads to. A situation holds only what is still to be read, so equal ones merge.
"""

from collections.abc import Callable, Sequence

from rulelang.check.checked import Const, Draw, Expr, Statement, Var
from rulelang.check.types import Type
from rulelang.diagnostics import Fault
from rulelang.dice.weights import total_weights
from rulelang.engine import shortcuts
from rulelang.engine.code import Module
from rulelang.engine.operations import list_depth, units
from rulelang.engine.query import Table
from rulelang.engine.routine import Routine, all_targets, fixed_ticks, reads, statements_in
from rulelang.engine.stages import Goto, Stage, cut_into_stages
from rulelang.engine.statements import StatementWriter
from rulelang.engine.thresholds import find_thresholds
from rulelang.limits import Limits, Meter

Counting = Callable[..., tuple[Table, int]]
#: A die with up to this many sides has its faces listed once, with the code.
_LISTED_SIDES = 100


def compile_counting(
    routine: Routine,
    limits: Limits,
    *,
    steady: frozenset[Var] = frozenset(),
    slack: int = 0,
    witness: bool = False,
) -> Counting:
    """A function of a `Query` and the parameters. It gives each result's weight, and their total.

    `steady` values are the same for the whole query. With `witness` it takes a `Search` instead.
    """
    module = Module(limits, routine.span)
    module.namespace["Fault"] = Fault
    module.slack = slack
    routines = [(routine, steady)]
    written = set()
    for callee, unchanging in routines:  # grows as they call others
        if (callee, unchanging) not in written:
            written.add((callee, unchanging))
            routines += _Writer(module, callee, unchanging, witness).write_function()
            module.slack = 0
    function: Counting = module.compile()[module.fresh("c", (routine, steady))]
    return function


class _Writer(StatementWriter):
    def __init__(
        self, module: Module, routine: Routine, steady: frozenset[Var], witness: bool
    ) -> None:
        super().__init__(module)
        self.name = module.fresh("c", (routine, steady))
        self.witness = witness
        self.routine = routine if witness else shortcuts.speed_up_loops(routine)
        self.thresholds = {} if witness else find_thresholds(self.routine)
        self.start, *self.stages = cut_into_stages(self.routine, self.thresholds)
        self.steady = steady.difference(all_targets(self.routine.body))
        self.callees: list[tuple[Routine, frozenset[Var]]] = []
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

    def write_function(self) -> list[tuple[Routine, frozenset[Var]]]:
        module, routine = self.module, self.routine
        parameters = ", ".join(["m", *map(module.expression, routine.parameters)])
        with module.block(f"def {self.name}({parameters})"):
            # These are carried along paths that never read them, or that test whether they are set.
            for var in sorted(
                map(module.expression, self.start.live.difference(routine.parameters))
            ):
                module.line(f"{var} = None")
            for target in self.sources:
                module.line(f"{self._inbox(target)} = None")
            if not self.witness:
                self._write_all()
            else:
                with module.block("try"):
                    self._write_all()
                with module.block("except Fault"):
                    module.line("m.failed_after(w); raise")
        return self.callees

    def _write_all(self) -> None:
        module, start, stages = self.module, self.start, self.stages
        module.line("w = w0 = total = 1")
        *plain, last = start.body
        first = last.stage if isinstance(last, Goto) else None
        if (
            first
            and first.looped is None
            and self.sources[first] == [start]
            and not _targets(plain)
        ):
            # One situation reaches the first draw, so it needs no table.
            module.line(f"m.spend({module.mark(start.span)}{units(fixed_ticks(plain))})")
            self.write(plain)
            self._stage(first, alone=True)
            stages = [stage for stage in stages if stage is not first]
        else:
            self._stage(start, alone=True)
        self._stages(stages)
        module.line(f"return m.take({self._inbox(None)})")

    def _stages(self, stages: Sequence[Stage]) -> None:
        module = self.module
        for stage in (stage for stage in stages if stage in self.sources):
            if stage.looped is None:
                with module.block(f"if {self._inbox(stage)}"):
                    self._stage(stage, alone=False)
            else:
                with module.block(f"while {self._inbox(stage)}"), module.repeating():
                    self._stage(stage, alone=False)
                    self._stages(stage.looped)

    def _stage(self, stage: Stage, alone: bool) -> None:
        """`alone` means that there is one situation, and it is already in the variables."""
        module, draw = self.module, stage.draw
        targets = _targets(stage.body)
        tables = [self._outbox(target) for target in targets]
        columns = self._columns(stage)
        width = max(sum(_width(e.type) for e in self._handed(target)) for target in targets)
        cost = units(fixed_ticks(stage.body) + 8 + width + len(columns))
        asked = (*draw.args, *self.thresholds.get(draw, ())) if draw else ()
        each_own = (
            bool(draw) and not alone and (self.witness or bool(self.varying.keys() & reads(*asked)))
        )
        if not alone:
            module.line(f"table, total = m.take({self._inbox(stage)}); {self._inbox(stage)} = None")
        steps = "1" if alone else "len(table)"
        if draw and not each_own:
            module.line(f"outcomes, size = {self._weights(draw)}")
            module.line("total *= size")
            steps += " * (len(outcomes) + 1)"
        mark = module.mark(stage.span)
        module.line(f"room = m.begin({mark}{steps}, {cost}, total, {width})")
        module.line("; ".join(f"{table} = {{}}" for table in tables))
        if each_own:
            module.line("scale = 1")
        crowded = f"if {' + '.join(f'len({table})' for table in tables)} > room: m.crowded({mark})"
        # A pass over the draw's results may change a value that the next pass starts from.
        restored = [var for var in columns if var in _set_by(stage)] if draw else []
        saved = {var: module.fresh("s", ("saved", var)) for var in restored}
        if alone:
            for var, name in saved.items():
                module.line(f"{name} = {module.expression(var)}")
            self._passes(stage, saved, "w")
            module.line(crowded)
        else:
            names = [saved.get(var) or module.expression(var) for var in columns]
            state = names[0] if len(names) == 1 else f"({', '.join(names)})"
            with module.block(f"for {state}, {'w0' if draw else 'w'} in table.items()"):
                if draw and each_own:
                    self._own_draw(draw, saved, tables, cost, width)
                self._passes(stage, saved, "k")
                if draw:
                    module.line(crowded)
            module.line("total *= scale; table = None" if each_own else "table = None")
        for target, table in zip(targets, tables, strict=True):
            inbox = self._inbox(target)
            module.line(
                f"if {table}: {inbox} = m.give({module.mark(stage.span)}{inbox}, {table}, total)"
            )
            module.line(f"{table} = None")

    def _own_draw(
        self, draw: Draw, saved: dict[Var, str], tables: list[str], cost: int, width: int
    ) -> None:
        """Each situation has dice of its own, so their totals are brought to a common multiple."""
        module, mark = self.module, self.module.mark(draw.span)
        self._restore(saved)
        if self.witness:
            module.line("w = w0")
        module.line(f"outcomes, size = {self._weights(draw)}")
        asking = units(fixed_ticks([draw]))
        with module.block("if size != scale"):
            module.line(
                f"if scale % size: scale = m.rescale({mark}scale, size, {', '.join(tables)})"
            )
            module.line("w0 *= scale // size")
        module.line(
            f"room = m.begin({mark}len(outcomes) + {asking // cost + 2}, {cost}, total * scale, "
            f"{width})"
        )

    def _passes(self, stage: Stage, saved: dict[Var, str], weight: str) -> None:
        module = self.module
        if stage.draw:
            header = f"for {module.row(stage.draw.targets)}, {weight} in outcomes"
            saved = {var: name for var, name in saved.items() if var not in stage.draw.targets}
        else:
            header = "for _ in (0,)" if weight == "w" else ""
        if not header:
            self.write(stage.body)
            return
        with module.block(header):
            if weight == "k":
                module.line("w = w0 * k")
            self._restore(saved)
            self.write(stage.body)

    def _restore(self, saved: dict[Var, str]) -> None:
        for var, name in saved.items():
            self.module.line(f"{self.module.expression(var)} = {name}")

    def driver_statement(self, statement: Statement) -> None:
        assert isinstance(statement, Goto)
        module, handed = self.module, self._handed(statement.stage)
        table = self._outbox(statement.stage)
        self._pay_for_lists(handed)
        module.line(f"key = {module.row(handed)}")
        module.line(f"{table}[key] = {table}.get(key, 0) + w")
        module.line("continue")

    def _pay_for_lists(self, exprs: Sequence[Expr]) -> None:
        """Hashing a list takes as long as going through it."""
        module = self.module
        for expr in exprs:
            if isinstance(expr, Var) and _has_list(expr.type):
                name, mark = module.expression(expr), module.mark(self.routine.span)
                cost = 20 if expr.type.leaf.form in ("number", "dice") else 1
                module.line(f"if {name}: scanned({mark}m, {name}, {list_depth(expr.type)}, {cost})")

    def _weights(self, draw: Draw) -> str:
        module, mark = self.module, self.module.mark(draw.span)
        args = [module.expression(arg) for arg in draw.args]
        if draw.how in ("call", "repeat"):
            return self._call(draw, args, mark)
        if draw in self.thresholds:
            lines = "".join(f"{module.expression(line)}, " for line in self.thresholds[draw])
            return f"m.split({mark}{args[0]}, ({lines}))"
        dice = draw.args[0]
        is_known = draw.how == "roll" and not self.witness
        if is_known and isinstance(dice, Const) and 0 < dice.value.sides <= _LISTED_SIDES:
            return module.constant(tuple(total_weights(Meter(Limits()), dice.value)))
        return f"m.{draw.how}({mark}{args[0]})"

    def _call(self, draw: Draw, args: list[str], mark: str) -> str:
        """A call is a draw whose weights are the called routine's odds, worked out once."""
        module, callee = self.module, draw.data
        passed = draw.args[draw.how == "repeat" :]
        pairs = zip(callee.parameters, passed, strict=True)
        steady = self.steady.intersection(var for var, arg in pairs if arg is var)
        self.callees.append((callee, steady))
        function = module.fresh("c", (callee, steady))
        telling = [arg for arg in draw.args if not self.steady.issuperset(reads(arg))]
        self._pay_for_lists(telling)
        texts = (text for text, arg in zip(args, draw.args, strict=True) if arg in telling)
        key = f"({module.constant(draw)}, {''.join(f'{text}, ' for text in texts)})"
        if draw.how == "repeat":
            worked = f"m.repeat({mark}{function}, {len(draw.targets)}, {', '.join(args)})"
        else:
            worked = f"m.weights_of({function}({mark}m, {', '.join(args)}))"
        return f"m.known.get(key := {key}) or m.remember(key, {worked})"

    def _columns(self, stage: Stage) -> tuple[Var, ...]:
        return tuple(sorted(self.varying.keys() & stage.live, key=self.varying.__getitem__))

    def _handed(self, target: Stage | None) -> tuple[Expr, ...]:
        return self._columns(target) if target else self.routine.results

    def _inbox(self, stage: Stage | None) -> str:
        return self.module.fresh("inbox", ("inbox", stage))

    def _outbox(self, stage: Stage | None) -> str:
        return self.module.fresh("out", ("outbox", stage))


def _flattened(stages: Sequence[Stage]) -> list[Stage]:
    return [inner for stage in stages for inner in (stage, *_flattened(stage.looped or ()))]


def _targets(body: Sequence[Statement]) -> list[Stage | None]:
    return list({goto.stage: None for goto in statements_in(body) if isinstance(goto, Goto)})


def _set_by(stage: Stage) -> dict[Var, None]:
    return all_targets([stage.draw, *stage.body] if stage.draw else stage.body)


def _has_list(found: Type) -> bool:
    return found.form == "list" or (found.form == "per" and _has_list(found.inner))


def _width(found: Type) -> int:
    """Roughly the time that hashing one value takes, and the room that it needs."""
    if found.keys:
        return 1 + len(found.keys.members) * _width(found.inner)
    return 16 if found.form in ("number", "dice") else 1
