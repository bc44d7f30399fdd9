"""Which of the old rules' examples the new rules break."""

from collections.abc import Iterable, Sequence
from typing import Literal

from attrs import evolve, frozen

from rulelang.analysis.examples import run_examples
from rulelang.check.driver import check_document
from rulelang.diagnostics import Diagnostic, LimitError, RuleError, Span
from rulelang.engine.api.ruleset import Ruleset
from rulelang.limits import Meter
from rulelang.program.declarations import Program
from rulelang.syntax import tree

#: One "no longer fits" if it names what is gone.
_State = Literal["fails", "no longer fits", "failed before too"]


@frozen
class Broken:
    title: str
    span: Span
    state: _State
    reason: Diagnostic


@frozen
class ExampleReport:
    total: int
    broken: Sequence[Broken]
    #: Why they couldn't be run, if a limit stopped them.
    not_run: str = ""


def old_examples_in(new: Ruleset, old: Ruleset, meter: Meter) -> ExampleReport:
    total = len(old.program.examples)
    try:
        return ExampleReport(total, _broken(new, old, meter))
    except LimitError as error:
        return ExampleReport(total, [], error.diagnostics[0].message)


def _broken(new: Ruleset, old: Ruleset, meter: Meter) -> list[Broken]:
    nodes, checked = old.program.declared.examples, old.program.examples
    # One that names no procedure means the old first one, wherever that stands now.
    fitting = {
        number: evolve(node, procedure=evolve(example.procedure.name, span=example.span))
        for number, (node, example) in enumerate(zip(nodes, checked, strict=True))
    }
    broken: list[Broken] = []
    failures: dict[int, Diagnostic] = {}
    while fitting:
        document = tree.Document(old.documents[-1].span, tuple(fitting.values()))
        try:
            program = check_document(document, new.program, new.limits)
        except LimitError:
            raise
        except RuleError as error:
            for n, why in _blamed(fitting, error).items():
                broken.append(Broken(nodes[n].title, fitting.pop(n).span, "no longer fits", why))
        else:
            failures = _failures(new, program, fitting, meter)
            break
    again = evolve(old.program, examples=tuple(checked[number] for number in failures))
    failed_before = _failures(old, again, failures, meter) if failures else {}
    for n, why in failures.items():
        state: _State = "failed before too" if n in failed_before else "fails"
        broken.append(Broken(nodes[n].title, nodes[n].span, state, why))
    return sorted(broken, key=lambda each: each.span.start)


def _failures(
    rules: Ruleset, program: Program, numbers: Iterable[int], meter: Meter
) -> dict[int, Diagnostic]:
    """`program` is the rules with other examples, which have these numbers."""
    verdicts = run_examples(
        Ruleset(rules.name, rules.documents, program, None, rules.limits), meter
    )
    return {n: v.diagnostics[0] for n, v in zip(numbers, verdicts, strict=True) if not v.passed}


def _blamed(examples: dict[int, tree.Example], error: RuleError) -> dict[int, Diagnostic]:
    """Each example's first mistake. One that lies in none of them is laid on them all."""
    found = {
        number: problem
        for problem in reversed(error.diagnostics)
        for number, node in examples.items()
        if (at := problem.span)
        and at.source is node.span.source
        and node.span.start <= at.start < node.span.end
    }
    return found or dict.fromkeys(examples, error.diagnostics[0])
