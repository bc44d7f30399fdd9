"""A table's rows or columns, ready to look up."""

from bisect import bisect_right
from math import inf
from typing import Any

from rulelang.diagnostics import Fault
from rulelang.engine.values import brief
from rulelang.program.nodes import Axis, KeyRange

#: A range up to this wide is stored key by key, which is quicker to look up.
_SPELLED_OUT = 32


class LookupTable(dict[Any, Any]):
    """Exact keys are in the dict. Wide ranges and `else` are tried when those miss."""

    __slots__ = ("_axis", "_cells", "_lows", "_name", "_ranges")

    def __init__(
        self, name: str, axis: Axis, keys: list[tuple[Any, int]], cells: list[Any]
    ) -> None:
        self._name, self._axis, self._cells = name, axis, cells
        ranges = []
        for key, position in keys:
            if not isinstance(key, KeyRange):
                self[key] = cells[position]
                continue
            low, high = -inf if key.low is None else key.low, inf if key.high is None else key.high
            if axis.type.form == "whole" and high - low < _SPELLED_OUT:
                self.update(dict.fromkeys(range(int(low), int(high) + 1), cells[position]))
            else:
                ranges.append((low, high, position))
        self._ranges = sorted(ranges)
        self._lows = [low for low, _, _ in self._ranges]

    # A row of a two-key table may wait in a situation while the column is rolled.
    __eq__, __hash__ = object.__eq__, object.__hash__  # type: ignore[assignment]

    def __missing__(self, key: Any) -> Any:
        if self._ranges and (after := bisect_right(self._lows, key)):
            _, high, position = self._ranges[after - 1]
            if key <= high:
                return self._cells[position]
        if self._axis.otherwise is not None:
            return self._cells[self._axis.otherwise]
        raise Fault(
            "no-such-row",
            f"The table `{self._name}` has nothing for {brief(key, self._axis.type)}.",
            "Add that key to the table, or an `else` for all the rest.",
        )
