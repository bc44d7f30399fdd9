"""Writes a document to standard output."""

import click

from rulelang.cli import terminal
from rulelang.report.document.blocks import Section
from rulelang.report.numbers import Notation


def print_document(document: Section, form: str, level: int = 1, exact: bool = False) -> None:
    """Only the writer that is needed is imported, so that the command starts quickly."""
    if form == "text":
        from rulelang.report.document.columns import BLOCKS
        from rulelang.report.document.text import as_text

        notation = Notation(exact, "±" if terminal.can_write("±") else "+/-")
        click.echo(as_text(document, terminal.width(), notation, terminal.can_write(BLOCKS)))
    elif form == "html":
        from rulelang.report.document.html import as_html

        terminal.print_file(as_html(document) + "\n")
    else:
        from rulelang.report.document.markdown import as_markdown

        terminal.print_file(as_markdown(document, level, Notation(exact)) + "\n")
