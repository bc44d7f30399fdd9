"""One function for each diagnostic, so that wording stays out of the checker's logic.

Write `messages.calls.unknown_port(...)`. A module is imported when it is first named, so a sound
file pays for none of them.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rulelang.check.messages import (  # noqa: F401
        battles,
        calls,
        decisions,
        declarations,
        dice,
        entries,
        examples,
        house_rules,
        lists,
        lost_effects,
        missing_roll,
        modifiers,
        notation,
        percentages,
        procedures,
        tables,
        values,
        warnings,
    )
else:

    def __getattr__(name: str) -> ModuleType:
        try:
            return import_module(f"{__name__}.{name}")
        except ModuleNotFoundError:
            raise AttributeError(name) from None
