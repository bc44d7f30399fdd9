"""Sets JSON numbers beside a result's exact figures, for hosts that have no fractions."""

import math
import re
from decimal import Decimal
from typing import Any

_EXACT = re.compile(r"(-?[0-9.]+)(?:/([0-9]+))?")
_FIGURES = {"mean", "never", "unfinished", "figure", "chance", "best", "usual", "old", "new"}
_PAIRS = {"distribution", "ends_on"}
#: Where more figures are, in a list or a record; or under names that the author chose.
_WITHIN = {"results", "cells", "stats", "best_play", "effects", "moved", "added", "figures"}
_WITHIN |= {"battles", "old", "new"}
_BY_NAME = {"outputs", "final"}


def with_decimals(data: Any) -> Any:
    """Each record that has figures gets `decimals`, with the same keys."""
    if isinstance(data, list):
        return [with_decimals(each) for each in data]
    if not isinstance(data, dict):
        return data
    found, decimals = dict(data), dict[str, Any]()
    for key, value in data.items():
        if key in _WITHIN and isinstance(value, list | dict):
            found[key] = with_decimals(value)
        elif key in _BY_NAME:
            found[key] = {name: with_decimals(each) for name, each in value.items()}
        elif key in _PAIRS:
            decimals[key] = value and [[each, _number(chance)] for each, chance in value]
        elif key == "endings":
            decimals[key] = {label: _number(chance) for label, chance in value.items()}
        elif (key in _FIGURES and "changes" not in data) or (key == "value" and "stat" in data):
            decimals[key] = _number(value)
    return found | ({"decimals": decimals} if decimals else {})


def _number(figure: Any) -> float | None:
    """None for what is no number, or too large for a float."""
    if not (exact := _EXACT.fullmatch(str(figure))):
        return None
    number = float(Decimal(exact[1]) / Decimal(exact[2] or 1))
    return number if math.isfinite(number) else None
