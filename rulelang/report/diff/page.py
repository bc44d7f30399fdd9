"""A diff as a document."""

from collections.abc import Iterable, Iterator, Sequence

from rulelang.analysis.audit.changes import AuditedDiff
from rulelang.analysis.balance.sweep import Gap
from rulelang.analysis.diff.changes import Change, Detail
from rulelang.analysis.diff.compare import Diff
from rulelang.analysis.diff.effects import Effects
from rulelang.analysis.diff.examples import Broken, ExampleReport
from rulelang.analysis.diff.files import FileDiff
from rulelang.analysis.diff.witnesses import as_argument, as_arguments
from rulelang.names import counted, shorten
from rulelang.program.decisions import CHOSEN
from rulelang.report.audit.page import findings_list
from rulelang.report.diff.battles import battle_blocks
from rulelang.report.diff.tables import EffectTables
from rulelang.report.document.blocks import (
    Block,
    Bullets,
    Item,
    Paragraph,
    Patch,
    Run,
    Section,
    Table,
    Words,
    say,
    series,
    with_code,
)

_MOST_NAMES = 12

#: How many rows a table has, and how many details a change, unless all are asked for.
_MOST_ROWS = 25
_MOST_CHANGES = 100
_MOST_FLAWS = 5
_ALL_HINT = "--all lists them."


def diff_document(diff: Diff, show_all: bool = False) -> Section:
    most = None if show_all else _MOST_ROWS
    title = f"From {diff.old} to {diff.new}"
    blocks = list(_upgrades(diff))
    if diff.without:
        title = f"{diff.old} without {diff.without.replace('`', '')}"
    elif not diff.changes:
        return Section(title, [*blocks, Paragraph(say("No change: the rules mean the same."))])
    else:
        blocks.append(Section("What changed", _changes(diff.changes, most)))
    if diff.examples is None:
        blocks.append(Paragraph(say("None of this can affect play.")))
        return Section(title, blocks)
    for battle in diff.battles:
        if found := list(battle_blocks(battle)):
            blocks.append(
                Section(f"{'Effect on' if battle.old else 'New:'} {battle.battle}", found)
            )
    for effects in diff.effects:
        tables = EffectTables(effects, diff.question.of, most)
        if found := [*tables.blocks(), *_hidden_effects(effects)]:
            blocks.append(Section(f"Effect on {effects.procedure}", found))
    blocks += _summary(diff)
    blocks += _flaws(diff, show_all)
    blocks += _examples(diff.examples)
    blocks += _not_compared(diff, diff.examples)
    return Section(title, blocks)


def files_document(old: str, new: str, files: Sequence[FileDiff], show_all: bool) -> Section:
    blocks: list[Block]
    if len(files) < 2:
        blocks = [file_section(file, show_all) for file in files]
    else:
        listed = Bullets([Item(say("{}", _file_title(file))) for file in files])
        blocks = [listed, *_without_repeats(files, show_all)]
    return Section(f"From {old} to {new}", blocks or [Paragraph(say("No rule file changed."))])


def _without_repeats(files: Sequence[FileDiff], show_all: bool) -> Iterator[Section]:
    """A change to a base often has just the same effect in every file over it."""
    told: list[tuple[Section, str]] = []
    for file in files:
        blocks = list(file_section(file, show_all).blocks)
        for at, block in enumerate(blocks):
            if isinstance(block, Section) and any(isinstance(b, Table) for b in block.blocks):
                if first := next((path for section, path in told if section == block), None):
                    blocks[at] = Section(block.title, [Paragraph(say("As in {}.", first))])
                else:
                    told.append((block, file.new or ""))
        if blocks:
            yield Section(_file_title(file), blocks)


def file_section(file: FileDiff, show_all: bool) -> Section:
    blocks: Sequence[Block] = ()
    if file.errors:
        why = (Item(say("{}", _quoted(error.message))) for error in file.errors[:_MOST_NAMES])
        blocks = Paragraph(say("It can't be compared:")), Bullets(list(why))
    elif file.diff and (file.old or file.diff.changes):
        blocks = diff_document(file.diff, show_all).blocks
    return Section(_file_title(file), blocks)


def _file_title(file: FileDiff) -> str:
    if file.status == "renamed":
        return f"Renamed {file.old} to {file.new}"
    if file.status == "changed":
        return f"Changed {file.new}" + ", through its bases" * (not file.is_edited)
    return f"{file.status.capitalize()} {file.new or file.old}"


def _changes(changes: Sequence[Change], most: int | None) -> list[Block]:
    blocks: list[Block] = []
    items: list[Item] = []
    shown = changes[: most and _MOST_CHANGES]
    for change in shown:
        items.append(_change(change, most))
        if change.lines and (change.sort, change.action) != ("example", "added"):
            lines = change.lines[: most and _MOST_CHANGES]
            rest = [f"  ... {_ALL_HINT}"] * (len(lines) < len(change.lines))
            blocks += [Bullets(items), Patch([*lines, *rest])]
            items = []
    if hidden := len(changes) - len(shown):
        items.append(Item(say("And {}. {}", counted(hidden, "more change"), _ALL_HINT)))
    return blocks + [Bullets(items)] * bool(items)


def _change(change: Change, most: int | None) -> Item:
    name, action = Run(change.name, "strong"), change.action.capitalize()
    if change.action == "reordered":
        heading = say("Reordered the {} of {}", change.sort, Run(change.owner, "strong"))
        heading += say(", {}", change.name) if change.name else ()
        (detail,) = change.details
        return Item(heading, [Item(say("was: {}", detail.old)), Item(say("now: {}", detail.new))])
    if change.sort == "ruleset":
        heading = say("Changed the ruleset")
    elif change.sort == "entry":
        heading = say("{} {} {}", action, change.owner, name)
    else:
        owner = change.owner and f" of {change.owner}"
        heading = say("{} {} {}{}", action, change.sort, name, owner)
    lines = [_detail(d, change.action) for d in sorted(change.details, key=lambda d: d.follows)]
    if change.action == "changed" and not (lines or change.lines):
        lines = [say("its lines read as they did, but it works out differently")]
    if change.sort == "entry" and change.action == "added" and 1 < len(lines) <= _MOST_NAMES:
        lines = [say("; ".join(["{}"] * len(lines)), *lines)]
    if len(lines) == 1:
        return Item(say("{}: {}", heading, lines[0]))
    if most and len(lines) > most:
        lines[most:] = [say("And {} more. {}", f"{len(lines) - most:,}", _ALL_HINT)]
    return Item(heading, [Item(words) for words in lines])


def _detail(detail: Detail, action: str) -> Words:
    # In brackets, since `none` and the like may be values.
    old, new = (Run(t, "code") if t else Run("(nothing)") for t in (detail.old, detail.new))
    if detail.old and not detail.new:
        new = Run("(removed)")
    if action == "added":
        return say("{} {}", detail.part, new)
    return say("{} {} -> {}" + ", as a result" * detail.follows, detail.part, old, new)


def _upgrades(diff: Diff) -> Iterator[Block]:
    lines: dict[str, dict[int, None]] = {}
    for span in (each.span for each in diff.upgraded if each.span):
        lines.setdefault(span.source.name, {})[span.line] = None
    for name, numbers in lines.items():
        where = say(f"line{'s' * (len(numbers) > 1)} {{}}", series(list(map(str, sorted(numbers)))))
        note = "{} was written for an earlier rulelang. It is read as {} would rewrite {}, which "
        note += "keeps the figures that it gave."
        yield Paragraph(say(note, name, Run("rulelang upgrade", "code"), where), is_note=True)


def _flaws(diff: Diff, show_all: bool) -> Iterator[Block]:
    if not isinstance(diff, AuditedDiff):
        return
    for title, findings in ("Flaws added", diff.added), ("Flaws removed", diff.removed):
        if shown := findings[: None if show_all else _MOST_FLAWS]:
            hidden = len(findings) - len(shown)
            more = [Paragraph(say("And {} more. {}", f"{hidden:,}", _ALL_HINT))] * bool(hidden)
            yield Section(title, [findings_list(shown, show_all), *more])


def _examples(report: ExampleReport) -> Iterator[Block]:
    if report.broken:
        lead = Paragraph(say("{} of {}:", f"{len(report.broken):,}", f"{report.total:,}"))
        items = Bullets([_broken(each) for each in report.broken])
        yield Section("Old examples that no longer hold", [lead, items])
    elif report.total and not report.not_run:
        holds = "still holds" if report.total == 1 else "still hold"
        yield Paragraph(say("{} {}.", counted(report.total, "old example"), holds), is_note=True)


def _broken(found: Broken) -> Item:
    title, line = Run(found.title, "strong"), str(found.span.line)
    notes = [note for note in found.reason.notes if note.startswith(("For ", "Inputs: "))]
    why = [Item(_quoted(each)) for each in (found.reason.message, *notes)]
    return Item(say('"{}" (line {}) {}.', title, line, found.state), why)


def _not_compared(diff: Diff, examples: ExampleReport) -> Iterator[Block]:
    items = [
        Item(say("{}: {}", Run(effects.procedure, "strong"), _quoted(why)))
        for effects in diff.effects
        for why in effects.not_compared
    ]
    items += [
        Item(say("{}: only one side has it.", Run(change.name, "strong")))
        for change in diff.changes
        if change.sort == "procedure" and change.action != "changed"
    ]
    items += [
        Item(say("{}, in the {} rules: {}", Run(each.battle, "strong"), name, _quoted(why.message)))
        for each in diff.battles
        for name, side in (("old", each.old), ("new", each.new))
        if side and isinstance(why := side.answer, Gap)
    ]
    if isinstance(diff, AuditedDiff) and diff.left_out:
        items.append(Item(_quoted(diff.left_out)))
    if examples.not_run:
        items.append(Item(say("The old examples: {}", _quoted(examples.not_run))))
    if items:
        yield Section("Not compared", [Bullets(items)])


def _quoted(message: str) -> Words:
    return with_code(shorten(message, 400))


def _hidden_effects(effects: Effects) -> Iterator[Block]:
    found = effects.search
    if found.witnesses:
        settings = series([Run(as_arguments(each), "code") for each in found.witnesses], "or")
        told = "The defaults don't show the change. Results move with {}."
        yield Paragraph(say(told + " Add that to the command to see how.", settings))
    elif found.tried:
        tried, names = counted(found.tried, "other setting"), _names(found.varied)
        told = "Nothing moved at the defaults, or in {} of {}. No others were tried."
        yield Paragraph(say(told, tried, names))
    named = {key for each in found.witnesses for key in each}
    if gates := [key for key in effects.at_default if key not in named]:
        hint = "What changed depends on {}, which the figures leave at the default."
        yield Paragraph(
            say(hint + " Set {} to see more.", _names(gates), f"{as_argument(gates[0])}=...")
        )


def _summary(diff: Diff) -> Iterator[Block]:
    """It claims no more than was compared."""
    if goal := diff.question.goal:
        who = say(" by {}", goal.player) if goal.player else ()
        who += say(" against {}", goal.against) if goal.against else ()
        aim = goal.seeks, Run(goal.text, "code")
        yield Paragraph(
            say("Both sides are played best{}, for the {} {}.", who, *aim), is_note=True
        )
    elif diff.has_decisions:
        hint = "Decisions are played as usual. Add {} or {} to compare best play."
        yield Paragraph(
            say(hint, *(Run(f"--{f} GOAL", "code") for f in ("most", "least"))), is_note=True
        )
    if not (diff.effects or diff.battles):
        return
    settings = diff.question.settings.items()
    fixed = series([Run(f"{as_argument(key)}={value}", "code") for key, value in settings])
    basis = say("other inputs and options at their defaults")
    basis = say("{}, and {}", fixed, basis) if fixed else basis
    if diff.battles:
        yield Paragraph(say("Figures are rounded, with {}.", basis), is_note=True)
    elif any(each.cases for each in diff.effects):
        yield Paragraph(say("Figures are exact, then rounded, with {}.", basis), is_note=True)
    elif not (reached := [each for each in diff.effects if not each.is_same]):
        names = _names(each.procedure for each in diff.effects)
        yield Paragraph(say("None of this reaches {}, whatever is set.", names))
    elif unsearched := [e for e in reached if not (e.search.witnesses or e.search.tried)]:
        # A search has said as much of its own procedure.
        where = say(" in {}", _names(e.procedure for e in unsearched)) * (unsearched != reached)
        yield Paragraph(say("Of what was compared{}, nothing moved, with {}.", where, basis))


def _names(keys: Iterable[str]) -> Words:
    names: list[Run | str] = [Run(key.removeprefix(CHOSEN), "code") for key in keys]
    if len(names) > _MOST_NAMES:
        names[_MOST_NAMES:] = [f"{len(names) - _MOST_NAMES:,} more"]
    return series(names)
