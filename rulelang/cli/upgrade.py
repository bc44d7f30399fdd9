"""`rulelang upgrade`"""

import os

import click

from rulelang.cli import arguments, terminal
from rulelang.cli.failures import writing
from rulelang.cli.folders import own_file, rule_files
from rulelang.diagnostics import Diagnostic, RuleError, Source, edited
from rulelang.files import write_atomically
from rulelang.limits import Limits
from rulelang.loader import beside
from rulelang.names import counted, printable
from rulelang.report.document.wrapping import wrap
from rulelang.upgrade import advice_after, upgrade


@click.command("upgrade")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--check", is_flag=True, help="Write nothing, and fail if a file would change.")
@arguments.limit_option
@click.pass_context
def command(ctx: click.Context, paths: tuple[str, ...], check: bool, limits: Limits) -> None:
    """Rewrite files from an earlier release, keeping their figures.

    Each PATH is a file or a folder of files. For each place, it says what was more likely meant.
    """
    files = {os.path.realpath(path): path for path in rule_files(paths)}
    texts: dict[str, str] = {}
    #: By the file that is edited, which may be a base of the one being upgraded.
    mended: dict[str, list[Diagnostic]] = {}
    failed = set()
    for real, path in files.items():
        try:
            _upgrade_file(path, texts, mended, limits)
        except RuleError as error:
            terminal.print_diagnostics(error.diagnostics)
            failed.add(real)
    for real, path in files.items():
        verdict = "left as it is" if real in failed else "needs no upgrade"
        if real in texts and real not in failed:
            for problem in mended[real]:
                _print_change(problem, is_made=not check)
            places = counted(len(mended[real]), "place")
            verdict = f"{places} to rewrite" if check else f"{places} rewritten"
            if not check:
                with writing(path):
                    write_atomically(path, texts[real].encode())
        click.echo(f"{printable(path)}: {verdict}")
    for real in sorted(texts.keys() - files.keys()):
        click.echo(f"{printable(real)}: a base that must change too; name both in one command")
    ctx.exit(1 if failed or texts.keys() - files.keys() or (check and texts) else 0)


def _upgrade_file(
    path: str, texts: dict[str, str], mended: dict[str, list[Diagnostic]], limits: Limits
) -> None:
    """Starts from the new `texts` so far, and adds to them."""
    on_disk = beside(limits)

    def newest(source: Source) -> Source:
        return Source(source.name, texts.get(os.path.realpath(source.name), source.text))

    source = newest(own_file(path, limits))
    done = upgrade(path, source, lambda *asked: newest(on_disk(*asked)), limits)
    if isinstance(done.outcome, RuleError):
        raise done.outcome
    new = done.bases | {path: done.source}
    for problem in done.mended:
        assert problem.upgrade
        name = problem.upgrade.edits[0].span.source.name
        texts[os.path.realpath(name)] = new[name].text
        mended.setdefault(os.path.realpath(name), []).append(problem)


def _print_change(problem: Diagnostic, is_made: bool) -> None:
    assert problem.upgrade
    edits = problem.upgrade.edits
    place = edits[-1].span
    click.echo(printable(str(place)))
    _print_wrapped(problem.message)
    click.echo(f"  To keep the figures, it {'now reads' if is_made else 'would read'}:")
    click.echo("    " + printable(edited(place.source, edits).line(place.line).strip()))
    _print_wrapped(advice_after(problem))
    click.echo()


def _print_wrapped(text: str) -> None:
    click.echo("\n".join("  " + line for line in wrap(printable(text), terminal.width() - 2)))
