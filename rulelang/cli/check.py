"""`rulelang check`"""

import click

from rulelang.analysis.examples import run_examples
from rulelang.cli import arguments, terminal
from rulelang.diagnostics import Diagnostic, RuleError
from rulelang.limits import Limits
from rulelang.loader import load
from rulelang.names import counted, printable
from rulelang.report.data import Data


@click.command("check")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@arguments.format_option("json")
@arguments.limit_option
@click.pass_context
def command(ctx: click.Context, paths: tuple[str, ...], form: str, limits: Limits) -> None:
    """Find mistakes in rule files, and run their examples.

    Each PATH is a file, a folder of files, or a bundled name.
    """
    results: list[Data] = []
    for path in arguments.rule_files(paths):
        examples: list[Data] = []
        diagnostics: list[Diagnostic] = []
        try:
            ruleset = load(path, limits=limits)
            diagnostics += ruleset.warnings
            for verdict in run_examples(ruleset):
                examples.append(
                    {"title": verdict.title, "line": verdict.span.line, "passed": verdict.passed}
                )
                diagnostics += verdict.diagnostics
        except RuleError as error:
            diagnostics += error.diagnostics
        passed = all(diagnostic.severity != "error" for diagnostic in diagnostics)
        found = [diagnostic.to_data() for diagnostic in diagnostics]
        results.append(
            {"ruleset": path, "passed": passed, "diagnostics": found, "examples": examples}
        )
        if form == "text":
            terminal.print_diagnostics(diagnostics)
            verdict_word = (
                click.style("ok", fg="green") if passed else click.style("FAILED", fg="red")
            )
            click.echo(f"{printable(path)}: {verdict_word}, {_summary(diagnostics, examples)}")
    if form == "json":
        terminal.print_json({"results": results})
    ctx.exit(0 if all(result["passed"] for result in results) else 1)


def _summary(diagnostics: list[Diagnostic], examples: list[Data]) -> str:
    warnings = sum(diagnostic.severity == "warning" for diagnostic in diagnostics)
    errors, failed = len(diagnostics) - warnings, sum(not each["passed"] for each in examples)
    if failed:
        text = f"{failed} of {counted(len(examples), 'example')} failed"
    elif errors:
        text = counted(errors, "error")
    else:
        text = f"{counted(len(examples), 'example')} passed" if examples else "no examples"
    return text + f", {counted(warnings, 'warning')}" * bool(warnings)
