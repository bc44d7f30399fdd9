"""`rulelang new`"""

import os
import shlex
from pathlib import Path

import click

from rulelang.analysis.editing.starters import heading_line, house_rules, retitled, starter
from rulelang.cli import arguments
from rulelang.cli.failures import writing
from rulelang.diagnostics import Edit, Fault, Source, edited
from rulelang.files import write_new
from rulelang.limits import Limits
from rulelang.loader import SUFFIX, base_path, beside, bundled, load
from rulelang.names import printable
from rulelang.syntax.style.formatter import format_source


@click.command("new")
@click.argument("name")
@click.option("--extends", "base", metavar="RULES", help="Start house rules on top of these.")
@click.option("--copy", "original", metavar="RULES", help="Start from your own copy of these.")
@arguments.limit_option
def command(name: str, base: str | None, original: str | None, limits: Limits) -> None:
    """Write NAME.rules, a small working file to start from. It never overwrites one."""
    title = os.path.basename(name).removesuffix(SUFFIX)
    if not title.strip(". "):
        raise click.UsageError("Give the rules a name, as in: rulelang new my-rules")
    if base is not None and original is not None:
        raise click.UsageError("Give either --extends or --copy, not both.")
    path = name.removesuffix(SUFFIX) + SUFFIX
    if original is not None:
        text = retitled(_copy(path, original, limits), title, limits)
    elif base is not None:
        load(base, limits=limits)  # so that a missing base is reported as it was typed
        target = base if base in bundled() else _path_from(path, base)
        text = house_rules(path, title, target, beside(limits), limits)
    else:
        text = starter(title)
    text = format_source(Source(path, text), limits)
    with writing(path):
        write_new(path, text.encode())
    typed = shlex.quote(f"./{path}" if path.startswith("-") else path)
    click.echo(printable(f"Wrote {path}. Open it in any text editor, then try:"))
    for subcommand in ("check", "resolve", "odds"):
        click.echo(printable(f"  rulelang {subcommand} {typed}"))


def _copy(path: str, original: str, limits: Limits) -> Source:
    """With paths that lead to the same bases from its new folder."""
    document = load(original, limits=limits).documents[-1]
    source, edits = document.span.source, []
    for line in document.headings("extends"):
        if line.text not in bundled():
            base = _path_from(path, base_path(line.text, source))
            edits.append(Edit(line.span, heading_line("extends", base)))
    return edited(source, edits)


def _path_from(path: str, base: str) -> str:
    """An `extends` line names its base from the folder of its own file."""
    if not base.endswith(SUFFIX):
        message = f"`{base}` can't be extended, as its name doesn't end in `{SUFFIX}`."
        raise Fault("not-a-rule-file", message)
    real = Path(base).parent.resolve() / Path(base).name
    try:
        relative = Path(os.path.relpath(real, Path(path).parent.resolve())).as_posix()
    except ValueError:  # on Windows, no relative path leads to another drive
        return real.as_posix()
    return relative if relative.startswith("../") else f"./{relative}"
