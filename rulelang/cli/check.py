"""`rulelang check`"""

from functools import partial

import click

from rulelang.analysis.review import Review, review
from rulelang.cli import arguments, terminal
from rulelang.limits import Limits
from rulelang.loader import load
from rulelang.names import counted, printable
from rulelang.report.data import review_data


@click.command("check")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@arguments.format_option("json")
@arguments.limit_option
@click.pass_context
def command(ctx: click.Context, paths: tuple[str, ...], form: str, limits: Limits) -> None:
    """Find mistakes in rule files, and run their examples.

    Each PATH is a file, a folder of files, or a bundled name.
    """
    results = []
    for path in arguments.rule_files(paths):
        found = review(partial(load, path, limits=limits))
        results.append({"ruleset": path} | review_data(found))
        if form == "text":
            terminal.print_diagnostics(found.diagnostics)
            word = (
                click.style("ok", fg="green") if found.passed else click.style("FAILED", fg="red")
            )
            click.echo(f"{printable(path)}: {word}, {_summary(found)}")
    if form == "json":
        terminal.print_json({"results": results})
    ctx.exit(0 if all(result["passed"] for result in results) else 1)


def _summary(review: Review) -> str:
    warnings = sum(diagnostic.severity == "warning" for diagnostic in review.diagnostics)
    examples = counted(len(review.verdicts), "example")
    if failed := sum(not verdict.passed for verdict in review.verdicts):
        text = f"{failed} of {examples} failed"
    elif not review.passed:
        text = counted(len(review.diagnostics) - warnings, "error")
    else:
        text = f"{examples} passed" if review.verdicts else "no examples"
    return text + f", {counted(warnings, 'warning')}" * bool(warnings)
