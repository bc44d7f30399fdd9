"""`rulelang import`"""

from typing import Any, BinaryIO

import click

from rulelang.cli import arguments, terminal
from rulelang.importing.delimited import SEPARATORS
from rulelang.importing.importer import import_table
from rulelang.importing.job import Options
from rulelang.importing.reading import most_bytes
from rulelang.limits import Limits
from rulelang.loader import load
from rulelang.names import printable
from rulelang.report.document.wrapping import wrap


def _renamed(ctx: click.Context, param: click.Parameter, words: tuple[str, ...]) -> dict[str, str]:
    pairs = [word.rpartition("=") for word in words]
    if not all(heading and field for heading, _, field in pairs):
        raise click.BadParameter('Give a heading and a field, as in "Hit Points=hp".')
    return {heading: field for heading, _, field in pairs}


@click.command("import")
@click.argument("file", type=click.File("rb"))
@click.option("--kind", metavar="NAME", help="What the rows are. [default: the file's name]")
@click.option("--into", metavar="RULES", help="Fit the columns to a kind of these rules.")
@click.option("--lookup", metavar="NAME", help="Make a lookup table, keyed by the first column.")
@click.option("--table", metavar="TITLE|N", help="Take one table or sheet of several.")
@click.option("--header", metavar="LINE|A,B,C", help="The header's line, or names for the columns.")
@click.option("--name", "names", multiple=True, metavar="COLUMN", help="The column of names.")
@click.option("--number-repeats", is_flag=True, help="Number the rows that repeat a name.")
@click.option(
    "--column",
    "rename",
    multiple=True,
    metavar="COLUMN=FIELD",
    callback=_renamed,
    help="The field that a column fills.",
)
@click.option("--text", "as_text", multiple=True, metavar="COLUMN", help="Keep a column as text.")
@click.option("--empty", multiple=True, metavar="COLUMN=VALUE", help="What its empty cells mean.")
@click.option("--decimal", type=click.Choice(["point", "comma"]), help="The decimal mark.")
@click.option("--rates", metavar="gp=200,sp=10", help="What each coin is worth.")
@click.option("--separator", type=click.Choice(list(SEPARATORS)), help="What divides the cells.")
@click.option("--encoding", metavar="NAME", help="Such as cp1252 or utf-16. [default: UTF-8]")
@arguments.limit_option
def command(file: BinaryIO, into: str | None, limits: Limits, **options: Any) -> None:
    """Turn a table from a spreadsheet or a page into rules.

    FILE is CSV, tab-separated text, Markdown or an .xlsx workbook. A lone - reads standard input.
    The rules go to standard output, and each guess to standard error.

    \b
      rulelang import weapons.csv --kind weapon > weapons.rules
      rulelang import weapons.csv --into armor-value > house.rules
      rulelang import fumbles.csv --lookup fumble > fumbles.rules
    """
    base = load(into, limits=limits) if into else None
    name = file.name if isinstance(getattr(file, "name", None), str) else "<stdin>"
    data = file.read(most_bytes(limits) + 1)
    imported = import_table(name, data, Options(**options), limits, base)
    for guess in imported.guesses:
        click.echo("\n".join(wrap(printable(f"note: {guess}"), terminal.width(), 2)), err=True)
    terminal.print_file(imported.text)
