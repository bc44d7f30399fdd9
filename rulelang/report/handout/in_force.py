"""Settles the conditions that the options decide, so a handout has only the rules in force."""

from collections.abc import Iterable

from attrs import evolve

from rulelang.analysis.parts import all_expressions, uses_by_span
from rulelang.check.checked import Const, Op
from rulelang.check.operators import COMPARISONS
from rulelang.check.types import FLAG
from rulelang.diagnostics import Span
from rulelang.engine.ruleset import Ruleset
from rulelang.syntax import tree

_FIXED_ROLES = frozenset({"option", "define", "member", "entry"})


def verdict(node: tree.Expression | None) -> bool | None:
    """Whether a settled condition always holds or never does. None if it depends."""
    if node is None:
        return True
    return bool(node.value) if isinstance(node, tree.Literal) and node.type == "flag" else None


class InForce:
    def __init__(self, rules: Ruleset) -> None:
        self.rules = rules
        self.uses = uses_by_span(rules.program)
        self._tests = {
            part.span: part
            for part in all_expressions(rules.program)
            if isinstance(part, Op) and part.name in (*COMPARISONS, "in", "between")
        }
        #: Whether any option has settled a condition yet.
        self.has_settled = False
        #: The flags and members that a value can be, by where it is declared. None stands for any.
        self._possible: dict[Span, set[bool | str | None]] = {}

    def narrow(self, settings: Iterable[tuple[tree.Name, tree.Expression]]) -> None:
        """Takes all the settings of a procedure's values that are in force.

        If an option switches off the only way to a result, the rules for that result go too.
        """
        possible: dict[Span, set[bool | str | None]] = {}
        for name, value in settings:
            use = self.uses.get(name.span)
            if not use or use.role in ("output", "value"):
                declared = use.declared if use else name
                possible.setdefault(declared.span, set()).add(self._constant(self.settled(value)))
        self._possible |= possible

    def settled(self, node: tree.Expression) -> tree.Expression:
        """The expression, less the parts of its logic that the options rule out."""
        match node:
            case tree.Conditional():
                condition = self.settled(node.condition)
                if (holds := verdict(condition)) is None:
                    return evolve(node, condition=condition)
                return self.settled(node.then if holds else node.otherwise)
            case tree.Unary(operator="not"):
                operand = self.settled(node.operand)
                if (holds := verdict(operand)) is None:
                    return evolve(node, operand=operand)
                return tree.Literal(node.span, "flag", not holds)
            case tree.Binary(operator="and" | "or"):
                left, right = self.settled(node.left), self.settled(node.right)
                for side, other in ((left, right), (right, left)):
                    if (holds := verdict(side)) is not None:
                        return other if holds == (node.operator == "and") else side
                return evolve(node, left=left, right=right)
        if self._is_impossible(node):
            return tree.Literal(node.span, "flag", False)
        if (holds := self._decided(node)) is None:
            return node
        self.has_settled = True
        return tree.Literal(node.span, "flag", holds)

    def _constant(self, node: tree.Expression) -> bool | str | None:
        use = self.uses.get(node.span) if isinstance(node, tree.Name) else None
        return use.declared.key if use and use.role == "member" else verdict(node)

    def _is_impossible(self, node: tree.Expression) -> bool:
        wanted: bool | str | None = True
        if isinstance(node, tree.Binary) and node.operator == "==":
            wanted, node = self._constant(node.right), node.left
        use = self.uses.get(node.span) if isinstance(node, tree.Name) else None
        if not use or wanted is None or (use.type == FLAG) != isinstance(wanted, bool):
            return False
        return self._possible.get(use.declared.span, {None}).isdisjoint({None, wanted})

    def _decided(self, node: tree.Expression) -> bool | None:
        setting = self.rules.setting
        if isinstance(node, tree.Name):
            use = self.uses.get(node.span)
            if use and use.role in _FIXED_ROLES and use.type == FLAG:
                return bool(setting.values[self.rules.program.values[node.key]])
        elif isinstance(node, tree.Binary) and node.span in self._tests:
            uses = (self.uses.get(part.span) for part in tree.walk(node))
            roles = {use.role for use in uses if use}
            if "option" in roles and roles <= _FIXED_ROLES:
                found = setting.fold(self._tests[node.span])
                if isinstance(found, Const):
                    return bool(found.value) != (node.operator == "not in")
        return None
