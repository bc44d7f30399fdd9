"""`rulelang audit`"""

import click

from rulelang.analysis.audit.run import audit
from rulelang.cli import arguments, terminal
from rulelang.cli.documents import print_document
from rulelang.cli.progress import Progress
from rulelang.limits import Limits
from rulelang.loader import load
from rulelang.report.audit.data import audit_data
from rulelang.report.audit.page import audit_page


@click.command("audit")
@click.argument("words", nargs=-1, required=True, metavar="RULES... [NAME=VALUE]...")
@click.option("-p", "--procedure", metavar="NAME", help="The procedure to audit. [default: all]")
@click.option("--cost", metavar="FIELD", help="A field of which less is better, such as a price.")
@click.option("--all", "shows_all", is_flag=True, help="Show every finding, in full.")
@click.option("--strict", is_flag=True, help="Exit with 1 if there are findings.")
@arguments.format_option("markdown", "json")
@arguments.limit_option
def command(
    words: tuple[str, ...],
    procedure: str | None,
    cost: str | None,
    shows_all: bool,
    strict: bool,
    form: str,
    limits: Limits,
) -> None:
    """Find what is broken, with a command that shows each flaw.

    It tries every combination of entries, and the flags, choices and nearby numbers that the rules
    read. NAME=VALUE fixes one of those. Several RULES are audited in turn.

    \b
      rulelang audit armor-value
      rulelang audit my.rules --cost price --all
    """
    names, settings = arguments.rules_and_settings(words)
    audits = []
    for rules in [load(name, limits=limits) for name in names]:
        with Progress(f"Auditing {rules.name}", 1) as bar:
            found = audit(rules, settings, procedure=procedure, cost=cost, on_progress=bar.reach)
        audits.append(found)
    if form == "json":
        terminal.print_json({"results": list(map(audit_data, audits))})
    for number, found in enumerate(audits if form != "json" else ()):
        click.echo("\n" * bool(number), nl=False)
        print_document(audit_page(found, shows_all), form)
    if strict and any(found.findings for found in audits):
        raise click.exceptions.Exit(1)
