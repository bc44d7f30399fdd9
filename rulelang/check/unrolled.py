"""Traces "this is dice, but a number is needed" back to the line that left out a `roll`."""

import re
from collections.abc import Mapping, Sequence

from rulelang.check.checked import Var
from rulelang.check.locals import LocalScope
from rulelang.check.mistakes import Unrolled
from rulelang.check.mistakes.values import roll_left_out
from rulelang.check.placement import Setter
from rulelang.diagnostics import Diagnostic
from rulelang.names import name_key
from rulelang.syntax import tree


def trace_unrolled(scope: LocalScope, setters: Mapping[str, Sequence[Setter]], since: int) -> None:
    """Rewords the problems after the first `since`, and keeps one for each such line."""
    kept: list[Diagnostic] = []
    blamed: set[str] = set()
    for problem in scope.session.problems[since:]:
        cause = _cause(scope, setters, problem)
        if not cause:
            kept.append(problem)
        elif cause.target.key not in blamed:
            blamed.add(cause.target.key)
            kept.append(roll_left_out(problem, cause))
    scope.session.problems[since:] = kept
    scope.session.lose(blamed)


def _cause(
    scope: LocalScope, setters: Mapping[str, Sequence[Setter]], problem: Diagnostic
) -> tree.Assignment | None:
    span = problem.span
    if not isinstance(problem, Unrolled) or not span:
        return None
    # A field after a dot isn't the value of the same name.
    for key in map(name_key, re.findall(r"(?<![.\w])\w+", span.text)):
        local = scope.locals.get(key)
        if local and isinstance(local.holds, Var) and local.holds.type.form == "dice":
            for _, line in setters.get(key, ()):
                is_above = line.span.source is not span.source or line.span.end <= span.start
                if line.target is local.name and not line.type and is_above:
                    return line
    return None
