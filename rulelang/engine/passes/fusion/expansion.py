"""Writes out the branches and short loops that stand between a list and what reads it."""

from rulelang.engine.ir.nodes import Body, Branch, Loop, Statement
from rulelang.engine.ir.traversal import (
    all_reads,
    all_targets,
    expressions_of,
    map_blocks,
    renamed,
    statements_in,
)
from rulelang.program.nodes import Const, Var
from rulelang.program.traversal import walk

#: How many parts of formulas may be copied in all.
_MOST_COPIED = 600


class Expander:
    def __init__(self) -> None:
        self.copied = 0

    def block(self, body: Body) -> Body:
        out: list[Statement] = []
        rest = list(reversed(body))
        while rest:
            match statement := rest.pop():
                case Loop(Var() as item, Const(value=values), inner) if _lists(all_reads(inner)):
                    if self._may_copy(inner, len(values)):
                        for value in reversed(values):
                            rest += renamed(inner, {item: Const(item.type, value)})[::-1]
                        continue
                case Branch(condition, then, otherwise) if _lists(all_targets([statement])):
                    after = _readers(statement, rest[: -_MOST_COPIED // 10 : -1])
                    if after and self._may_copy(after, 1):
                        del rest[-len(after) :]
                        statement = Branch(condition, then + after, otherwise + renamed(after, {}))
            out.append(map_blocks(statement, self.block))
        return tuple(out)

    def _may_copy(self, body: Body, times: int) -> bool:
        exprs = (expr for each in statements_in(body) for expr in expressions_of(each))
        parts = times * (10 + sum(1 for _ in walk(*exprs)))
        if self.copied + parts > _MOST_COPIED:
            return False
        self.copied += parts
        return True


def _lists(values: dict[Var, None]) -> set[Var]:
    return {var for var in values if var.type.form == "list"}


def _readers(branch: Branch, later: list[Statement]) -> Body:
    """The statements up to the last that reads a list of the branch's, or one made from that."""
    lists, last = _lists(all_targets([branch])), 0
    for count, statement in enumerate(later, 1):
        if not lists.isdisjoint(all_reads([statement])):
            lists, last = lists | _lists(all_targets([statement])), count
    return tuple(later[:last])
