"""A routine as text, for tests and for debugging: `print(listing(routine))`."""

from collections.abc import Iterable, Iterator
from typing import assert_never

from rulelang.engine.ir import nodes as ir
from rulelang.engine.ir.nodes import OPAQUE, Body, Routine, Statement
from rulelang.engine.ir.traversal import blocks_of, expressions_of, targets_of
from rulelang.engine.values import display
from rulelang.program.nodes import Comprehension, Const, Constant, Expr, FieldRef, Var


def listing(routine: Routine) -> str:
    """It and then each routine that it calls. Values and routines are numbered as they appear."""
    printer = _Printer(routine)
    return "\n".join(line for each in printer.routines for line in printer.routine(each))


class _Printer:
    def __init__(self, first: Routine) -> None:
        #: Grows as calls are printed.
        self.routines = [first]
        self._numbers: dict[Var, int] = {}

    def routine(self, routine: Routine) -> Iterator[str]:
        yield f"routine {self._name(routine)}({self._row(routine.parameters)}):"
        if found := routine.symmetry:
            yield f"  symmetric in {self._expression(found.head.targets[found.column])}"
        yield from self._block(routine.body)
        if routine.finish:
            yield "finish:"
            yield from self._block(routine.finish)
        yield f"return {self._row(routine.results)}".rstrip()

    def _block(self, body: Body) -> Iterator[str]:
        for statement in body:
            targets = self._row(targets_of(statement))
            head = f"{self._mnemonic(statement)} {self._row(expressions_of(statement))}".strip()
            blocks = blocks_of(statement)
            yield f"  {targets}{' = ' * bool(targets)}{head}{':' * bool(blocks)}"
            for position, block in enumerate(blocks):
                yield from ["  else:"] * bool(position and block)
                yield from (f"  {line}" for line in self._block(block))

    def _mnemonic(self, statement: Statement) -> str:
        match statement:
            case ir.Set():
                return "convolve" * statement.is_convolution
            case ir.Check() | ir.Branch() | ir.Loop() | ir.Stop() | ir.Tell():
                return type(statement).__name__.lower()
            case ir.Sample():
                return statement.kind
            case ir.Split():
                return f"split<{statement.below}>"
            case ir.Invocation():
                return f"{type(statement).__name__.lower()}<{self._name(statement.routine)}>"
            case ir.Choose():
                return f"choose<{statement.decision.chooser}>"
            case ir.Deal():
                return f"deal<{statement.kind}>"
            case _:
                assert_never(statement)

    def _name(self, routine: Routine) -> str:
        if routine not in self.routines:
            self.routines.append(routine)
        return f"r{self.routines.index(routine)}"

    def _row(self, exprs: Iterable[Expr]) -> str:
        return ", ".join(map(self._expression, exprs))

    def _expression(self, expr: Expr) -> str:
        if isinstance(expr, Var):
            return f"{expr.name}%{self._numbers.setdefault(expr, len(self._numbers))}"
        if isinstance(expr, Const):
            is_shown = expr.value is not None and expr.type != OPAQUE
            return display(expr.value, expr.type, as_formula=True) if is_shown else "_"
        if isinstance(expr, Constant):
            return expr.name
        name: str = expr.name
        if isinstance(expr, Comprehension):
            name += f"<{self._row(filter(None, expr.variables))}>"
        elif isinstance(expr, FieldRef):
            name += f"<{expr.position}>"
        return f"{name}({self._row(expr.args)})"
