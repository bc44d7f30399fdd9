"""The findings that a change adds or removes."""

from collections.abc import Sequence

from attrs import asdict, frozen

from rulelang.analysis.audit.findings import Audit, Finding
from rulelang.analysis.audit.run import examine, procedures_of
from rulelang.analysis.audit.work import Work
from rulelang.analysis.diff.compare import Diff
from rulelang.engine.api.ruleset import Ruleset
from rulelang.limits import Meter

#: A whole audit costs some thirty times its entries alone. Up to this, that is still quick.
_SMALL = 150_000


@frozen(kw_only=True)
class AuditedDiff(Diff):
    added: Sequence[Finding]
    removed: Sequence[Finding]
    #: Whether every sort of finding was looked for to the end.
    is_whole: bool


def with_findings(diff: Diff, old: Ruleset, new: Ruleset, in_full: bool = False) -> Diff:
    """Unless it is asked for `in_full`, larger rules have only their entries varied."""
    compared = {each.procedure for each in diff.effects}
    if not compared:
        return diff

    def both(is_deep: bool, units: int) -> tuple[list[Audit], int]:
        audits, spent = [], 0
        for rules in (old, new):
            meter = Meter(rules.limits, units=units)
            keys = [key for key in procedures_of(rules) if key in compared]
            audits.append(examine(rules, keys, diff.settings, None, Work(meter), is_deep))
            spent = max(spent, meter.spent)
        return audits, spent

    work = new.limits.work
    (before, after), spent = both(in_full, 3 * work if in_full else work // 4)
    if is_small := not in_full and spent <= _SMALL:
        (before, after), _ = both(True, work // 4)
    return AuditedDiff(
        **asdict(diff, recurse=False),
        added=list(after.beyond(before)),
        removed=list(before.beyond(after)),
        is_whole=(in_full or is_small) and not (before.unfinished or after.unfinished),
    )
