"""What `check` found, as JSON data and as one line."""

from rulelang.analysis.review import Review
from rulelang.names import counted
from rulelang.report.data import Data


def review_data(review: Review) -> Data:
    return {
        "passed": review.passed,
        "diagnostics": [diagnostic.to_data() for diagnostic in review.diagnostics],
        "examples": [
            {
                "title": verdict.title,
                "line": verdict.span.line,
                "passed": verdict.passed,
                "diagnostics": [diagnostic.to_data() for diagnostic in verdict.diagnostics],
            }
            for verdict in review.verdicts
        ],
    }


def review_summary(review: Review) -> str:
    warnings = sum(diagnostic.severity == "warning" for diagnostic in review.diagnostics)
    examples = counted(len(review.verdicts), "example")
    if failed := sum(not verdict.passed for verdict in review.verdicts):
        text = f"{failed} of {examples} failed"
    elif not review.passed:
        text = counted(len(review.diagnostics) - warnings, "error")
    else:
        text = f"{examples} passed" if review.verdicts else "no examples"
    return text + f", {counted(warnings, 'warning')}" * bool(warnings)
