"""An audit as JSON data."""

from rulelang.analysis.audit.findings import Audit, Finding
from rulelang.engine.values import to_json
from rulelang.report.data import Data


def audit_data(audit: Audit) -> Data:
    return {
        "ruleset": audit.ruleset,
        "findings": list(map(finding_data, audit.findings)),
        "covered": list(audit.covered),
        "not_covered": list(audit.not_covered),
    }


def finding_data(finding: Finding) -> Data:
    figures = [
        {"of": label, "value": to_json(figure.value), "error": figure.error}
        for label, figure in finding.figures.items()
    ]
    return {
        "code": finding.code,
        "about": list(finding.about),
        "message": finding.message,
        "command": finding.command,
        "measure": finding.measure,
        "figures": figures,
    }
