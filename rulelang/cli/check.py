"""`rulelang check`"""

from functools import partial

import click

from rulelang.analysis.review import review
from rulelang.cli import arguments, terminal
from rulelang.limits import Limits
from rulelang.loader import load
from rulelang.names import printable
from rulelang.report.review import review_data, review_summary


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
            click.echo(f"{printable(path)}: {word}, {review_summary(found)}")
    if form == "json":
        terminal.print_json({"results": results})
    ctx.exit(0 if all(result["passed"] for result in results) else 1)
