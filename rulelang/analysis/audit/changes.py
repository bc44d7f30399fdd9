"""The findings that a change adds or removes."""

from collections.abc import Sequence

from attrs import asdict, frozen

from rulelang.analysis.audit.findings import Audit, Finding
from rulelang.analysis.audit.run import Depth, examine, procedures_of
from rulelang.analysis.audit.space import bad_setting
from rulelang.analysis.audit.work import Work
from rulelang.analysis.diff.compare import Diff
from rulelang.analysis.diff.effects import OUT_OF_WORK
from rulelang.analysis.diff.settings import switched
from rulelang.engine.api.ruleset import Ruleset
from rulelang.limits import Meter
from rulelang.program.decisions import CHOSEN

#: A whole audit costs some thirty times its entries alone. Up to this, that is still quick.
_SMALL = 150_000


@frozen(kw_only=True)
class AuditedDiff(Diff):
    added: Sequence[Finding]
    removed: Sequence[Finding]
    #: What wasn't looked for to the end, if anything.
    left_out: str


def with_findings(diff: Diff, old: Ruleset, new: Ruleset, in_full: bool | None) -> Diff:
    """With None, larger rules have only their entries varied. With False, there is no audit."""
    settings = diff.question.settings
    # An audit plays every decision as usual, so it would not be of the same game.
    if in_full is False or diff.question.goal or any(key.startswith(CHOSEN) for key in settings):
        return diff
    old, new = switched(old, settings), switched(new, settings)
    keys = [each.procedure for each in diff.effects]
    keys = [k for k in keys if not (bad_setting(old[k], settings) or bad_setting(new[k], settings))]
    if not keys:
        return diff
    has_all = not settings and set(keys) >= set(procedures_of(old)) & set(procedures_of(new))
    deepest: Depth = "rules" if has_all else "settings"

    def both(depth: Depth, units: int) -> tuple[list[Audit], int]:
        works = [Work(Meter(rules.limits, units=units)) for rules in (old, new)]
        audits = [
            examine(rules, keys, settings, None, work, depth)
            for rules, work in zip((old, new), works, strict=True)
        ]
        return audits, max(work.meter.spent for work in works)

    work = new.limits.work
    (before, after), spent = both(deepest, 3 * work) if in_full else both("entries", work // 4)
    if is_small := not in_full and spent <= _SMALL:
        (before, after), _ = both(deepest, work // 4)
    left_out = "Flaws that need other settings than the entries. --audit looks for those too."
    if in_full:
        left_out = f"The rest of the audit: {OUT_OF_WORK}"
    is_whole = (in_full or is_small) and not (before.unfinished or after.unfinished)
    return AuditedDiff(
        **asdict(diff, recurse=False),
        added=list(after.beyond(before)),
        removed=list(before.beyond(after)),
        left_out="" if is_whole else left_out,
    )
