"""Procedures: their ports, endings and steps."""

import re

from rulelang.check import messages
from rulelang.check.expressions import slots
from rulelang.check.messages.base import ANYTHING, MissingRoll
from rulelang.check.resolution.context import Abandoned
from rulelang.check.resolution.symbols import SymbolTable
from rulelang.check.statements import blocks
from rulelang.check.statements.procedure import ProcedureChecker
from rulelang.diagnostics import Diagnostic
from rulelang.names import name_key
from rulelang.program import merged
from rulelang.program.info import ProcedureInfo
from rulelang.program.nodes import Ending, Note, Procedure, Tell, Var
from rulelang.syntax import tree


def check_procedure(symbols: SymbolTable, node: merged.Procedure) -> ProcedureInfo:
    checker = ProcedureChecker(symbols, node)
    setters, reported = checker.placement.setters, len(checker.context.problems)
    # `x += 1` gives no first value, so a name with only those is best taken for a typo.
    firsts = (s.statement for found in setters.values() for s in reversed(found))
    checker.set_later = {line.target.key: line for line in firsts if line.operator == "="}
    _declare_ports(checker)
    checker.only_inputs = True
    endings = [found for until in node.untils if (found := _ending(checker, until))]
    checker.only_inputs, checker.may_roll = False, True
    body = [] if node.steps else blocks.modifiers(checker, checker.placement.start)
    for step in node.steps:
        body.append(Tell(Note("step", step.name.span, step.name.spelling, step.description)))
        body += blocks.modifiers(checker, ("before", step.name.key))
        body += blocks.block(checker, step.body or ())
        body += blocks.modifiers(checker, ("after", step.name.key))
    checker.end(None)
    _trace_missing_rolls(checker, reported)
    procedure = Procedure(
        node.name,
        node.description,
        checker.ports,
        tuple(endings),
        tuple(body),
        {key: draws[0] for key, draws in checker.draws.items() if len(draws) == 1},
        {key: len(draws) for key, draws in checker.draws.items() if len(draws) > 1},
        checker.size,
        checker.call_depth,
    )
    lines, calls = tuple(checker.lines), tuple(checker.calls)
    at_end = checker.locals, checker.set_at_end, checker.loop_items
    return ProcedureInfo(node, procedure, checker.placement, lines, calls, *at_end)


def _declare_ports(checker: ProcedureChecker) -> None:
    declared = checker.node.ports
    checker.set_later |= declared
    for key, node in declared.items():
        try:
            if node.role != "output" and isinstance(checker.declared.values.get(key), tree.Slot):
                checker.fail(messages.procedures.port_named_like_option(node))
            checker.only_inputs = node.role != "output"
            port = slots.check_slot(checker, node, f"procedure {checker.node.name.key}")
        except Abandoned:
            checker.declare(node.name, node.role, None)
            checker.context.lose([key])
            continue
        for part in port.formulas:
            checker.count(part, node.span)
        checker.ports[key] = port
        local = checker.declare(node.name, node.role, port.var)
        if port.default or port.role != "output":
            checker.mark_set(local)
        else:
            checker.outputs[port] = local


def _ending(checker: ProcedureChecker, until: tree.Until) -> Ending | None:
    try:
        condition = checker.count(checker.condition(until.condition), until.span)
    except Abandoned:
        checker.context.lose([ANYTHING])
        return None
    return Ending(merged.ending_label(until), condition)


def _trace_missing_rolls(checker: ProcedureChecker, since: int) -> None:
    """Traces "this is dice, but a number is needed" back to the line that left out a `roll`.

    It rewords the problems after the first `since`, and keeps one for each such line.
    """
    kept: list[Diagnostic] = []
    blamed: set[str] = set()
    for problem in checker.context.problems[since:]:
        cause = _cause(checker, problem)
        if not cause:
            kept.append(problem)
        elif cause.target.key not in blamed:
            blamed.add(cause.target.key)
            kept.append(messages.missing_roll.roll_left_out(problem, cause))
    checker.context.problems[since:] = kept
    checker.context.lose(blamed)


def _cause(checker: ProcedureChecker, problem: Diagnostic) -> tree.Assignment | None:
    span = problem.span
    if not isinstance(problem, MissingRoll) or not span:
        return None
    # A field after a dot isn't the value of the same name.
    for key in map(name_key, re.findall(r"(?<![.\w])\w+", span.text)):
        local = checker.locals.get(key)
        if local and isinstance(local.holds, Var) and local.holds.type.form == "dice":
            for _, line in checker.placement.setters.get(key, ()):
                is_above = line.span.source is not span.source or line.span.end <= span.start
                is_formula = not (line.type or isinstance(line.value, tree.Decision))
                if line.target is local.name and is_formula and is_above:
                    return line
    return None
