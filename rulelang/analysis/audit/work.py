"""Shares one audit's work among its checks."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rulelang.analysis.audit.findings import Code
from rulelang.analysis.diff.outcomes import OutOfWork
from rulelang.limits import Meter


class Work:
    """One audit's meter, and what it had to leave out."""

    def __init__(self, meter: Meter) -> None:
        self.meter = meter
        #: What ran out of work, with the codes that it looks for.
        self.unfinished: dict[str, Sequence[Code]] = {}

    @contextmanager
    def share(self, what: str, *codes: Code) -> Iterator[None]:
        """The block may spend half of what is left, and ends early if that runs out."""
        try:
            with self.meter.capped(self.meter.left // 2):
                yield
        except OutOfWork:
            self.unfinished[what] = codes

    def spend(self, units: int) -> None:
        self.meter.charge(units)
        if self.meter.left <= 0:
            raise OutOfWork
