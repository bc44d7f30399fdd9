"""A diff as JSON data. Nothing is left out for length, and nothing is simulated."""

from collections.abc import Sequence

from attrs import asdict

from rulelang.analysis.audit.changes import AuditedDiff
from rulelang.analysis.diff.changes import Change
from rulelang.analysis.diff.combinations import as_inputs
from rulelang.analysis.diff.compare import Diff
from rulelang.analysis.diff.effects import Difference, Effects
from rulelang.analysis.diff.examples import ExampleReport
from rulelang.analysis.diff.files import FileDiff
from rulelang.analysis.diff.witnesses import as_arguments
from rulelang.engine.values import to_json
from rulelang.report.audit.data import finding_data
from rulelang.report.data import Data
from rulelang.report.diff.battles import battle_data
from rulelang.report.diff.tables import FAILURES, largest_first


def diff_data(diff: Diff) -> Data:
    asked = diff.question
    return {
        "old": diff.old,
        "new": diff.new,
        "settings": to_json(dict(asked.settings)),
        "goal": asked.goal and asked.goal.arguments,
        "changes": [_change(change) for change in diff.changes],
        "effects": [_effects(effects, asked.of) for effects in diff.effects],
        "battles": [battle_data(effect) for effect in diff.battles],
        "findings": _findings(diff) if isinstance(diff, AuditedDiff) else None,
        "examples": diff.examples and _examples(diff.examples),
        "upgraded": [each.to_data() for each in diff.upgraded],
    }


def files_data(old: str, new: str, files: Sequence[FileDiff]) -> Data:
    listed = [
        {
            "status": file.status,
            "old": file.old,
            "new": file.new,
            "diff": file.diff and diff_data(file.diff),
            "errors": [error.to_data() for error in file.errors],
        }
        for file in files
    ]
    return {"old": old, "new": new, "files": listed}


def _findings(diff: AuditedDiff) -> Data:
    added, removed = (list(map(finding_data, side)) for side in (diff.added, diff.removed))
    return {"added": added, "removed": removed, "is_whole": not diff.left_out}


def _change(change: Change) -> Data:
    return {
        "action": change.action,
        "sort": change.sort,
        "owner": change.owner or None,
        "name": change.name if change.sort == "until" else change.key,
        "details": [asdict(detail) for detail in change.details],
        "lines": list(change.lines),
        "affects_play": change.affects_play,
        "file": change.span and change.span.source.name,
        "line": change.span and change.span.line,
    }


def _effects(effects: Effects, of: Sequence[str]) -> Data:
    moved, added = (
        largest_first(effects, [case for case in effects.cases if case.is_new == is_new], of)
        for is_new in (False, True)
    )
    return {
        "procedure": effects.procedure,
        "combinations": effects.total,
        "moved": [_case(effects, case) for case in moved],
        "added": [_case(effects, case) for case in added],
        "is_same": effects.is_same,
        "moves_with": [as_arguments(settings) for settings in effects.search.witnesses],
        "settings_tried": effects.search.tried,
        "at_default": effects.at_default,
        "not_compared": effects.not_compared,
    }


def _case(effects: Effects, case: Difference) -> Data:
    failures = {"old": case.old_failure, "new": case.new_failure}
    return {
        "inputs": as_inputs(effects.varied, case.values),
        "figures": [
            {
                name: to_json(v)
                for name, v in asdict(move).items()
                if name != "old" or not case.is_new
            }
            for move in case.moves
        ],
        "fight_compared": case.was_fought,
        "no_answer": {
            side: {"sort": FAILURES[gap.kind], "message": gap.message}
            for side, gap in failures.items()
            if gap
        },
    }


def _examples(report: ExampleReport) -> Data:
    return {
        "total": report.total,
        "broken": [
            {"title": e.title, "line": e.span.line, "state": e.state, "reason": e.reason.to_data()}
            for e in report.broken
        ],
        "not_run": report.not_run or None,
    }
