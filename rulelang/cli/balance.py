"""What `odds` and `fight` share: their options, and the ways to put out an answer."""

import os
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import click

from rulelang.analysis.balance.arithmetic import Arithmetic
from rulelang.analysis.balance.asking import Answers, OnProgress
from rulelang.analysis.balance.goals import Goal
from rulelang.analysis.balance.measures import A
from rulelang.analysis.balance.simulation import Simulation
from rulelang.analysis.balance.statistics import read_stat
from rulelang.analysis.balance.sweep import Resources, Sweep
from rulelang.analysis.balance.workers import usable_cores
from rulelang.analysis.case import Subject
from rulelang.cli import arguments, terminal
from rulelang.cli.arguments import F
from rulelang.cli.documents import print_document
from rulelang.cli.failures import require_extra, writing
from rulelang.cli.progress import Progress
from rulelang.diagnostics import Diagnostic, Fault, RuleError
from rulelang.engine.api.ruleset import Ruleset
from rulelang.limits import Limits, hinting
from rulelang.loader import bundled, load
from rulelang.names import name_key, printable
from rulelang.report.balance.view import View
from rulelang.report.document.blocks import Section, Table

_PICTURES = ("png", "svg", "pdf")

_ARITHMETIC = {"json": Arithmetic.FRACTIONS_FIRST, "csv": Arithmetic.QUICKEST}
#: Whoever typed the command has a progress bar and Ctrl-C, so a sweep may go on for longer.
_PATIENCE = 20


class Request:
    """The shared options, checked, with the rules loaded."""

    def __init__(
        self,
        *,
        of_fight: bool,
        words: Sequence[str],
        by: Sequence[str],
        stats: Sequence[str],
        of: Sequence[str],
        subject: Subject,
        rolled: dict[str, str],
        chosen: dict[str, str],
        when: str | None,
        most: str | None,
        least: str | None,
        player: str | None,
        against: str | None,
        form: str,
        exact: bool,
        every_row: bool,
        is_sorted: bool,
        shown: Sequence[str],
        plot: Path | None,
        trials: int | None,
        seed: int | None,
        limits: Limits,
    ) -> None:
        if seed is not None and not trials:
            rolls = "--trials or --tell" if of_fight else "--trials"
            raise click.UsageError(f"--seed goes with {rolls}. Exact odds roll no dice.")
        if exact and trials:
            raise click.UsageError("--exact can't go with --trials, which gives an estimate.")
        try:
            read = (read_stat(s, of_fight=of_fight, of_tracks=bool(of)) for s in stats)
            self.stats, self.goal = list(dict.fromkeys(read)), Goal.of(most, least, player, against)
        except RuleError as error:
            found = error.diagnostics[0]
            raise click.UsageError(f"{found.message} {found.hint}".strip()) from None
        if self.goal and trials:
            raise click.UsageError("Best play is never simulated, so it can't go with --trials.")
        names, settings = arguments.rules_and_settings(words)
        varied = _varied(by)
        rulesets = [load(names[0], limits=limits)]
        for name in names[1:]:
            _refuse_bare_name(name, rulesets[0], subject)
            rulesets.append(load(name, limits=limits))
        terminal.print_warnings(*rulesets)
        resources = Resources(_PATIENCE, usable_cores())
        self.sweep = Sweep(rulesets, varied, settings, subject, rolled, chosen, resources)
        self.form, self.plot, self.of, self.when = form, plot, of, when
        self.arithmetic = Arithmetic.EXACT if exact else _ARITHMETIC.get(form, Arithmetic.ANY)
        self.exact, self.every_row = exact, every_row
        self.progress = Progress("Rolling" if trials else "Counting", len(self.sweep))
        self.simulation = None
        if trials:
            from rulelang.analysis.resolution import seed_or_new

            self.simulation = Simulation(trials, seed_or_new(seed), self.progress.advance)
        self._is_sorted, self._shown = is_sorted, shown
        if (is_sorted or shown) and not self.sweep.axes:
            raise click.UsageError("--sort and --show go with --by, or with several rulesets.")
        if shown:
            from rulelang.analysis.balance.grids import check_shown

            check_shown(self.sweep, shown)

    @property
    def draws_rounds(self) -> bool:
        if not self.plot:
            return False
        from rulelang.report.balance.charts import draws_rounds

        return draws_rounds(self.sweep, bool(self.stats or self.of or self.goal))

    def answer(self, ask: Callable[[Sweep, OnProgress], Answers[A]]) -> Answers[A]:
        # All of the work is done before anything is printed, so that the bar has the terminal.
        advice = hinting("Leave out `--exact`") if self.exact else nullcontext()
        with self.progress as progress, advice:
            answers = ask(self.sweep, progress.reach)
            answers.first()  # fails if there is none
            view = View(self._arranged(answers), self.every_row, self.of)
            put_out = [self._writer(view), *([self._painter(view, self.plot)] if self.plot else [])]
        for each in put_out:
            each()
        if error := self.sweep.first_error(answers.cells):
            raise error
        return answers

    def _arranged(self, answers: Answers[A]) -> Answers[A]:
        if not (self._shown or self._is_sorted):
            return answers
        from rulelang.analysis.balance.grids import in_order, with_shown

        answers = with_shown(answers, self._shown)
        return in_order(answers) if self._is_sorted else answers

    def _writer(self, view: View) -> Callable[[], None]:
        """Only the form that is asked for is imported, so that the command starts quickly."""
        if self.form == "json":
            from rulelang.report.balance.results import answers_data

            return partial(terminal.print_json, answers_data(view.answers))
        if self.form == "csv":
            return partial(self._print_csv, view.table(self.exact), view.asides(self.exact))
        document = view.document(with_hints=self.form == "text")
        return partial(print_document, document, self.form, level=2, exact=self.exact)

    def _print_csv(self, table: Table, notes: Sequence[str]) -> None:
        from rulelang.report.document.csv import as_csv

        terminal.print_file(as_csv(table, self.exact, self.simulation))
        for note in notes:
            click.echo(printable(note), err=True)

    def _painter(self, view: View, path: Path) -> Callable[[], None]:
        from rulelang.report.balance.charts import charts_of, margin_notes

        charts = charts_of(view.answers)
        trials = min((count for _, count in view.answers.simulated), default=None)
        notes = [*(margin_notes(charts, trials) if trials else ()), *view.notes()]
        return partial(_draw, view.framed([], notes), charts, path)


def _draw(frame: Section, charts: Sequence[Any], path: Path) -> None:
    from rulelang.files import write_atomically
    from rulelang.report.balance.plots import picture

    drawn, complaints = picture(frame, charts, path.suffix.lower()[1:])
    terminal.print_diagnostics(
        Diagnostic("plot-warning", text, severity="warning") for text in complaints
    )
    with writing(path):
        write_atomically(path, drawn)


def _refuse_bare_name(word: str, rules: Ruleset, subject: Subject) -> None:
    """An input or output with nothing around it would be taken for more rules."""
    if word in bundled() or os.path.lexists(word):
        return
    pipeline, key = subject.of(rules), name_key(word)
    ways = [f"`--of {key}`"] * (key in pipeline.outputs)
    if key in pipeline.inputs or key in rules.program.options:
        ways += [f"`{key}=VALUE`", f"`--by {key}`"]
    if ways:
        raise click.UsageError(f"`{key}` can't stand alone. Write {' or '.join(ways)}.")


def _varied(words: Sequence[str]) -> dict[str, str | None]:
    varied: dict[str, str | None] = {}
    for word in words:
        name, equals, values = word.partition("=")
        # `--by weapon,armor` can only mean two names.
        for key in map(name_key, [name] if equals else name.split(",")):
            if not key or (equals and not values.strip()):
                raise click.UsageError(f"Expected --by NAME or --by NAME=VALUES, but got '{word}'.")
            if key in varied:
                raise click.UsageError(f"--by {key} is given twice.")
            varied[key] = values if equals else None
    return varied


def _picture_path(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    """Checked before the work, which may be long."""
    if path is None:
        return None
    if path.suffix.lower()[1:] not in _PICTURES:
        raise click.BadParameter("The file's name must end in .png, .svg or .pdf.")
    require_extra("`--plot`", "plot", "matplotlib")
    # A notebook's commands inherit its backend, which matplotlib refuses unless it is installed
    # here too. Writing a file needs none.
    os.environ.pop("MPLBACKEND", None)
    if not os.path.isdir(path.parent):
        raise Fault("no-such-folder", f"There is no folder `{path.parent}` to put the picture in.")
    return path


def shared_options(of_help: str, stat_help: str, goals: str) -> Callable[[F], F]:
    return arguments.together(
        click.argument("words", nargs=-1, metavar="RULES... [NAME=VALUE]..."),
        arguments.of_option(of_help),
        click.option(
            "--when", metavar="CONDITION", help="Count only the results where this holds."
        ),
        click.option(
            "--by",
            multiple=True,
            metavar="NAME[=VALUES]",
            help="Try each value of an input, option or field: armor, armor=leather,plate_mail or "
            "chain_mail.ac=3..6. Two make a grid.",
        ),
        click.option("--stat", "stats", multiple=True, metavar="STAT", help=stat_help),
        click.option("--sort", "is_sorted", is_flag=True, help="Put the highest figures first."),
        click.option(
            "--show",
            "shown",
            multiple=True,
            metavar="PATH",
            callback=arguments.names_from,
            help="Set an entry's field beside the figures, such as armor.cost.",
        ),
        arguments.procedure_option,
        arguments.rolled_option,
        arguments.chosen_option,
        arguments.goal_options(goals),
        arguments.format_option("markdown", "csv", "json"),
        click.option("--exact", is_flag=True, help="Give fractions, or else fail."),
        click.option("--all", "every_row", is_flag=True, help="Don't shorten long tables."),
        click.option(
            "--plot",
            type=click.Path(dir_okay=False, path_type=Path),
            metavar="FILE",
            callback=_picture_path,
            help="Also draw it, as .png, .svg or .pdf.",
        ),
        click.option(
            "--trials",
            type=arguments.whole(2, 10**12),
            metavar="N",
            help="Estimate by rolling N times.",
        ),
        arguments.seed_option,
        arguments.limit_option,
    )
