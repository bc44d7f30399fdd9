"""Checks a whole file, over its base if it has one."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain, islice
from typing import TypeVar

from attrs import evolve

from rulelang.check.blame import blame
from rulelang.check.catalog import Catalog, vocabulary_of
from rulelang.check.cells import written_value
from rulelang.check.coverage import missing_keys
from rulelang.check.examples import check_example
from rulelang.check.idle import report_unread, warnings_of
from rulelang.check.lost_effects import LostEffects
from rulelang.check.merge import merge
from rulelang.check.scope import Scope
from rulelang.check.session import Abandoned, Session, TooManyProblems
from rulelang.check.timing import untimed_defaults
from rulelang.diagnostics import Diagnostic, RuleError
from rulelang.limits import Limits, OverLimit
from rulelang.program.declarations import Program, Vocabulary
from rulelang.program.merged import Declarations
from rulelang.program.nodes import Expr
from rulelang.program.types import Type
from rulelang.syntax import tree
from rulelang.syntax.parsing.parser import MOST_PROBLEMS

T = TypeVar("T")
R = TypeVar("R")


def check_document(document: tree.Document, base: Program | None, limits: Limits) -> Program:
    """Raises a `RuleError` with every independent mistake."""
    session = Session(limits, document.lost_names if document.problems else None)
    program = None
    try:
        program = check_book(document, merge(document, base, session), session, base)
    except TooManyProblems:
        pass
    except OverLimit as fault:
        raise fault.at(document.span) from None
    problems = session.problems
    if document.problems or problems or not program:
        raise RuleError(_in_order([*document.problems, *blame(problems, document)]))
    return program


def check_cell(cell: tree.Cell, wanted: Type, what: str, names: Vocabulary, limits: Limits) -> Expr:
    """A value that a caller typed. It may name members, but no define, table or option."""
    session = Session(limits)
    with suppress(Abandoned, TooManyProblems):
        value = written_value(
            Scope(Catalog(Declarations(), names, session)), cell, wanted, what, is_typed=True
        )
        if not session.problems:
            return value
    # The value is in no file, so there is nothing for `upgrade` to rewrite.
    raise RuleError(
        evolve(problem, fixes=tuple(evolve(fix, keeps_figures=False) for fix in problem.fixes))
        for problem in session.problems
    )


def check_book(
    document: tree.Document, declared: Declarations, session: Session, base: Program | None = None
) -> Program:
    """As much of the program as is sound. The session has the mistakes."""
    catalog = Catalog(declared, vocabulary_of(declared), session)
    values = _each(catalog.value, declared.values)
    kinds = _each(catalog.entries.check_kind, declared.kinds)
    table_keys = [key for key, node in declared.functions.items() if isinstance(node, tree.Table)]
    tables = _each(catalog.table, table_keys)
    checked_procedures = _each(catalog.procedure, declared.procedures)
    examples = _each(
        lambda n: check_example(catalog, declared.examples[n]), range(len(declared.examples))
    )
    _each(catalog.check_function, declared.functions)
    report_unread(catalog, document)
    for key, procedure in () if document.problems or session.found else checked_procedures.items():
        scope, earlier = catalog.procedure_scopes[key], base.procedures.get(key) if base else None
        lost = LostEffects(scope, procedure, earlier, document)
        for problem in chain(untimed_defaults(scope, procedure), lost):
            session.report(problem)
    if not (document.problems or session.found):
        gaps = missing_keys(
            catalog.constants, kinds.values(), checked_procedures.values(), session.limits
        )
        session.warnings += islice(gaps, MOST_PROBLEMS)
    program = Program(
        declared,
        catalog.vocabulary,
        {key: catalog.options[key] for key in declared.values if key in catalog.options},
        values,
        kinds,
        tables,
        tuple(catalog.constants),
        checked_procedures,
        tuple(examples.values()),
        tuple(_in_order(warnings_of(catalog, document))),
        tuple(session.uses),
    )
    for check in session.afterwards:
        check(program, session)
    return program


def _each(check: Callable[[T], R], keys: Iterable[T]) -> dict[T, R]:
    found = {}
    for key in keys:
        with suppress(Abandoned):
            found[key] = check(key)
    return found


def _in_order(problems: list[Diagnostic]) -> list[Diagnostic]:
    distinct = {(problem.span, problem.message): problem for problem in reversed(problems)}
    return sorted(distinct.values(), key=lambda problem: problem.span.start if problem.span else 0)
