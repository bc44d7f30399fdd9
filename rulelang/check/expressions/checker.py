"""Checking against an expected type, which the rule for each sort of expression builds on."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from rulelang.check import messages
from rulelang.check.resolution.scope import Scope
from rulelang.diagnostics import Span
from rulelang.program import types
from rulelang.program.nodes import Expr, Op
from rulelang.program.types import FLAG, TEXT, Type
from rulelang.syntax import tree


class Checker(Scope, ABC):
    @abstractmethod
    def check(self, node: tree.Node, hint: Type | None = None) -> Expr:
        """How a rule checks its operands. The hint chooses among names with several meanings."""

    def expect(self, node: tree.Node, wanted: Type, what: str = "") -> Expr:
        """`what` names the thing that wants this type, for the message."""
        return self.convert(self.check(node, wanted), wanted, node.span, what)

    def peek(self, node: tree.Node) -> Type:
        """The type of something that may yet be read another way."""
        uses = len(self.context.uses)
        found = self.check(node).type
        del self.context.uses[uses:]
        return found

    def condition(self, node: tree.Node) -> Expr:
        return self.expect(node, FLAG)

    def convert(self, expr: Expr, wanted: Type, span: Span, what: str = "") -> Expr:
        found = expr.type
        if found == wanted:
            return expr
        if types.fits(found, wanted):
            if wanted.leaf.form == "dice" and found.leaf.form == "whole":
                return Op("as_dice", wanted, (expr,), span)
            return Op("same", wanted, (expr,), span)
        if wanted.form == "per" and found.depth < wanted.depth and what:
            return Op("fill", wanted, (self.convert(expr, wanted.inner, span, what),), span)
        self.fail(messages.values.wrong_type(span, found, wanted, what, self.may_roll))

    def alike(
        self,
        nodes: Sequence[tree.Node],
        hint: Type | None,
        check: Callable[[tree.Node, Type | None], Expr] | None = None,
    ) -> list[Expr]:
        """Checks values that must share a type. The plain ones settle the unclear ones."""
        check = check or self.check
        found: dict[int, Expr] = {}
        shared = types.NOTHING

        def add(position: int) -> None:
            nonlocal shared
            node = nodes[position]
            like = shared if unclear[position] else types.as_hint(shared, hint)
            expr = found[position] = check(node, like if shared.is_settled else hint)
            joined = types.common(shared, expr.type)
            if joined is None:
                first = nodes[next(iter(found))]
                self.fail(messages.values.unlike(node.span, expr.type, first.span, shared))
            shared = joined

        unclear = [self.is_unclear(node) for node in nodes]
        if all(unclear) and not hint:
            hint = self.shared_owner(nodes)
        self.context.each(add, sorted(range(len(nodes)), key=unclear.__getitem__))
        return [self.convert(found[n], shared, node.span) for n, node in enumerate(nodes)]

    def holds_text(self, name: tree.Node) -> bool:
        """In a column of text, `Heavy` is just a word unless the value of that name is text."""
        return self.peek(name).leaf == TEXT
