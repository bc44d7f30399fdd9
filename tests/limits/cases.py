"""Every oversized case. Each must end in a `LimitError` or in the right answer."""

from limits import (  # noqa: F401
    oversized_fights,
    oversized_files,
    oversized_finals,
    oversized_floats,
    oversized_games,
    oversized_odds,
    oversized_runs,
)
from limits.trials import CASES

__all__ = ["CASES"]
