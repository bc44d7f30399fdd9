"""Writes a document to standard output."""

import click

from rulelang.cli import terminal
from rulelang.report.document.blocks import Section
from rulelang.report.document.html import as_html
from rulelang.report.document.markdown import as_markdown


def print_document(document: Section, form: str, level: int = 1) -> None:
    if form == "text":
        from rulelang.report.document.text import as_text  # only this needs rich

        click.echo(as_text(document, terminal.width()))
    else:
        page = as_html(document) if form == "html" else as_markdown(document, level)
        terminal.print_file(page + "\n")
