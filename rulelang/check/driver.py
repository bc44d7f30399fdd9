"""Runs the checker's phases on one file, over its base: merge, check, lint."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TypeVar

from attrs import evolve

from rulelang.check import messages
from rulelang.check.blame import blame
from rulelang.check.declarations.checker import DeclarationChecker
from rulelang.check.declarations.examples import check_example
from rulelang.check.expressions.cells import written_value
from rulelang.check.expressions.dispatch import ExpressionChecker
from rulelang.check.lints.explosions import bare_explosions
from rulelang.check.lints.run import run_lints
from rulelang.check.lints.unit import Unit
from rulelang.check.merging.battles import BattleMerger
from rulelang.check.merging.documents import merge
from rulelang.check.pasted_tables import merge_pasted
from rulelang.check.resolution.context import Abandoned, Context
from rulelang.check.resolution.symbols import vocabulary_of
from rulelang.check.unquoted_names import explain_unquoted
from rulelang.diagnostics import Diagnostic, LimitError, RuleError
from rulelang.limits import Limits
from rulelang.program.declarations import Program, Vocabulary
from rulelang.program.merged import Declarations
from rulelang.program.nodes import Expr
from rulelang.program.types import Type
from rulelang.syntax import tree

T = TypeVar("T")
R = TypeVar("R")
#: What bundled systems have gained since a release. A house rule may be older than one of these,
#: so one that it doesn't fit is left out, with a warning.
_ADDED_LATER = frozenset({("hitting-armor.rules", "flurry")})


def check_document(document: tree.Document, base: Program | None, limits: Limits) -> Program:
    """Raises a `RuleError` with every independent mistake."""
    context = Context(limits, document.lost_names if document.problems else None)
    try:
        return _check_file(document, base, context)
    except LimitError:
        raise
    except RuleError as error:
        if document.problems or not base or not (later := _later_procedures(base)):
            raise
        names_one = any(part in later for part in tree.walk(document))
        if not names_one and all(_is_in(document, problem) for problem in context.problems):
            raise
        first = error
    declared = base.declared.copy()
    for name in later:
        del declared.procedures[name.key]
    try:
        program = _check_file(document, evolve(base, declared=declared), Context(limits))
    except RuleError as second:
        raise first if names_one else second from None
    gone = (name for name in later if name.key not in program.procedures)
    cause = first.diagnostics[0]
    warnings = (*program.warnings, *(messages.warnings.left_out(name, cause) for name in gone))
    return evolve(program, warnings=warnings)


def _later_procedures(base: Program) -> list[tree.Name]:
    names = (procedure.name for procedure in base.declared.procedures.values())
    return [name for name in names if (name.span.source.name, name.key) in _ADDED_LATER]


def _check_file(document: tree.Document, base: Program | None, context: Context) -> Program:
    program = None
    with context.checking(document.span):
        program = _check_declarations(merge(document, base, context), context)
        run_lints(Unit(_as_written(program), document, base, context))
    problems = context.problems
    if document.problems or problems or not program:
        found = [*document.problems, *blame(merge_pasted(problems, document), document)]
        raise RuleError(_in_order(explain_unquoted(found, program.declared) if program else found))
    # A base had its own warnings when it was checked.
    own = [warning for warning in context.warnings if _is_in(document, warning)]
    return evolve(program, warnings=tuple(_in_order(own)))


def _is_in(document: tree.Document, problem: Diagnostic) -> bool:
    return problem.span is not None and problem.span.source is document.span.source


def check_partly(document: tree.Document, base: Program | None, limits: Limits) -> Program | None:
    """As much of the program as is sound, for editors. None if the errors are too many."""
    context = Context(limits)
    with context.checking(document.span):
        return _check_declarations(merge(document, base, context), context)
    return None


def check_battle_over(base: Program, node: tree.Battle | tree.Change, limits: Limits) -> Program:
    """The program with one more battle, or one changed, that is in no file."""
    context, declared = Context(limits), base.declared.copy()
    with context.checking(node.span):
        merger = BattleMerger(declared, context)
        merger.take([node])
        merger.finish()
        program = _check_declarations(declared, context)
        if not context.found:
            unit = Unit(program, tree.Document(node.span, ()), base, context)
            context.problems += bare_explosions(unit)
        if not context.problems:
            return evolve(program, warnings=base.warnings)
    raise _typed_wrongly(_in_order(context.problems))


def check_cell(cell: tree.Cell, wanted: Type, what: str, names: Vocabulary, limits: Limits) -> Expr:
    """A value that a caller typed. It may name members, but no define, table or option."""
    context = Context(limits)
    checker = ExpressionChecker(DeclarationChecker(Declarations(), names, context))
    with context.checking(cell.span):
        value = written_value(checker, cell, wanted, what, is_typed=True)
        if not context.problems:
            return value
    raise _typed_wrongly(context.problems)


def _typed_wrongly(problems: list[Diagnostic]) -> RuleError:
    """The text is in no file, so there is nothing for `upgrade` to rewrite."""
    return RuleError(
        evolve(problem, fixes=tuple(evolve(fix, keeps_figures=False) for fix in problem.fixes))
        for problem in problems
    )


def _check_declarations(declared: Declarations, context: Context) -> Program:
    symbols = DeclarationChecker(declared, vocabulary_of(declared), context)
    values = _each(symbols.value, declared.values)
    kinds = _each(symbols.entries.check_kind, declared.kinds)
    table_keys = [key for key, node in declared.functions.items() if isinstance(node, tree.Table)]
    tables = _each(symbols.table, table_keys)
    info = _each(symbols.procedure, declared.procedures)
    written = declared.examples
    examples = _each(lambda n: check_example(symbols, written[n]), range(len(written)))
    _each(symbols.check_function, declared.functions)
    return Program(
        declared,
        symbols.vocabulary,
        {key: symbols.options[key] for key in declared.values if key in symbols.options},
        values,
        kinds,
        tables,
        tuple(symbols.constants),
        {key: each.procedure for key, each in info.items()},
        tuple(examples.values()),
        info,
        frozenset(context.used),
        tuple(context.uses),
    )


def _as_written(program: Program) -> Program:
    """The lints are about lines of steps, and a battle has none."""
    battles = program.battles
    return evolve(program, info={k: each for k, each in program.info.items() if k not in battles})


def _each(check: Callable[[T], R], keys: Iterable[T]) -> dict[T, R]:
    found = {}
    for key in keys:
        with suppress(Abandoned):
            found[key] = check(key)
    return found


def _in_order(problems: list[Diagnostic]) -> list[Diagnostic]:
    distinct = {(problem.span, problem.message): problem for problem in reversed(problems)}
    return sorted(distinct.values(), key=lambda problem: problem.span.start if problem.span else 0)
