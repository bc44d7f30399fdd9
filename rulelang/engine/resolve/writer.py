"""Writes the code that rolls each draw."""

from collections.abc import Callable
from typing import Any, assert_never

from rulelang.engine.codegen.module import Module
from rulelang.engine.codegen.statements import StatementWriter
from rulelang.engine.ir import nodes as ir
from rulelang.engine.ir.effects import fixed_ticks, has_effect
from rulelang.engine.ir.nodes import AnyDraw, Routine
from rulelang.engine.ir.operations import units
from rulelang.engine.ir.traversal import statements_in
from rulelang.limits import Limits

#: Bits that a run's own straight-line arithmetic may add to a whole without a check.
SLACK = 256


class RollingWriter(StatementWriter):
    def __init__(self, module: Module) -> None:
        super().__init__(module)
        self._callees: list[Routine] = []
        self._in_loop = False

    def write_body(self, routine: Routine) -> None:
        """Leaves the results in their values. `stop` breaks out of a loop that runs once."""
        module = self.module
        if has_effect(routine.body, "stops"):
            if any(
                isinstance(s, ir.Loop) and has_effect(s.body, "stops")
                for s in statements_in(routine.body)
            ):
                module.line("stopped = False")
            with module.block("while True"):
                self.write(routine.body)
                module.line("break")
        else:
            self.write(routine.body)
        self.write(routine.finish)

    def function(self, routine: Routine) -> str:
        """The name of a function of `m` and the parameters. `write_functions` writes it."""
        if routine not in self._callees:
            self._callees.append(routine)
        return self.module.fresh("r", routine)

    def write_functions(self) -> None:
        module = self.module
        module.slack = 0
        for routine in self._callees:  # grows as they call others
            parameters = ", ".join(["m", *map(module.expression, routine.parameters)])
            with module.block(f"def {self.function(routine)}({parameters})"):
                module.line(f"m.spend({module.mark(routine.span)}{cost_of(routine)})")
                self.write_body(routine)
                module.line(f"return {module.row(routine.results)}")

    def loop(self, loop: ir.Loop) -> None:
        outer, self._in_loop = self._in_loop, True
        super().loop(loop)
        self._in_loop = outer
        if has_effect(loop.body, "stops"):
            self.module.line("if stopped: break")

    def stop(self, stop: ir.Stop) -> None:
        self.module.line("stopped = True; break" if self._in_loop else "break")

    def draw(self, draw: AnyDraw) -> None:
        module = self.module
        module.uses_meter = True
        args, mark = ", ".join(map(module.expression, draw.args)), module.mark(draw.span)
        match draw:
            case ir.Sample():
                if draw.note:
                    module.line(f"m.rolling = {module.constant(draw.note)}")
                value = f"m.{draw.kind}({mark}{args})"
            case ir.Call():
                value = f"{self.function(draw.routine)}({mark}m, {args})"
            case ir.Choose():
                value = f"m.choose({mark}{module.constant(draw.decision)}, {args})"
            case ir.Split() | ir.Deal() | ir.Invocation():
                raise AssertionError("passes make these only for exact odds")
            case _:
                assert_never(draw)
        module.line(f"{module.row(draw.targets)} = {value}")


def cost_of(routine: Routine) -> int:
    return units(fixed_ticks(routine.body + routine.finish) + len(routine.results))


def compile_rolling(routine: Routine, limits: Limits) -> Callable[..., Any]:
    """A function of a `Run` and the parameters, which gives the results as a `Module.row`."""
    module = Module(limits, routine.span)
    writer = RollingWriter(module)
    name = writer.function(routine)
    writer.write_functions()
    function: Callable[..., Any] = module.compile()[name]
    return function
