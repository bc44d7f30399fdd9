"""One import, from a file's content to rules that are known to load."""

from pathlib import PurePath
from typing import get_args

from attrs import evolve, frozen

from rulelang.diagnostics import Diagnostic, Fault, LimitError, RuleError, Source
from rulelang.engine.api.ruleset import Ruleset, build_ruleset
from rulelang.importing.delimited import SEPARATORS
from rulelang.importing.figures import decimal_mark
from rulelang.importing.fitting import meanings, write_house_rule
from rulelang.importing.headings import unused
from rulelang.importing.job import Decimal, Job, Options, option, refuse, some
from rulelang.importing.kinds import kind_among, kind_for, new_name
from rulelang.importing.layout import Table, find_tables
from rulelang.importing.listing import Listing, read_listing
from rulelang.importing.lookups import write_lookup
from rulelang.importing.reading import read_sheets
from rulelang.importing.writing import Writer
from rulelang.limits import Limits
from rulelang.loader import SUFFIX, base_name, bundled
from rulelang.names import listing, name_key, printable
from rulelang.syntax.fixes import quoted
from rulelang.syntax.parsing.parser import parse

_MOST_PROBLEMS = 3
#: What a character of a table may take of each limit.
_SIZES = {"file_size": 2, "tokens": 1, "expansion": 2, "run_work": 20}


@frozen
class Imported:
    text: str
    guesses: tuple[str, ...]


def import_table(
    name: str, data: bytes | str, options: Options, limits: Limits, into: Ruleset | None = None
) -> Imported:
    """Reads no file. `name` is for messages, and names the kind if nothing else does."""
    types = into.program.vocabulary.types if into is not None else {}
    job, out = Job(options, limits), Writer(set(types))
    _check(options)
    try:
        sheets = read_sheets(job, name, data)
        tables = find_tables(job, sheets)
        rows = [row for table in tables for row in table.rows]
        job.decimal = decimal_mark(job, rows, sheets[0].decimal)
        if into is not None:
            out.block(f"extends {quoted(_as_base(into.name))}")
        out.comments(job.remarks)
        if options.lookup:
            known = [each for each in types.values() if each.is_named]
            write_lookup(job, out, new_name(options.lookup, "lookup"), tables, known)
        elif into is not None:
            _write_into(job, out, into, tables)
        else:
            kind = new_name(options.kind, "kind") if options.kind else kind_for(job, name)
            _write_kind(job, out, read_listing(job, tables, kind))
    except Fault as fault:
        raise fault.at(None) from None
    try:
        _load(out, limits, into)
    except RuleError as error:
        if into is None or error.diagnostics[0].code != "ambiguous-name":
            raise
        # A new choice with `medium` in it can leave the rules unsure which one they mean.
        used = into.program.vocabulary.owners.keys() - {"none"}
        clashing = [f for f in out.fields if not f.is_part and not used.isdisjoint(f.members)]
        if not (headings := [field.column.heading for field in clashing]):
            raise
        options = evolve(options, as_text=[*options.as_text, *headings])
        found = import_table(name, data, options, limits, into)
        shared = some(word for field in clashing for word in field.members if word in used)
        guess = f"The rules already use {shared}, so I keep {some(headings)} as text."
        return Imported(found.text, (*found.guesses, printable(guess)))
    return Imported(out.text, tuple(dict.fromkeys(job.guesses)))


def _check(options: Options) -> None:
    if options.kind and options.lookup:
        refuse("bad-argument", "Give `--kind` or `--lookup`, but not both.", None, "")
    for flag, given, known in (
        ("decimal", options.decimal, get_args(Decimal)),
        ("separator", options.separator, SEPARATORS),
    ):
        if given is not None and given not in known:
            refuse("bad-argument", f"`{flag}` must be {listing(known, 'or')}.", None, "")


def _as_base(name: str) -> str:
    if name in bundled():
        return name
    path = printable(base_name(name))
    if not path.endswith(SUFFIX):
        hint = f"Give the rules a name that ends in `{SUFFIX}`."
        refuse("bad-argument", f"Only a `{SUFFIX}` file can be extended.", None, hint)
    return path if PurePath(path).is_absolute() or path.startswith("../") else f"./{path}"


def _write_kind(job: Job, out: Writer, found: Listing) -> None:
    if not found.fields:
        hint = "`--separator` says what stands between the columns."
        refuse("no-table", "This table has names, and nothing else.", None, hint)
    declared = [field for field in found.fields if field.key != "description"] or found.fields
    gaps = [f for f in declared if f.default == "0" and not all(f.cells) and not f.is_part]
    if gaps:
        advice = option("empty", f"{gaps[0].column.heading}=10", "COLUMN=10")
        keys = listing((field.key for field in gaps), "or", most=6)
        job.say(f"With no figure for {keys}, it is 0. {advice} would give another.")
    out.kind(f"kind {found.kind}", found.kind, declared, are_optional=False)
    out.entries(f"{found.kind}:", found, range(len(found.rows)))


def _write_into(job: Job, out: Writer, rules: Ruleset, tables: list[Table]) -> None:
    """Rules that can fight, but have no kind of combatant, gain one if the table is a bestiary."""
    base, declared = rules.program, rules.program.declared.kinds
    kind = name_key(job.options.kind or "")
    headings = [heading for table in tables for heading in table.header.cells]
    fights = next((key for key, each in base.procedures.items() if each.endings), None)
    is_new = kind not in base.kinds if kind else not any(k.procedure for k in declared.values())
    if is_new and fights and "hp" in meanings(headings):
        new = new_name(kind, "kind") if kind else unused("fighter", out.types)
        trial = Writer(set(), [out.lines[0], f"kind {new} for {fights}"])
        base = _load(trial, job.limits, rules).program
    kind = kind_among(job, base.kinds, headings)
    opening = f"change kind {kind}" if kind in declared else f"kind {kind} for {fights}"
    write_house_rule(job, out, base, opening, read_listing(job, tables, kind))


def _load(out: Writer, limits: Limits, into: Ruleset | None) -> Ruleset:
    """What the checker refuses, such as a gap in the keys, is shown at the source's own row."""
    source = Source("imported.rules", out.text)
    bases = () if into is None else into.documents
    extended = () if into is None else (*into.extended, (len(bases) - 1,))

    def at_origin(problem: Diagnostic) -> Diagnostic:
        if not problem.span or problem.span.source is not source:
            return problem
        origin = out.origins.get(problem.span.line)
        return evolve(problem, span=origin, fixes=())

    try:
        documents = [*bases, parse(source, limits)]
        return build_ruleset(source.name, documents, limits, extended)
    except LimitError as error:
        problem = at_origin(error.diagnostics[0])
        if error.limit in _SIZES:
            problem = evolve(problem, hint=_room_for(source.text, limits) or problem.hint)
        raise LimitError(problem, error.limit) from None
    except RuleError as error:
        raise RuleError(map(at_origin, error.diagnostics[:_MOST_PROBLEMS])) from None


def _room_for(text: str, limits: Limits) -> str:
    """All the limits to raise, so that they aren't met one after another."""
    size = (len(text) // 100_000 + 1) * 100_000
    low = (name for name, rate in _SIZES.items() if getattr(limits, name) < size * rate)
    flags = " ".join(f"--limit {name}={size * _SIZES[name]}" for name in low)
    advice = "Import fewer rows or columns, or add this here and wherever the result is loaded:"
    return flags and f"{advice}\n  {flags}"
