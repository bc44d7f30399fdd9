"""The rules in force, as their author wrote them: from the checked program back to its syntax."""

from collections.abc import Iterable, Iterator
from itertools import chain

from attrs import evolve

from rulelang.analysis.reachability import Reachability
from rulelang.diagnostics import Span
from rulelang.engine.api.ruleset import Ruleset
from rulelang.program.declarations import Program
from rulelang.program.nodes import Apply, Body, Constant, Expr, Formula, Op, Set
from rulelang.program.traversal import expressions_in, statements_in, walk
from rulelang.program.types import FLAG
from rulelang.syntax import tree


class InForce:
    def __init__(self, rules: Ruleset) -> None:
        self.rules, program = rules, rules.program
        self.uses = {use.span: use for use in program.uses}
        #: Each statement, under the span that its checked form keeps.
        self.written = _statements(program)
        lines = (line for info in program.info.values() for line in info.lines)
        #: The modifier that each line of one belongs to.
        self.modifiers = {line.node.span: line.modifier for line in lines if line.modifier}
        #: Whether any test has been found to go only one way.
        self.has_settled = False
        self._reachability = Reachability(rules.instance)
        self._tests, self._named = _gathered(_tests(program)), _gathered(_named_flags(program))

    def body(self, procedure: str) -> Body:
        """The statements that can run, with each modifier where it applies."""
        whole = self.rules.program.procedures[procedure].body
        body = self._reachability.pruned(whole)
        self.has_settled |= len([*statements_in(body)]) < len([*statements_in(whole)])
        return body

    def untils(self, procedure: str) -> list[tree.Until]:
        """The endings that can come about."""
        written = self.rules.program.declared.procedures[procedure].untils
        return [until for until in written if self.verdict(until.condition) is not False]

    def verdict(self, node: tree.Node) -> bool | None:
        """Whether a flag is always yes or always no. None if it depends, or is no flag."""
        if isinstance(node, tree.Literal):
            return bool(node.value) if node.type == "flag" else None
        flags = self._tests.get(node.span)
        if isinstance(node, tree.Name):
            use = self.uses.get(node.span)
            flags = self._named.get(use.declared.span) if use else None
        verdicts = set(map(self._reachability.verdict, flags or ()))
        holds = verdicts.pop() if len(verdicts) == 1 else None
        self.has_settled |= holds is not None
        return holds

    def settled(self, node: tree.Expression) -> tree.Expression:
        """The expression, less the parts of its outermost logic that make no difference."""
        if (holds := self.verdict(node)) is not None:
            return tree.Literal(node.span, "flag", holds)
        match node:
            case tree.Conditional() if (holds := self.verdict(node.condition)) is not None:
                return self.settled(node.then if holds else node.otherwise)
            case tree.Binary(operator="and" | "or"):
                for side, other in ((node.left, node.right), (node.right, node.left)):
                    if self.verdict(side) == (node.operator == "and"):
                        return self.settled(other)
            case tree.Comprehension():
                verdicts = [None if c.name else self.verdict(c.value) for c in node.clauses]
                if False in verdicts:
                    return tree.Collection(node.span, ())
                kept = (c for c, holds in zip(node.clauses, verdicts, strict=True) if not holds)
                return evolve(node, clauses=tuple(kept))
        return node


def _gathered(flags: Iterable[tuple[Span, Expr]]) -> dict[Span, set[Expr]]:
    """One place may be checked several times, as a formula is for each type of argument."""
    found: dict[Span, set[Expr]] = {}
    for span, flag in flags:
        found.setdefault(span, set()).add(flag)
    return found


def _named_flags(program: Program) -> Iterator[tuple[Span, Expr]]:
    """Each option, define and value that is a flag, under the name that declares it."""
    named: list[tuple[tree.Name, Expr]] = [
        (program.declared.values[key].name, constant) for key, constant in program.values.items()
    ]
    for info in program.info.values():
        named += [(port.name, port.var) for port in info.procedure.ports.values()]
        named += [(n.node.target, n.store.var) for n in info.lines if isinstance(n.store, Set)]
    return ((name.span, value) for name, value in named if value.type == FLAG)


def _statements(program: Program) -> dict[Span, tree.Statement]:
    """A checked statement keeps the span of its line, or of a part such as its condition."""
    return {
        part.span: node
        for procedure in program.declared.procedures.values()
        for node in tree.walk(*procedure.statements)
        if isinstance(node, tree.Statement)
        for part in (node, *tree.children(node))
    }


def _tests(program: Program) -> Iterator[tuple[Span, Expr]]:
    """Each operation that gives a flag. Where one piece of syntax makes several, the outermost."""
    pending = [part for each in program.procedures.values() for part in expressions_in(each)]
    for constant in program.constants:
        pending += [constant.value] if isinstance(constant, Constant) else chain(*constant.cells)
    formulas: set[Formula] = set()
    inner: set[Expr] = set()
    while pending:
        for part in walk(pending.pop()):
            if isinstance(part, Apply) and part.formula not in formulas:
                formulas.add(part.formula)
                pending.append(part.formula.body)
            if isinstance(part, Op) and part.type == FLAG:
                inner.update(a for a in part.args if isinstance(a, Op) and a.span == part.span)
                if part not in inner:
                    yield part.span, part
