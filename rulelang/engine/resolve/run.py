"""One run: its dice, and the code that rolls each draw."""

import os
import random
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from rulelang.diagnostics import Diagnostic, RuleError
from rulelang.dice.values import Dice, Shown
from rulelang.engine.codegen.module import Module
from rulelang.engine.codegen.statements import StatementWriter
from rulelang.engine.ir.analysis import contains, fixed_ticks, statements_in
from rulelang.engine.ir.nodes import Call, Draw, Loop, Routine, Sample, Statement, Stop
from rulelang.engine.ir.operations import units
from rulelang.limits import Limits, Meter

#: Bits that a run's own straight-line arithmetic may add to a whole without a check.
SLACK = 256
_FLOAT_STEPS = 1 << 53
_own_generator = random.Random()
if hasattr(os, "register_at_fork"):
    # Otherwise every worker of a process pool would roll the same dice.
    os.register_at_fork(after_in_child=_own_generator.seed)


class Run(Meter):
    """One run's meter and dice. Compiled code calls it `m`."""

    __slots__ = ("drawn", "random")
    #: Where each die's face goes, in a run that is being explained.
    shown: Shown = None

    def __init__(self, limits: Limits, rng: random.Random | None) -> None:
        self.limits = limits
        self.limit = "run_work"
        self.left = self.granted = limits.run_work
        try:
            self.random = (_own_generator if rng is None else rng).random
        except AttributeError:
            hint = "For a seed, pass `rng=random.Random(7)`."
            raise RuleError(
                Diagnostic("bad-argument", "`rng` must be a random generator.", hint=hint)
            ) from None
        #: Every result so far, so that a failed run can be replayed and explained.
        self.drawn: list[Any] = []

    def start_again(self, question: Meter) -> None:
        """Charges this run to the question that it is one of many for."""
        question.spend(10 + self.limits.run_work - self.left)
        self.left = self.limits.run_work
        self.drawn.clear()

    def roll(self, dice: Dice) -> Any:
        if dice.sides and self.shown is None:
            result = int(self.random() * dice.sides) + 1 + dice.bonus
        else:
            self.spend(0 if dice.sides else dice.cost)
            result = dice.sample(self.random, self.shown)
        self.drawn.append(result)
        return result

    def rolls(self, pool: Dice) -> Any:
        self.spend(pool.cost)
        self.drawn.append(pool.sample_each(self.random, self.shown))
        return self.drawn[-1]

    def chance(self, chance: int | Fraction) -> Any:
        top, bottom = chance.as_integer_ratio()
        self.drawn.append(int(self.random() * _FLOAT_STEPS) * bottom < top * _FLOAT_STEPS)
        return self.drawn[-1]


class RollingWriter(StatementWriter):
    def __init__(self, module: Module) -> None:
        super().__init__(module)
        self._callees: list[Routine] = []
        self._in_loop = False

    def write_body(self, routine: Routine) -> None:
        """Leaves the results in their values. `stop` breaks out of a loop that runs once."""
        module = self.module
        if contains(routine.body, Stop):
            if any(
                isinstance(s, Loop) and contains(s.body, Stop) for s in statements_in(routine.body)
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

    def loop(self, loop: Loop) -> None:
        outer, self._in_loop = self._in_loop, True
        super().loop(loop)
        self._in_loop = outer
        if contains(loop.body, Stop):
            self.module.line("if stopped: break")

    def driver_statement(self, statement: Statement) -> None:
        module = self.module
        if not isinstance(statement, Draw):
            module.line("stopped = True; break" if self._in_loop else "break")
            return
        module.uses_meter = True
        args = ", ".join(map(module.expression, statement.args))
        mark = module.mark(statement.span)
        if isinstance(statement, Call):
            value = f"{self.function(statement.routine)}({mark}m, {args})"
        else:
            assert isinstance(statement, Sample)
            value = f"m.{statement.kind}({mark}{args})"
        module.line(f"{module.row(statement.targets)} = {value}")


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
