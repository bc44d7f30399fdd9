"""The bounds that keep a stranger's file from hurting its host."""

from typing import Any

from attrs import field, frozen, validators

from rulelang.diagnostics import Diagnostic, Fault, LimitError, RuleError

#: A weight below this costs no more to work with than a small one.
SHORT = 1 << 512


def _bound(default: int, counts: str, ceiling: int | None = None) -> Any:
    checks: list[Any] = [validators.instance_of(int), validators.ge(1)]
    if ceiling:
        checks.append(validators.le(ceiling))
    return field(default=default, validator=checks, metadata={"counts": counts})


@frozen(kw_only=True, cache_hash=True)
class Limits:
    """Bounds on size and work. None counts seconds, so a verdict is the same on every machine.

    Those with a ceiling guard Python's own stack and number parser, and can't go above it.
    """

    file_size: int = _bound(1_000_000, "characters in a file and its bases")
    tokens: int = _bound(100_000, "words and signs in a file and its bases")
    nesting: int = _bound(12, "loops or calls inside one another", ceiling=12)
    depth: int = _bound(100, "levels in a formula or block", ceiling=100)
    extends: int = _bound(10, "files under this one", ceiling=100)
    expansion: int = _bound(200_000, "parts, once formulas, entries and calls are written out")
    dice: int = _bound(10_000, "dice in a roll")
    faces: int = _bound(100_000, "faces on a die")
    list_length: int = _bound(10_000, "values in a list")
    digits: int = _bound(300, "digits in a number", ceiling=4_000)
    weight_digits: int = _bound(50_000, "digits in an exact chance")
    run_work: int = _bound(3_000_000, "units of work in loading or in one run")
    states: int = _bound(1_000_000, "different situations at once")
    work: int = _bound(120_000_000, "units of work in one question")
    cases: int = _bound(10_000, "combinations in a sweep or example")

    def check(self, limit: str, amount: int) -> None:
        if amount > getattr(self, limit):
            raise OverLimit(self, limit)


class OverLimit(Fault):
    """Becomes a `LimitError` once its place is known."""

    def __init__(self, limits: Limits, limit: str) -> None:
        counts = getattr(Limits.__attrs_attrs__, limit).metadata["counts"]
        hint = f"Make it smaller, or raise the limit, as in `--limit {limit}=...`."
        if limit in ("nesting", "depth"):
            hint = "Break it into smaller pieces, each with a name of its own."
        elif limit in ("states", "work", "weight_digits"):
            hint += " For odds and fights, `--trials 10000` gives an estimate instead."
        super().__init__(
            "over-limit",
            f"This goes past the `{limit}` limit of {getattr(limits, limit):,} {counts}.",
            hint,
        )
        self.limit = limit

    def _error(self, diagnostic: Diagnostic) -> RuleError:
        return LimitError(diagnostic, self.limit)


class Meter:
    """Counts work against one limit. A unit is about one simple operation.

    Passing one meter to several questions bounds their total, as sweeps and examples do.
    """

    __slots__ = ("left", "limit", "limits")
    #: What each value of a new list costs.
    item_cost = 0.125

    def __init__(self, limits: Limits, limit: str = "work") -> None:
        self.limits = limits
        self.limit = limit
        self.left: int = getattr(limits, limit)

    def spend(self, units: int) -> None:
        self.left -= units
        if self.left < 0:
            raise OverLimit(self.limits, self.limit)

    def weigh(self, weight: int) -> int:
        """The extra cost of one addition to a weight this long, if it is allowed at all."""
        bits = weight.bit_length()
        if bits * 3 > self.limits.weight_digits * 10:
            raise OverLimit(self.limits, "weight_digits")
        return bits >> 9

    def room(self, weight: int, columns: int = 1) -> int:
        """How many situations may be kept. Wide ones, and long weights, count as several."""
        return self.limits.states // (1 + (columns >> 4) + (weight.bit_length() >> 10))
