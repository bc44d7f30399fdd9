"""`rulelang diff`"""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import click
from attrs import evolve

from rulelang.analysis.audit.changes import AuditedDiff, with_findings
from rulelang.analysis.audit.findings import Finding
from rulelang.analysis.balance.arithmetic import Arithmetic
from rulelang.analysis.balance.goals import Goal
from rulelang.analysis.diff.compare import Diff, comparable, compare
from rulelang.analysis.diff.files import FileDiff
from rulelang.analysis.diff.settings import check_settings, owners
from rulelang.analysis.rules import rewritten, rule_at
from rulelang.cli import arguments, sides, terminal
from rulelang.cli.documents import print_document
from rulelang.cli.revisions import Snapshot
from rulelang.cli.sides import Side, Versions
from rulelang.diagnostics import Diagnostic, Fault, RuleError
from rulelang.engine.api.ruleset import Ruleset
from rulelang.limits import Limits
from rulelang.loader import SUFFIX
from rulelang.names import choices, name_key, printable, shorten
from rulelang.program.decisions import CHOSEN
from rulelang.report.diff.data import diff_data, files_data
from rulelang.report.diff.page import diff_document, file_section, files_document


class _Request(NamedTuple):
    settings: Mapping[str, str]
    chosen: Mapping[str, str]
    goal: Goal | None
    procedure: str | None
    of: Sequence[str]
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
    request = _Request({}, chosen, Goal.of(**goal), procedure, of, audit, show_all, form, limits)
    if from_git:
        _for_git(words, request)
        return
    try:
        # A file may have `=` in its name.
        named = [
            word
            for word in words
            if "=" not in word or word.endswith(SUFFIX) or os.path.isfile(word)
        ]
        rest = [word for word in words if word not in named]
        is_one_file = len(named) == 1 and named[0].endswith(SUFFIX) and ":" not in named[0]
        if without is not None:
            if len(named) != 1 or staged:
                raise click.UsageError("--without takes one side: rulelang diff RULES --without 12")
            request = request._replace(settings=arguments.settings_from(rest), audit=False)
            differs, failed = _less_one_rule(named[0], without, request), False
        elif named and not (staged or is_one_file) and sides.names_files(named):
            if len(named) < 2:
                raise click.UsageError(
                    "Give two sides, as in: rulelang diff armor-value house.rules"
                )
            request = request._replace(settings=arguments.settings_from([*named[2:], *rest]))
            differs, failed = _two_files(named[0], named[1], request), False
        else:
            settings = arguments.settings_from(rest)
            differs, failed = _repository(named, staged, request._replace(settings=settings))
    except (Fault, RuleError) as problem:
        terminal.print_diagnostics(_error(problem).diagnostics)
        differs, failed = False, True
    ctx.exit(1 + exit_code if failed else int(differs and exit_code))


def _two_files(old: str, new: str, request: _Request) -> bool:
    before, after = sides.load_side(old, request.limits), sides.load_side(new, request.limits)
    _check_request([(_rules(before), _rules(after))], request)
    return _print(_compared(before, after, request, request.procedure), request)


def _less_one_rule(name: str, place: str, request: _Request) -> bool:
    whole = sides.load_side(name, request.limits)
    rule = rule_at(_rules(whole), place)
    less = rewritten(_rules(whole), rule.without)
    _check_request([(_rules(whole), less)], request)
    diff = _compared(whole, Side(less), request, request.procedure, warns=False)
    # The new side has no text of its own, by which to word a change.
    _print(evolve(diff, changes=(), without=rule.title), request)
    return any(change.affects_play for change in diff.changes)


def _print(diff: Diff, request: _Request) -> bool:
    """Gives whether anything changed."""
    if request.form == "json":
        terminal.print_json(diff_data(diff, request.of))
    else:
        print_document(diff_document(diff, request.of, request.show_all), request.form, level=2)
    return bool(diff.changes)


def _repository(words: Sequence[str], is_staged: bool, request: _Request) -> tuple[bool, bool]:
    """Whether anything changed, and whether any file couldn't be compared."""
    old, new, within = sides.snapshots(words, is_staged, request.limits)
    changed = list(sides.changed_files(old, new, within))
    loaded = [
        (_rules(each.old or each.new), _rules(each.new))
        for each in changed
        if each.new and not _errors(each)
    ]
    if loaded:
        _check_request(loaded, request)
    found = (_file_diff(each, new, request) for each in changed)
    files = [each for each in found if each.is_edited or each.differs]
    if request.form == "json":
        terminal.print_json(files_data(old.name, new.name, files, request.of))
    else:
        terminal.print_diagnostics({str(e): e for each in files for e in each.errors}.values())
        page = files_document(old.name, new.name, files, request.of, request.show_all)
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
        found = FileDiff(words[0], words[0], errors=_error(problem).diagnostics)
    terminal.print_diagnostics(found.errors)
    print_document(file_section(found, request.of, request.show_all), request.form, level=2)
    click.echo()


def _file_diff(versions: Versions, snapshot: Snapshot, request: _Request) -> FileDiff:
    """Each file takes the settings and the procedure that it has."""
    old_path, new_path, old, new = versions
    is_edited = not (old and new) or old.lines[:1] != new.lines[:1]
    found = FileDiff(old_path, new_path, is_edited=is_edited)
    if not new:
        return found
    if errors := _errors(versions):
        return evolve(found, errors=errors)
    if not (old := old or sides.bases_alone(_rules(new), snapshot)):
        return found
    both = _rules(old), _rules(new)
    names = _procedures(both, request)
    request = request._replace(
        settings={k: v for k, v in request.settings.items() if owners(k, both, names)},
        chosen={k: v for k, v in request.chosen.items() if owners(CHOSEN + k, both, names)},
    )
    try:
        return evolve(found, diff=_compared(old, new, request, names))
    except RuleError as error:
        return evolve(found, errors=error.diagnostics)


def _compared(
    old: Side, new: Side, request: _Request, names: str | list[str] | None, warns: bool = True
) -> Diff:
    terminal.print_warnings(*[_rules(new)] * warns)
    diff = compare(
        _rules(old),
        _rules(new),
        request.settings,
        names,
        chosen=request.chosen,
        goal=request.goal,
        arithmetic=Arithmetic.FRACTIONS_FIRST if request.form == "json" else Arithmetic.ANY,
    )
    diff = evolve(diff, upgraded=old.mended + new.mended)
    # An audit plays every decision as usual, so it would not be of the same game.
    if request.audit is False or request.goal or request.chosen:
        return diff
    diff = with_findings(diff, _rules(old), _rules(new), in_full=bool(request.audit))
    if not isinstance(diff, AuditedDiff):
        return diff
    return evolve(diff, added=_runnable(diff.added, new), removed=_runnable(diff.removed, old))


def _runnable(findings: Sequence[Finding], side: Side) -> Sequence[Finding]:
    """Only `diff` reads a revision, so no other command can show a flaw in one."""
    return findings if side.is_on_disk else [evolve(each, command="") for each in findings]


def _procedures(both: tuple[Ruleset, Ruleset], request: _Request) -> list[str]:
    only = request.procedure and name_key(request.procedure)
    return [key for key in comparable(*both, goal=request.goal) if only in (None, key)]


def _check_request(pairs: Sequence[tuple[Ruleset, Ruleset]], request: _Request) -> None:
    """Whatever it names must be in one of these at least."""
    pipelines = [both[1][key] for both in pairs for key in _procedures(both, request)]
    if request.procedure and not pipelines:
        comparable(*pairs[0], request.procedure)
    if request.goal and not pipelines:
        message = f"Nothing here has both a decision and the goal `{shorten(request.goal.text)}`."
        raise Fault(
            "bad-goal", message, "A goal is an output, a track, `rounds` or `ending=LABEL`."
        )
    fixed = {CHOSEN + key: value for key, value in request.chosen.items()}
    rulesets = [rules for both in pairs for rules in both]
    check_settings({**request.settings, **fixed}, rulesets, [*{p.name: p for p in pipelines}])
    known = {key: None for _, new in pairs for pipeline in new.values() for key in pipeline.outputs}
    if request.procedure:
        known = {key: None for pipeline in pipelines for key in pipeline.outputs}
    for key in request.of:
        if key not in known:
            message = f"There is no output or track called `{shorten(key)}`."
            raise Fault("unknown-output", message, choices(key, known, "The new rules have"))


def _rules(side: Side) -> Ruleset:
    assert isinstance(side.outcome, Ruleset)
    return side.outcome


def _errors(versions: Versions) -> list[Diagnostic]:
    outcomes = (side.outcome for side in (versions.old, versions.new) if side)
    return [found for each in outcomes if isinstance(each, RuleError) for found in each.diagnostics]


def _error(problem: Fault | RuleError) -> RuleError:
    return problem.at(None) if isinstance(problem, Fault) else problem
