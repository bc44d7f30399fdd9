"""`rulelang diff`"""

from collections.abc import Sequence
from os.path import isfile
from typing import NamedTuple

import click
from attrs import evolve

from rulelang.analysis.audit.changes import AuditedDiff, with_findings
from rulelang.analysis.audit.findings import Finding
from rulelang.analysis.balance.arithmetic import Arithmetic
from rulelang.analysis.balance.goals import Goal
from rulelang.analysis.diff.compare import Diff, compare
from rulelang.analysis.diff.files import FileDiff
from rulelang.analysis.diff.question import DiffQuestion
from rulelang.analysis.diff.settings import with_decisions
from rulelang.analysis.rules import rewritten, rule_at
from rulelang.cli import arguments, sides, terminal
from rulelang.cli.documents import print_document
from rulelang.cli.revisions import Snapshot
from rulelang.cli.sides import Side, Versions
from rulelang.diagnostics import Fault, RuleError
from rulelang.limits import Limits
from rulelang.loader import SUFFIX
from rulelang.names import printable
from rulelang.report.diff.data import diff_data, files_data
from rulelang.report.diff.page import diff_document, file_section, files_document


class _Request(NamedTuple):
    question: DiffQuestion
    audit: bool | None
    show_all: bool
    form: str
    limits: Limits


@click.command("diff")
@click.argument("words", nargs=-1, metavar="[OLD [NEW]] [NAME=VALUE]...")
@click.option("--staged", "--cached", is_flag=True, help="The new side is what git has staged.")
@click.option("--exit-code", is_flag=True, help="Exit with 1 if anything changed, 2 on errors.")
@click.option("--git", "from_git", is_flag=True, help="Act as git's diff driver or difftool.")
@click.option("-p", "--procedure", metavar="NAME", help="Compare only this one. [default: all]")
@arguments.of_option("The output or track to rank by.")
@arguments.chosen_option
@arguments.goal_options("an output, a track, `rounds` or `ending=LABEL`")
@click.option(
    "--without", metavar="[FILE:]LINE", help="Compare OLD with itself less the rule on this line."
)
@click.option(
    "--audit/--no-audit",
    default=None,
    help="Look for new flaws in full, or not at all. [default: in full if the rules are small, "
    "and otherwise only among their entries]",
)
@click.option("--all", "show_all", is_flag=True, help="List every change and every figure.")
@arguments.format_option("markdown", "json", help="markdown suits a pull request.")
@arguments.limit_option
@click.pass_context
def command(
    ctx: click.Context,
    /,
    words: tuple[str, ...],
    staged: bool,
    exit_code: bool,
    from_git: bool,
    procedure: str | None,
    of: list[str],
    chosen: dict[str, str],
    without: str | None,
    audit: bool | None,
    show_all: bool,
    form: str,
    limits: Limits,
    **goal: str | None,
) -> None:
    """Show what changed in the rules, and what that does to play.

    OLD and NEW are each a bundled name, a file, or REVISION:PATH. With git revisions instead, or
    with nothing, it compares every rule file, or the paths that follow. The defaults are HEAD and
    the files on disk. NAME=VALUE sets an input, track or option on both sides.

    \b
      rulelang diff armor-value house.rules
      rulelang diff HEAD:house.rules house.rules aim=head
      rulelang diff main my-branch
    """
    # A file may have `=` in its name, and git gives no settings.
    named = [w for w in words if from_git or "=" not in w or w.endswith(SUFFIX) or isfile(w)]
    settings = with_decisions(arguments.settings_from(w for w in words if w not in named), chosen)
    arithmetic = Arithmetic.FRACTIONS_FIRST if form == "json" else Arithmetic.ANY
    question = DiffQuestion(settings, procedure, Goal.of(**goal), of, arithmetic)
    request = _Request(question, audit, show_all, form, limits)
    if from_git:
        _for_git(words, request)
        return
    is_one_file = len(named) == 1 and named[0].endswith(SUFFIX) and ":" not in named[0]
    try:
        if without is not None:
            if len(named) != 1 or staged:
                raise click.UsageError("--without takes one side: rulelang diff RULES --without 12")
            differs, failed = _less_one_rule(named[0], without, request), False
        elif named and not (staged or is_one_file) and sides.names_files(named):
            differs, failed = _two_files(named, request), False
        else:
            differs, failed = _repository(named, staged, request)
    except (Fault, RuleError) as problem:
        terminal.print_diagnostics(sides.error_of(problem).diagnostics)
        differs, failed = False, True
    ctx.exit(1 + exit_code if failed else int(differs and exit_code))


def _two_files(names: Sequence[str], request: _Request) -> bool:
    """Gives whether anything changed."""
    if len(names) < 2:
        raise click.UsageError("Give two sides, as in: rulelang diff armor-value house.rules")
    # After the two sides, even a word that looks like a file is a setting.
    settings = {**arguments.settings_from(names[2:]), **request.question.settings}
    request = request._replace(question=evolve(request.question, settings=settings))
    old, new = (sides.load_side(name, request.limits) for name in names[:2])
    request.question.check([(old.rules, new.rules)])
    _print(diff := _compared(old, new, request), request)
    return bool(diff.changes)


def _less_one_rule(name: str, place: str, request: _Request) -> bool:
    whole = sides.load_side(name, request.limits)
    rule = rule_at(whole.rules, place)
    less = rewritten(whole.rules, rule.without)
    request.question.check([(whole.rules, less)])
    diff = compare(whole.rules, less, request.question)
    # The new side has no text of its own, by which to word a change.
    _print(evolve(diff, changes=(), without=rule.title, upgraded=whole.mended), request)
    return any(change.affects_play for change in diff.changes)


def _print(diff: Diff, request: _Request) -> None:
    if request.form == "json":
        terminal.print_json(diff_data(diff))
    else:
        print_document(diff_document(diff, request.show_all), request.form, level=2)


def _repository(words: Sequence[str], is_staged: bool, request: _Request) -> tuple[bool, bool]:
    """Whether anything changed, and whether any file couldn't be compared."""
    old, new, within = sides.snapshots(words, is_staged, request.limits)
    changed = list(sides.changed_files(old, new, within))
    if loaded := [((v.old or v.new).rules, v.new.rules) for v in changed if v.new and not v.errors]:
        request.question.check(loaded)
    found = (_file_diff(each, new, request) for each in changed)
    files = [each for each in found if each.is_edited or each.differs]
    if request.form == "json":
        terminal.print_json(files_data(old.name, new.name, files))
    else:
        terminal.print_diagnostics({str(e): e for each in files for e in each.errors}.values())
        page = files_document(old.name, new.name, files, request.show_all)
        print_document(page, request.form, level=2)
    return any(each.differs for each in files), any(each.errors for each in files)


def _for_git(words: Sequence[str], request: _Request) -> None:
    """Git gives up on all further files if this fails, so a mistake in one is only told."""
    if len(words) not in (1, 3, 7, 8, 9):
        raise click.UsageError("With --git, give a path and its two versions, as git does.")
    if len(words) == 1 or not words[0].endswith(SUFFIX):
        why = "has conflicts to settle" if len(words) == 1 else "not a rule file"
        click.echo(f"{printable(words[0])}: {why}")
        return
    try:
        found = _file_diff(*sides.copies_from_git(words, request.limits), request)
    except (Fault, RuleError) as problem:
        found = FileDiff(words[0], words[0], errors=sides.error_of(problem).diagnostics)
    terminal.print_diagnostics(found.errors)
    print_document(file_section(found, request.show_all), request.form, level=2)
    click.echo()


def _file_diff(versions: Versions, snapshot: Snapshot, request: _Request) -> FileDiff:
    old_path, new_path, old, new = versions
    is_edited = not (old and new) or old.lines[:1] != new.lines[:1]
    found = FileDiff(old_path, new_path, is_edited=is_edited)
    if not new:
        return found
    if versions.errors:
        return evolve(found, errors=versions.errors)
    if not (old := old or sides.bases_alone(new.rules, snapshot)):
        return found
    try:
        return evolve(found, diff=_compared(old, new, request))
    except RuleError as error:
        return evolve(found, errors=error.diagnostics)


def _compared(old: Side, new: Side, request: _Request) -> Diff:
    terminal.print_warnings(new.rules)
    diff = evolve(compare(old.rules, new.rules, request.question), upgraded=old.mended + new.mended)
    diff = with_findings(diff, old.rules, new.rules, request.audit)
    if not isinstance(diff, AuditedDiff):
        return diff
    return evolve(diff, added=_runnable(diff.added, new), removed=_runnable(diff.removed, old))


def _runnable(findings: Sequence[Finding], side: Side) -> Sequence[Finding]:
    """Only `diff` reads a revision, so no other command can show a flaw in one."""
    return findings if side.is_on_disk else [evolve(each, command="") for each in findings]
