"""Drops what can neither change the wanted results nor fail."""

from collections.abc import Sequence

from attrs import evolve

from rulelang.engine.ir.effects import effects_of, may_fail
from rulelang.engine.ir.nodes import Body, Call, Check, Routine, Statement
from rulelang.engine.ir.operations import can_fail
from rulelang.engine.ir.traversal import blocks_of, expressions_of, map_blocks, targets_of
from rulelang.engine.ir.uses import Uses
from rulelang.program.nodes import Var
from rulelang.program.traversal import reads


def eliminate_dead_code(routine: Routine, uses: Uses) -> Routine:
    """It drops the parameters that don't matter, too."""
    return _Pruner().prune(routine)


class _Pruner:
    """Remembers each called routine as pruned for each set of wanted results."""

    def __init__(self) -> None:
        self._callees: dict[tuple[Routine, tuple[int, ...]], Routine] = {}

    def prune(self, routine: Routine) -> Routine:
        kept, needed = self._needs(routine, [*reads(*routine.results)])
        return evolve(
            routine,
            parameters=tuple(var for var in routine.parameters if var in needed),
            body=self._kept(routine.body, kept, needed),
            finish=self._kept(routine.finish, kept, needed),
        )

    def _callee(self, call: Call, needed: set[Var]) -> Routine:
        routine = call.routine
        wanted = tuple(n for n, target in enumerate(call.targets) if target in needed)
        if (routine, wanted) not in self._callees:
            results = tuple(routine.results[n] for n in wanted)
            self._callees[routine, wanted] = self.prune(evolve(routine, results=results))
        return self._callees[routine, wanted]

    def _needs(self, routine: Routine, wanted: list[Var]) -> tuple[set[Statement], set[Var]]:
        parents: dict[Statement, Statement | None] = {}
        setters: dict[Var, list[Statement]] = {}
        pending: list[Statement] = []
        blocks: list[tuple[Statement | None, Body]] = [(None, routine.body + routine.finish)]
        for parent, block in blocks:  # grows as blocks are found
            for statement in block:
                parents[statement] = parent
                blocks += [(statement, body) for body in blocks_of(statement)]
                for var in targets_of(statement):
                    setters.setdefault(var, []).append(statement)
                if effects_of(statement) not in ((), ("draws",)) or may_fail(statement):
                    pending.append(statement)
        kept: set[Statement] = set()
        needed: set[Var] = set()
        calls: dict[Call, None] = {}
        while wanted or pending:
            while wanted or pending:
                if wanted:
                    if (var := wanted.pop()) not in needed:
                        needed.add(var)
                        pending += setters.get(var, ())
                        calls |= {s: None for s in setters.get(var, ()) if isinstance(s, Call)}
                elif (statement := pending.pop()) not in kept:
                    kept.add(statement)
                    if parent := parents[statement]:
                        pending.append(parent)
                    if isinstance(statement, Call):
                        calls[statement] = None
                        wanted += reads(*filter(can_fail, statement.args))
                    else:
                        wanted += reads(*expressions_of(statement))
            # What a call needs depends on which of its results are wanted, which may have grown.
            for call in calls:
                used = set(self._callee(call, needed).parameters)
                args = (
                    arg
                    for var, arg in zip(call.routine.parameters, call.args, strict=True)
                    if var in used
                )
                wanted += [var for var in reads(*args) if var not in needed]
            calls.clear()
        return kept, needed

    def _kept(self, body: Sequence[Statement], kept: set[Statement], needed: set[Var]) -> Body:
        out: list[Statement] = []
        for statement in (statement for statement in body if statement in kept):
            if isinstance(statement, Call):
                callee = self._callee(statement, needed)
                passed = dict(zip(statement.routine.parameters, statement.args, strict=True))
                args = tuple(passed.pop(var) for var in callee.parameters)
                out += [Check(arg) for arg in passed.values() if can_fail(arg)]
                targets = tuple(var for var in statement.targets if var in needed)
                out.append(Call(targets, args, statement.span, callee))
            else:
                out.append(map_blocks(statement, lambda block: self._kept(block, kept, needed)))
        return tuple(out)
