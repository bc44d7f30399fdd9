"""Keeps independent rolls apart, so that the odds never go through all their combinations.

In `half(fire) + max(0, cold - 5) + shock`, each term that has its rolls to itself becomes a call,
whose results merge before they meet the others.
"""

from collections import Counter
from collections.abc import Sequence

from attrs import evolve

from rulelang.engine.ir.effects import has_effect
from rulelang.engine.ir.liveness import live_before
from rulelang.engine.ir.nodes import Body, Branch, Call, Draw, Loop, Routine, Set, Statement
from rulelang.engine.ir.traversal import (
    all_reads,
    all_targets,
    expressions_of,
    map_blocks,
    statements_in,
    targets_of,
)
from rulelang.engine.ir.uses import Uses
from rulelang.program.nodes import Expr, Op, Var
from rulelang.program.opcodes import COMPARISONS
from rulelang.program.traversal import reads, walk
from rulelang.program.types import WHOLE

_MOST_LOOKED_BACK = 24
_LAZY = frozenset({"if", "and", "or", "build"})


def separate_rolls(routine: Routine, uses: Uses) -> Routine:
    if sum(isinstance(statement, Draw | Loop) for statement in uses.positions) < 2:
        return routine
    separator = _Separator(uses)
    body = separator.block(routine.body)
    # Each change adds a rolled value.
    return routine if separator.rolled == uses.rolled else evolve(routine, body=body)


class _Separator:
    def __init__(self, uses: Uses) -> None:
        self.rolled = set(uses.rolled)
        self.read_counts = Counter({var: len(users) for var, users in uses.users.items()})
        self.set_counts = Counter({var: len(setters) for var, setters in uses.setters.items()})

    def block(self, body: Sequence[Statement]) -> Body:
        out: list[Statement] = []
        for statement in body:
            if isinstance(statement, Set) and statement.var in self.rolled:
                value = self._separated(statement.value, out, is_whole_value=True)
                statement = Set(statement.var, value)
            elif isinstance(statement, Branch):
                condition = self._separated(statement.condition, out)
                statement = Branch(condition, statement.then, statement.otherwise)
            out.append(map_blocks(statement, self.block))
        return tuple(out)

    def _separated(self, expr: Expr, out: list[Statement], is_whole_value: bool = False) -> Expr:
        if not isinstance(expr, Op) or expr.name in _LAZY:
            return expr
        args = list(expr.args)
        rolled = [n for n, arg in enumerate(args) if not self.rolled.isdisjoint(reads(arg))]
        if expr.name in ("min", "max") and 2 < len(rolled) <= _MOST_LOOKED_BACK:
            last = args.pop(rolled[-1])
            args, rolled = [expr.with_args(tuple(args)), last], [0, 1]
        for position in rolled:
            # A plain roll that is compared is better left for `thresholds`.
            is_compared = expr.name in COMPARISONS and self._is_one_roll_shifted(args[position])
            called = self._as_call(args[position], out) if rolled[1:] and not is_compared else None
            args[position] = called or self._separated(args[position], out)
        expr = expr.with_args(tuple(args))
        if expr.name in ("+", "-") and expr.type == WHOLE and len(rolled) == 2:
            return self._straight_after_its_draw(expr, out, is_whole_value)
        return expr

    def _is_one_roll_shifted(self, expr: Expr) -> bool:
        while isinstance(expr, Op) and expr.name in ("+", "-"):
            rolled = [arg for arg in expr.args if not self.rolled.isdisjoint(reads(arg))]
            if len(rolled) != 1:
                return False
            (expr,) = rolled
        return isinstance(expr, Var)

    def _straight_after_its_draw(self, op: Op, out: list[Statement], is_whole_value: bool) -> Expr:
        """A sum of a value and the draw just before it is one that the odds can convolve."""
        draw = out[-1] if out else None
        if not isinstance(draw, Draw) or len(draw.targets) != 1 or draw.targets[0] not in op.args:
            return op
        drawn = draw.targets[0]
        other = op.args[op.args[0] is drawn]
        if drawn in reads(other):
            return op
        if isinstance(other, Op):
            out.insert(-1, Set(held := self._temporary(other), other))
            op = op.with_args(tuple(held if arg is other else arg for arg in op.args))
        if is_whole_value:
            return op
        out.append(Set(total := self._temporary(op), op))
        return total

    def _as_call(self, term: Expr, out: list[Statement]) -> Var | None:
        """Moves a term, with the statements that exist only for it, into a call."""
        if not isinstance(term, Op):
            return None
        used = Counter(walk(term))
        taken: list[int] = []
        for position in reversed(range(max(0, len(out) - _MOST_LOOKED_BACK), len(out))):
            inner = list(statements_in([out[position]]))
            if has_effect(inner[:1], "stops"):
                break
            targets = all_targets(inner[:1])
            if any(used[var] for var in targets):
                with_it = used + Counter(walk(*(e for s in inner for e in expressions_of(s))))
                if all(with_it[var] == self.read_counts[var] for var in targets):
                    used = with_it
                    taken.insert(0, position)
        body = tuple(out[position] for position in taken)
        if not has_effect(body, "draws"):
            return None
        own = Counter(var for statement in statements_in(body) for var in targets_of(statement))
        needed = live_before(body, reads(term), set())
        left = [out[n] for n in range(taken[0], len(out)) if n not in taken]
        if any(var in needed or count != self.set_counts[var] for var, count in own.items()):
            return None
        if not needed.isdisjoint(all_targets(left)):
            return None
        parameters = tuple(var for var in all_reads(body) | reads(term) if var in needed)
        result = self._temporary(term)
        routine = Routine(parameters, (*body, Set(result, term)), (), (result,), term.span)
        out[taken[0] :] = [*left, Call((result,), parameters, term.span, routine)]
        return result

    def _temporary(self, value: Expr) -> Var:
        var = Var(value.type)
        self.rolled.add(var)
        self.read_counts[var] = self.set_counts[var] = 1
        return var
