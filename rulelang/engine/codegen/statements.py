"""Writes Python for statements. A driver says only what a draw and a `stop` do."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import assert_never

from rulelang.engine.codegen.module import Module
from rulelang.engine.ir import nodes as ir
from rulelang.engine.ir.effects import fixed_ticks
from rulelang.engine.ir.nodes import AnyDraw, Statement
from rulelang.engine.ir.operations import units


class StatementWriter(ABC):
    def __init__(self, module: Module) -> None:
        self.module = module

    @abstractmethod
    def draw(self, draw: AnyDraw) -> None: ...

    @abstractmethod
    def stop(self, stop: ir.Stop) -> None: ...

    def write(self, body: Sequence[Statement]) -> None:
        module = self.module
        for statement in body:
            match statement:
                case ir.Set(var, value):
                    module.line(f"{module.expression(var)} = {module.expression(value)}")
                case ir.Check(test):
                    module.line(module.expression(test))
                case ir.Branch():
                    self._branch(statement)
                case ir.Loop():
                    self.loop(statement)
                case ir.Tell(note, values):
                    held = "".join(f"{module.expression(value)}, " for value in values)
                    module.line(f"m.tell({module.constant(note)}, ({held}))")
                case ir.Draw():
                    self.draw(statement)
                case ir.Stop():
                    self.stop(statement)
                case _:
                    assert_never(statement)

    def loop(self, loop: ir.Loop) -> None:
        module, over = self.module, self.module.fresh("x")
        module.uses_meter = True
        module.line(f"{over} = {module.expression(loop.over)}")
        passes = f"len({over})" if loop.item else over
        module.line(
            f"m.spend({module.mark(loop.span)}{passes} * {units(fixed_ticks(loop.body) + 2)})"
        )
        header = f"{module.expression(loop.item)} in {over}" if loop.item else f"_ in range({over})"
        with module.block(f"for {header}"), module.repeating():
            self.write(loop.body)

    def _branch(self, branch: ir.Branch) -> None:
        module, keyword = self.module, "if"
        while True:
            with module.block(f"{keyword} {module.expression(branch.condition)}"):
                self.write(branch.then)
            rest = branch.otherwise
            if len(rest) != 1 or not isinstance(rest[0], ir.Branch):
                break
            branch, keyword = rest[0], "elif"
        if rest:
            with module.block("else"):
                self.write(rest)
