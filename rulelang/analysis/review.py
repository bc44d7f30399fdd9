"""All that `check` finds in one file."""

from collections.abc import Callable

from attrs import frozen

from rulelang.analysis.examples import Verdict, run_examples
from rulelang.diagnostics import Diagnostic, RuleError
from rulelang.engine.api.ruleset import Ruleset


@frozen
class Review:
    #: Errors, warnings, and why each example that failed did.
    diagnostics: tuple[Diagnostic, ...]
    verdicts: tuple[Verdict, ...] = ()

    @property
    def passed(self) -> bool:
        return all(diagnostic.severity != "error" for diagnostic in self.diagnostics)


def review(
    load: Callable[[], Ruleset], not_the_files_fault: tuple[type[RuleError], ...] = ()
) -> Review:
    warnings: tuple[Diagnostic, ...] = ()
    try:
        ruleset = load()
        warnings = ruleset.warnings
        verdicts = tuple(run_examples(ruleset))
    except not_the_files_fault:
        raise
    except RuleError as error:
        return Review(warnings + error.diagnostics)
    return Review(
        warnings + tuple(d for verdict in verdicts for d in verdict.diagnostics), verdicts
    )
