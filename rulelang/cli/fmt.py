"""`rulelang fmt`"""

import sys

import click

from rulelang.cli import arguments, terminal
from rulelang.cli.failures import writing
from rulelang.cli.folders import own_file, rule_files
from rulelang.cli.merging import merge_files
from rulelang.diagnostics import RuleError, Source
from rulelang.files import write_atomically
from rulelang.limits import Limits
from rulelang.loader import decode
from rulelang.names import counted, printable
from rulelang.report.layout_diff import layout_diff
from rulelang.syntax.style.formatter import format_source

_STANDARD_INPUT = "-"


@click.command("fmt")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--check", is_flag=True, help="Write nothing, and fail if a file would change.")
@click.option("--diff", is_flag=True, help="Like --check, and show what would change.")
@click.option("--merge", is_flag=True, help="Act as git's merge driver, on BASE, OURS and THEIRS.")
@arguments.limit_option
@click.pass_context
def command(
    ctx: click.Context, paths: tuple[str, ...], check: bool, diff: bool, merge: bool, limits: Limits
) -> None:
    """Tidy the indents, spaces and tables of rule files. What they say never changes.

    Each PATH is a file or a folder of files. A lone - reads standard input and writes standard
    output.
    """
    if merge:
        if len(paths) != 3 or check or diff:
            raise click.UsageError("--merge takes just three files, as git gives them: %O %A %B.")
        text, is_clean = merge_files(*(own_file(path, limits).text for path in paths))
        with writing(paths[1]):
            write_atomically(paths[1], text.encode())
        ctx.exit(0 if is_clean else 1)
    if _STANDARD_INPUT in paths and len(paths) > 1:
        raise click.UsageError("Give either - or files, not both.")
    check = check or diff
    if paths == (_STANDARD_INPUT,) and not check:
        terminal.print_file(format_source(_read(_STANDARD_INPUT, limits), limits))
        return
    changed = tidy = failed = 0
    for path in dict.fromkeys(rule_files(paths)):
        try:
            source = _read(path, limits)
            text = format_source(source, limits)
            if text == source.text:
                tidy += 1
                continue
            if not check:
                with writing(path):
                    write_atomically(path, text.encode())
        except RuleError as error:
            terminal.print_diagnostics(error.diagnostics)
            click.echo(f"{printable(path)}: left as it is")
            failed += 1
            continue
        changed += 1
        click.echo(f"{printable(source.name)}: {'not formatted' if check else 'formatted'}")
        if diff:
            _print_diff(source.text, text)
    counts = {
        "to format" if check else "formatted": changed,
        "already formatted": tidy,
        "with errors": failed,
    }
    if tidy or changed + failed > 1:  # of one file, it would only say the same again
        click.echo(", ".join(f"{counted(n, 'file')} {how}" for how, n in counts.items() if n))
    ctx.exit(1 if failed or (check and changed) else 0)


def _read(path: str, limits: Limits) -> Source:
    if path == _STANDARD_INPUT:
        return decode("<stdin>", sys.stdin.buffer.read())
    return own_file(path, limits)


def _print_diff(old: str, new: str) -> None:
    colours = {"-": "red", "+": "green"}
    lines = list(layout_diff(old, new)) or ["Only line endings would change."]
    styled = (click.style(printable(line.expandtabs()), fg=colours.get(line[0])) for line in lines)
    click.echo("\n".join(styled))
