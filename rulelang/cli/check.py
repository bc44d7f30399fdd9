"""`rulelang check`"""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import click

from rulelang.analysis.review import Review, review
from rulelang.cli import arguments, terminal
from rulelang.cli.folders import rule_files
from rulelang.cli.git import Repository
from rulelang.cli.revisions import Stored
from rulelang.diagnostics import Fault
from rulelang.engine.api.ruleset import Ruleset
from rulelang.limits import Limits
from rulelang.loader import bundled, load, load_source
from rulelang.names import counted, printable
from rulelang.report.data import review_data


@click.command("check")
@click.argument("paths", nargs=-1, metavar="PATH...")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--staged", is_flag=True, help="Check what git would commit. [default PATH: .]")
@arguments.format_option("json")
@arguments.limit_option
@click.pass_context
def command(
    ctx: click.Context,
    paths: tuple[str, ...],
    strict: bool,
    staged: bool,
    form: str,
    limits: Limits,
) -> None:
    """Find mistakes in rule files, and run their examples.

    Each PATH is a file, a folder of files, or a bundled name.
    """
    if not (paths or staged):
        raise click.UsageError("Missing argument 'PATH...'.")
    on_disk = ((path, partial(load, path, limits=limits)) for path in rule_files(paths))
    results = []
    for path, loading in _staged_files(paths or ["."], limits) if staged else on_disk:
        found = review(loading)
        passed = found.passed and not (strict and found.diagnostics)
        results.append({"ruleset": path} | review_data(found) | {"passed": passed})
        if form == "text":
            terminal.print_diagnostics(found.diagnostics)
            word = click.style("ok", fg="green") if passed else click.style("FAILED", fg="red")
            click.echo(f"{printable(path)}: {word}, {_summary(found)}")
    if form == "json":
        terminal.print_json({"results": results})
    ctx.exit(0 if all(result["passed"] for result in results) else 1)


class _Staged(Stored):
    def label(self, path: Path) -> str:
        """Its name on disk, where an editor can follow a message to it."""
        return os.path.relpath(path)

    def load(self, path: Path) -> Ruleset:
        try:
            return load_source(self.label(path), self.read(path), self.find_base, self.limits)
        except Fault as fault:
            raise fault.at(None) from None


def _staged_files(
    paths: Sequence[str], limits: Limits
) -> Iterator[tuple[str, Callable[[], Ruleset]]]:
    """A folder may have none, as when a commit deletes the last."""
    staged = _Staged(Repository(), "", limits)
    for name in paths:
        if name in bundled():
            yield name, partial(load, name, limits=limits)
            continue
        path = staged.repository.inside(name)
        for file in staged.rule_files([path]) or [path] * (not os.path.isdir(path)):
            yield staged.label(file), partial(staged.load, file)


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
