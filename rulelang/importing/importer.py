"""One import, from a file's content to rules that are known to load."""

from pathlib import PurePath
from typing import get_args

from attrs import evolve, frozen

from rulelang.diagnostics import Diagnostic, Fault, LimitError, RuleError, Source
from rulelang.engine.api.ruleset import Ruleset, build_ruleset
from rulelang.importing.delimited import SEPARATORS
from rulelang.importing.figures import decimal_mark
from rulelang.importing.fitting import write_house_rule
from rulelang.importing.headings import key_for
from rulelang.importing.job import Decimal, Job, Options, refuse
from rulelang.importing.kinds import write_kind
from rulelang.importing.layout import Table, find_tables
from rulelang.importing.listing import read_listing
from rulelang.importing.lookups import write_lookup
from rulelang.importing.reading import read_sheets
from rulelang.importing.writing import Writer
from rulelang.limits import Limits
from rulelang.loader import SUFFIX, base_name, bundled
from rulelang.names import choices, listing, name_key, one_line, printable
from rulelang.program.types import BUILT_IN
from rulelang.syntax.fixes import is_free_name, quoted
from rulelang.syntax.lexer import Allowance
from rulelang.syntax.parsing.parser import parse

_MOST_PROBLEMS = 3
_NO_KINDS = {*BUILT_IN, "list", "change", "remove", "choice", "option", "kind", "define"}
_NO_KINDS |= {"procedure", "example", "table"}


@frozen
class Imported:
    text: str
    guesses: tuple[str, ...]


def import_table(
    name: str, data: bytes | str, options: Options, limits: Limits, into: Ruleset | None = None
) -> Imported:
    """Reads no file. `name` is for messages, and names the kind if nothing else does."""
    job, out = Job(options, limits), Writer()
    _check(options)
    try:
        sheets = read_sheets(job, name, data)
        tables = find_tables(job, sheets)
        rows = (row for table in tables for row in table.rows)
        decimal = decimal_mark(job, rows, sheets[0].decimal)
        if into is not None:
            out.block(f"extends {quoted(_as_base(into.name))}")
        out.comments(job.remarks)
        if options.lookup:
            write_lookup(job, out, _new_name(options.lookup, "lookup"), tables, decimal)
        elif into is not None:
            kind = _kind_in(job, into, tables)
            found = read_listing(job, tables, kind, decimal)
            write_house_rule(job, out, into.program, kind, found)
        else:
            kind = _new_name(options.kind, "kind") if options.kind else _kind_for(job, name)
            write_kind(job, out, kind, read_listing(job, tables, kind, decimal))
    except Fault as fault:
        raise fault.at(None) from None
    _load(out, limits, into)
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
        refuse(
            "bad-argument",
            f"Only a `{SUFFIX}` file can be extended.",
            None,
            f"Give the rules a name that ends in `{SUFFIX}`.",
        )
    return path if PurePath(path).is_absolute() or path.startswith("../") else f"./{path}"


def _new_name(wanted: str, what: str) -> str:
    key = name_key(wanted)
    if not is_free_name(key) or (what == "kind" and key in _NO_KINDS):
        hint = f"Give `--{what}` a word that the language doesn't use itself."
        refuse("bad-argument", f"`{one_line(wanted)}` can't be its name.", None, hint)
    return key


def _kind_for(job: Job, name: str) -> str:
    key = key_for(PurePath(name).stem, _NO_KINDS, "item") if name[:1] != "<" else "item"
    job.say(f"The kind is called `{key}`. See `--kind`.")
    return key


def _kind_in(job: Job, rules: Ruleset, tables: list[Table]) -> str:
    kinds, wanted = rules.program.kinds, name_key(job.options.kind or "")
    if wanted in kinds:
        return wanted
    if wanted or not kinds:
        message = f"`{rules.name}` has no kind{f' called `{one_line(wanted)}`' * bool(wanted)}."
        hint = choices(wanted, kinds, "Its kinds are") or "Leave out `--into` to make a new one."
        refuse("unknown-kind", message, None, hint)
    keys = {key_for(heading) for table in tables for heading in table.header.cells}
    shared = {key: len(keys & {key, *kind.fields}) for key, kind in kinds.items()}
    best, *as_good = (key for key in kinds if shared[key] == max(shared.values()))
    if as_good:
        message = f"These could be entries of {listing([best, *as_good], 'or')}."
        refuse("unknown-kind", message, None, f"Say which, as in `--kind {best}`.")
    job.say(f"These are taken for entries of `{best}`. See `--kind`.")
    return best


def _load(out: Writer, limits: Limits, into: Ruleset | None) -> None:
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
        build_ruleset(source.name, [*bases, parse(source, Allowance(limits))], limits, extended)
    except LimitError as error:
        raise LimitError(map(at_origin, error.diagnostics), error.limit) from None
    except RuleError as error:
        raise RuleError(map(at_origin, error.diagnostics[:_MOST_PROBLEMS])) from None
