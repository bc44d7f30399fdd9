"""What a run gives: its outputs and tracks, and whether they end a fight."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from attrs import evolve

from rulelang.diagnostics import Fault, RuleError
from rulelang.engine.codegen.module import locate
from rulelang.engine.instance.instance import Instance
from rulelang.engine.ir.until import until_routine
from rulelang.engine.resolve.run import Run
from rulelang.engine.resolve.writer import compile_rolling
from rulelang.engine.trace import Trace
from rulelang.engine.values import Record, to_json
from rulelang.names import printable, shorten
from rulelang.program.nodes import Procedure
from rulelang.program.traversal import reads


class Until:
    """Tests a procedure's `until`s, as a fight would before another round."""

    def __init__(self, instance: Instance, procedure: Procedure) -> None:
        self._instance, self._procedure = instance, procedure
        self.tracks = tuple(port.key for port in procedure.with_role("track"))
        read = reads(*(until.condition for until in procedure.endings))
        for port in reversed(procedure.with_role("input")):
            if port.each_round and port.default and port.var in read:
                read |= reads(port.default)
        #: The inputs and tracks that it reads.
        self.ports = [port for port in procedure.ports.values() if port.var in read]
        #: Whether one of those has an `each round` default.
        self.is_renewed = any(port.each_round for port in self.ports)
        self._compiled: dict[tuple[str, ...], Callable[..., int]] = {}

    def ending(self, given: Collection[str], values: Sequence[Any]) -> str | None:
        """`given` has the keys of the caller's own inputs, and `values` one for each of `ports`."""
        instance, procedure = self._instance, self._procedure
        renewed = tuple(p.key for p in self.ports if p.each_round and p.key not in given)
        try:
            if renewed not in self._compiled:
                routine = until_routine(instance.fold, procedure, renewed)
                routine = evolve(routine, parameters=tuple(port.var for port in self.ports))
                self._compiled[renewed] = compile_rolling(routine, instance.limits)
            number = self._compiled[renewed](Run(instance.limits, None), *values)
        except Fault as fault:
            raise fault.at(locate(fault.__traceback__) or procedure.name.span) from None
        return procedure.endings[number - 1].label if number else None


class Outcome(Record):
    """A read-only mapping of the outputs and tracks."""

    #: An `Until`, and what to pass it. Few callers ask, so it isn't run until they do.
    __slots__ = ("_test",)
    _test: tuple[Any, ...]

    @classmethod
    def of(cls, values: Mapping[str, Any], *test: Any) -> "Outcome":
        outcome = cls(values)
        outcome._test = test
        return outcome

    @property
    def state(self) -> Mapping[str, Any]:
        """The tracks, ready to pass back as inputs."""
        return Record({key: self[key] for key in self._test[0].tracks})

    @property
    def ending(self) -> str | None:
        """The label of the first `until` that now holds, if one does."""
        until, given, *values = self._test
        label: str | None = until.ending(given, values)
        return label

    def to_data(self) -> dict[str, Any]:
        return {"outputs": to_json(self), "state": to_json(self.state), "ending": self.ending}

    def __reduce__(self) -> tuple[Any, ...]:
        ending = None
        with suppress(RuleError):
            ending = self.ending
        return Outcome.of, (dict(self), _Tested(self._test[0].tracks, ending), ())


class _Tested:
    """Takes the place of an `Until` in a pickle."""

    def __init__(self, tracks: tuple[str, ...], label: str | None) -> None:
        self.tracks, self._label = tracks, label

    def ending(self, given: Collection[str], values: Sequence[Any]) -> str | None:
        return self._label


class Explanation(Mapping[str, Any]):
    """What `resolve` gives, with the `trace` of how it came about."""

    def __init__(
        self, outputs: Outcome, results: tuple[str, ...], trace: Trace, not_offered: tuple[str, ...]
    ) -> None:
        self.outputs, self.trace, self.not_offered = outputs, trace, not_offered
        #: Each output as `name = value`, in the author's spelling.
        self.results = results

    @property
    def state(self) -> Mapping[str, Any]:
        return self.outputs.state

    @property
    def ending(self) -> str | None:
        return self.outputs.ending

    def to_data(self) -> dict[str, Any]:
        missed = {"not_offered": list(self.not_offered)} if self.not_offered else {}
        return self.outputs.to_data() | {"trace": self.trace.to_data()} | missed

    def short(self, most: int = 2000) -> str:
        """The short trace and then the result, in at most `most` characters: one chat message."""
        result = shorten(printable(f"Result: {', '.join(self.results)}"), max(3, most // 2))
        return f"{self.trace.short(max(0, most - len(result) - 1))}\n{result}".lstrip()[:most]

    def __getitem__(self, name: str) -> Any:
        return self.outputs[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.outputs)

    def __len__(self) -> int:
        return len(self.outputs)

    def __repr__(self) -> str:
        return f"<Explanation of {self.outputs}>"
