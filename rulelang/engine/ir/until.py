"""The test for whether a fight is over, as a routine."""

from collections.abc import Callable, Iterable, Sequence

from rulelang.engine.ir.nodes import Branch, Routine, Set, Statement, Stop
from rulelang.program.nodes import Const, Expr, Procedure, Var
from rulelang.program.types import WHOLE


def until_routine(
    fold: Callable[[Expr], Expr],
    procedure: Procedure,
    renewed: Iterable[str],
    tests: Sequence[tuple[Expr, Expr]] | None = None,
) -> Routine:
    """Gives the number of the first `until` that holds, from 1, or else 0. It has no parameters.

    `tests` takes the place of the `until`s: each is a condition, and the number that it gives.
    """
    if tests is None:
        numbered = enumerate(procedure.endings, 1)
        tests = [(until.condition, Const(WHOLE, number)) for number, until in numbered]
    ending, ports = Var(WHOLE), (procedure.ports[key] for key in renewed)
    body: list[Statement] = [Set(port.var, fold(port.default)) for port in ports if port.default]
    body.append(Set(ending, Const(WHOLE, 0)))
    body += [Branch(fold(test), (Set(ending, fold(number)), Stop())) for test, number in tests]
    return Routine((), tuple(body), (), (ending,), procedure.name.span)
