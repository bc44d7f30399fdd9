"""Drops what can neither change the wanted results nor fail."""

from collections.abc import Iterable, Sequence
from typing import TypeGuard

from attrs import evolve

from rulelang.engine.ir.analysis import blocks_of, expressions_of, targets_of
from rulelang.engine.ir.nodes import Body, Branch, Call, Check, Loop, Routine, Statement, Stop
from rulelang.engine.ir.operations import can_fail
from rulelang.program.nodes import Var
from rulelang.program.traversal import reads


def _is_call(statement: Statement) -> TypeGuard[Call]:
    return isinstance(statement, Call)


class Pruner:
    """Remembers each called routine as pruned for each set of wanted results."""

    def __init__(self) -> None:
        self._callees: dict[tuple[Routine, tuple[int, ...]], Routine] = {}
        self._can_fail: dict[Routine, bool] = {}

    def prune(self, routine: Routine, also: Iterable[Var] = ()) -> Routine:
        """Keeps only the parameters that matter. `also` are wanted besides the results."""
        kept, needed = self._needs(routine, [*reads(*routine.results), *also])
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

    def _fails(self, statement: Statement) -> bool:
        if isinstance(statement, Check) or any(map(can_fail, expressions_of(statement))):
            return True
        if _is_call(statement):
            routine = statement.routine
            if routine not in self._can_fail:
                self._can_fail[routine] = any(map(self._fails, routine.body + routine.finish))
            return self._can_fail[routine]
        return any(self._fails(inner) for block in blocks_of(statement) for inner in block)

    def _needs(self, routine: Routine, wanted: list[Var]) -> tuple[set[Statement], set[Var]]:
        parents: dict[Statement, Statement | None] = {}
        setters: dict[Var, list[Statement]] = {}
        pending: list[Statement] = []
        blocks: list[tuple[Statement | None, Body]] = [(None, routine.body + routine.finish)]
        for parent, block in blocks:  # grows as blocks are found
            for statement in block:
                parents[statement] = parent
                inner = blocks_of(statement)
                blocks += [(statement, body) for body in inner]
                for var in targets_of(statement):
                    setters.setdefault(var, []).append(statement)
                fails = (
                    any(map(can_fail, expressions_of(statement)))
                    if inner
                    else self._fails(statement)
                )
                if fails or isinstance(statement, Stop):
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
                        calls.update(dict.fromkeys(filter(_is_call, setters.get(var, ()))))
                elif (statement := pending.pop()) not in kept:
                    kept.add(statement)
                    if parent := parents[statement]:
                        pending.append(parent)
                    if _is_call(statement):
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
            if isinstance(statement, Branch):
                then, otherwise = (
                    self._kept(block, kept, needed) for block in blocks_of(statement)
                )
                out.append(Branch(statement.condition, then, otherwise))
            elif isinstance(statement, Loop):
                out.append(evolve(statement, body=self._kept(statement.body, kept, needed)))
            elif _is_call(statement):
                callee = self._callee(statement, needed)
                passed = dict(zip(statement.routine.parameters, statement.args, strict=True))
                args = tuple(passed.pop(var) for var in callee.parameters)
                out += [Check(arg) for arg in passed.values() if can_fail(arg)]
                targets = tuple(var for var in statement.targets if var in needed)
                out.append(Call(targets, args, statement.span, callee))
            else:
                out.append(statement)
        return tuple(out)
