"""Which stores of a procedure can be read, and what each value is worked out from."""

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import assert_never

from rulelang.program import nodes
from rulelang.program.nodes import Expr, Statement, Var
from rulelang.program.traversal import blocks_of, expressions_of, targets_of, walk

Store = nodes.Set | nodes.Unpack
#: A value, a call of a procedure, or a statement that decides whether others run.
Origin = Var | nodes.Invoke | nodes.Branch | nodes.Loop


def origins(*roots: Expr) -> Iterator[Origin]:
    """The values that the expressions read, and the calls that they make."""
    return (part for part in walk(*roots) if isinstance(part, Var | nodes.Invoke))


class Liveness:
    """Sets of values are bits here, since a branch would otherwise copy one."""

    def __init__(self, body: Sequence[Statement], read_at_end: Iterable[Origin]) -> None:
        #: The stores that every later path replaces before it reads them.
        self.overwritten: set[Store] = set()
        #: The stores that no read comes after.
        self.too_late: set[Store] = set()
        self._bits: dict[Origin, int] = {}
        self._exposed: dict[nodes.Loop, tuple[int, int]] = {}
        self._at_end = self._mask(read_at_end)
        self._block(body, self._at_end, self._at_end, record=True)

    def _mask(self, values: Iterable[Origin]) -> int:
        mask = 0
        for value in values:
            mask |= 1 << self._bits.setdefault(value, len(self._bits))
        return mask

    def _block(
        self, body: Sequence[Statement], live: int, ahead: int, record: bool
    ) -> tuple[int, int]:
        """Walks backwards. `ahead` is `live` as it would be if no store hid an earlier one."""
        for statement in reversed(body):
            match statement:
                case nodes.Set() | nodes.Unpack():
                    written = self._mask(targets_of(statement))
                    if record and not written & live:
                        (self.overwritten if written & ahead else self.too_late).add(statement)
                    live &= ~written
                case nodes.Branch():
                    then = self._block(statement.then, live, ahead, record)
                    live, ahead = self._block(statement.otherwise, live, ahead, record)
                    live, ahead = live | then[0], ahead | then[1]
                case nodes.Loop():
                    if statement not in self._exposed:
                        self._exposed[statement] = self._block(statement.body, 0, 0, record=False)
                    again = self._exposed[statement]
                    live, ahead = live | again[0], ahead | again[1]
                    if record:
                        self._block(statement.body, live, ahead, record)
                case nodes.Stop():
                    live = ahead = self._at_end
                case nodes.Check() | nodes.Tell():
                    pass
                case _:
                    assert_never(statement)
            needed = self._mask(origins(*expressions_of(statement)))
            live, ahead = live | needed, ahead | needed
        return live, ahead


class Dependencies:
    """It ignores the order of statements, so it may find too many, but never too few."""

    def __init__(self, body: Sequence[Statement]) -> None:
        self._direct: dict[Origin, list[Origin]] = {}
        self._block(body, ())

    def behind(self, start: Iterable[Origin], ends: Container[Origin] = ()) -> set[Origin]:
        """All that these are worked out from, looking no further than `ends`."""
        found: set[Origin] = set()
        pending = [origin for each in start for origin in self._direct.get(each, ())]
        while pending:
            origin = pending.pop()
            if origin not in found:
                found.add(origin)
                pending += () if origin in ends else self._direct.get(origin, ())
        return found

    def _add(self, target: Origin, *sources: Origin) -> None:
        self._direct.setdefault(target, []).extend(sources)

    def _block(self, body: Sequence[Statement], control: tuple[Origin, ...]) -> None:
        for statement in body:
            match statement:
                case nodes.Set():
                    self._add(statement.var, *origins(statement.value), *control)
                case nodes.Unpack(call=call):
                    passed = dict(zip(call.passed, call.args, strict=True))
                    for key, target in statement.targets.items():
                        # A track comes back as what it was, changed by this call.
                        read = origins(passed[key]) if key in passed else origins(*call.args)
                        self._add(target, call, *read, *control)
                case nodes.Branch() | nodes.Loop():
                    self._add(statement, *origins(*expressions_of(statement)), *control)
                    for item in targets_of(statement):
                        self._add(item, statement)
                    for block in blocks_of(statement):
                        self._block(block, (statement,))
                case nodes.Check() | nodes.Stop() | nodes.Tell():
                    pass
                case _:
                    assert_never(statement)
