"""A run that asks its host for each die and decision."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import cached_property
from typing import Any

from rulelang.diagnostics import Fault
from rulelang.engine.api import runs
from rulelang.engine.api.call import Call
from rulelang.engine.explain.asker import Asker, Need, Waiting
from rulelang.engine.explain.events import build_trace
from rulelang.engine.resolve.outcome import Explanation
from rulelang.engine.trace import Trace


class Run:
    """Immutable. It is played from the start with all its answers, as far as they go."""

    def __init__(self, call: Call, answers: Sequence[Any], restart: Callable[[Any], Run]) -> None:
        if not isinstance(answers, list | tuple):
            raise Fault("bad-argument", "`answers` must be a list, as a run gives it.").at(None)
        self._restart, self._asker = restart, Asker(call.compiled.instance.reader, answers)
        self._result = self._needs = None
        try:
            self._result = runs.explain(call, self._asker)
        except Waiting as waiting:
            self._needs = waiting.need
        self._unused = deepcopy(self._asker.unused())

    @property
    def needs(self) -> Need | None:
        return self._needs

    @property
    def result(self) -> Explanation:
        if self._needs:
            message = f"The run isn't over: it needs `{self._needs.name}`."
            raise Fault("run-unfinished", message, "Pass that to `give`.").at(None)
        assert self._result is not None
        return self._result

    @cached_property
    def trace(self) -> Trace:
        """What has happened so far."""
        return build_trace(self._asker)

    @property
    def answers(self) -> list[dict[str, Any]]:
        """JSON data, with which `start` gives this run again. Those that are unused come last."""
        return deepcopy(self._asker.used + self._unused)

    @property
    def unused(self) -> list[dict[str, Any]]:
        """The answers that nothing has asked for, as after a change to the rules."""
        return deepcopy(self._unused)

    def give(self, answer: Any) -> Run:
        """The run once it has this: a face for each die, or the option that was chosen."""
        return self._restart([*self._asker.used, *self._unused, answer])

    def __reduce__(self) -> tuple[Any, ...]:
        return self._restart, (self.answers,)

    def __repr__(self) -> str:
        return f"<Run that needs {self._needs.name}>" if self._needs else "<Run that is over>"
