"""The bounds that keep a stranger's file from hurting its host."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Final, Self

from attrs import evolve, field, frozen, validators

from rulelang.diagnostics import Diagnostic, Fault, LimitError, RuleError, Span

#: A weight below this costs no more to work with than a small one.
SHORT = 1 << 512
#: The meters that are drawing on a parent now.
_children: "set[Meter]" = set()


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


def is_too_large(error: LimitError) -> bool:
    """Whether the question is at fault, and not any one run, so that another method may do."""
    return error.limit in ("work", "states", "weight_digits")


@contextmanager
def hinting(advice: str) -> Iterator[None]:
    """For where the usual hint, which suggests a simulation, is no help."""
    try:
        yield
    except LimitError as error:
        if is_too_large(error) and error.diagnostics[0].code != "track-runs-away":
            hint = f"{advice}, or raise the limit, as in `--limit {error.limit}=...`."
            error.diagnostics = tuple(evolve(found, hint=hint) for found in error.diagnostics)
        raise


class Cancelled(OverLimit):
    def __init__(self) -> None:
        Fault.__init__(self, "cancelled", "The question was cancelled.")
        self.limit = "work"


class Cost:
    """The prices of whole jobs, in units of work. An algorithm prices its own inner steps."""

    #: Folding one operation.
    FOLD: Final = 20
    #: Compiling code for one expression, beyond what its length adds.
    COMPILE_EXPRESSION: Final = 500
    #: Compiling a procedure for a new sort of question, and what each of its parts adds.
    COMPILE_PROCEDURE: Final = 20_000
    COMPILE_PART: Final = 200
    #: Switching to options that the rules don't load with, since that work goes uncounted.
    FAILED_SWITCH: Final = 500_000
    #: Setting up one question among many, beyond what the engine counts.
    QUESTION: Final = 2_000
    #: Choosing the inputs for one trial of a search.
    TRIAL: Final = 500
    #: Keeping one event of a trace.
    EVENT: Final = 100
    #: Taking one of a host's answers. Each is taken again for every later one.
    ANSWER: Final = 1_000
    #: Putting one character of a value into words.
    CHARACTER: Final = 50


class Meter:
    """Counts work against one limit. A unit is about one simple operation.

    Passing one meter to several questions bounds their total, as sweeps and examples do.
    Only hot loops change `left` themselves.
    """

    __slots__ = ("_is_cancelled", "_parent", "_rate", "granted", "left", "limit", "limits")
    #: What each value of a new list costs.
    item_cost = 0.125

    def __init__(self, limits: Limits, limit: str = "work", units: int | None = None) -> None:
        """It has the whole of the limit, unless it is given some other number of `units`."""
        self.limits = limits
        self.limit = limit
        self.granted: int = getattr(limits, limit) if units is None else units
        self.left = self.granted

    @property
    def is_cancelled(self) -> bool:
        return hasattr(self, "_is_cancelled")  # unset until then, so that a run pays nothing

    def cancel(self) -> None:
        """From any thread. Each question on this meter, now or later, raises a `LimitError`."""
        self._is_cancelled, self.left = True, -1
        for child in list(_children):
            if child._parent is self:
                child.cancel()

    @property
    def spent(self) -> int:
        """What was refused was never done, so it doesn't count."""
        return self.granted - self.left if self.left > 0 else self.granted

    def spend(self, units: int, at: Span | None = None) -> None:
        """Past the limit it raises `OverLimit`, or given a place, the `LimitError` there."""
        self.left -= units
        if self.left < 0:
            fault = Cancelled() if self.is_cancelled else OverLimit(self.limits, self.limit)
            raise fault.at(at) if at else fault

    def charge(self, units: int) -> None:
        """Pays without failing. If that was too much, the next `spend` fails."""
        self.left -= units

    def under(self, parent: "Meter | None", most: int | None = None, rate: int = 1) -> Self:
        """For a `with` block, this new meter draws on what its parent has left, up to `most`.

        Each of its units costs the parent `rate`. With no parent, it keeps its own limit.
        """
        self._parent, self._rate, units = parent, rate, (parent or self).left
        if most is not None and most < units:
            units = most
        self.left = self.granted = units // rate if units > 0 else 0
        if parent:
            _children.add(self)
            if parent.is_cancelled:
                self.cancel()
        return self

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if self._parent:
            _children.discard(self)
            self._parent.left -= self.spent * self._rate
            if self.is_cancelled and (error is None or isinstance(error, LimitError)):
                raise Cancelled().at(None) from None

    @contextmanager
    def capped(self, units: int) -> Iterator[None]:
        """Work inside may spend only this much, so that if it fails, the rest is still there."""
        kept = max(0, self.left - units)
        self.left -= kept
        try:
            yield
        finally:
            self.left = max(0, self.left) + kept
            if self.is_cancelled:
                self.left = -1

    def weigh(self, weight: int) -> int:
        """The extra cost of one addition to a weight this long, if it is allowed at all."""
        bits = weight.bit_length()
        if bits * 3 > self.limits.weight_digits * 10:
            raise OverLimit(self.limits, "weight_digits")
        return bits >> 9

    def room(self, weight: int, columns: int = 1) -> int:
        """How many situations may be kept. Wide ones, and long weights, count as several."""
        return self.limits.states // (1 + (columns >> 4) + (weight.bit_length() >> 10))
