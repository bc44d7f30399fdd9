"""A battle that a caller makes up, or whose order it changes."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from attrs import evolve

from rulelang.check import messages
from rulelang.check.battles.sides import read_sides
from rulelang.check.driver import check_battle_over
from rulelang.diagnostics import RuleError, Source, Span
from rulelang.engine.api.ruleset import Pipeline, Ruleset
from rulelang.names import name_key
from rulelang.program.declarations import Program
from rulelang.syntax import phrases, tree
from rulelang.syntax.glossary import ORDERS

#: The sides, the order, and the procedure or battle.
_Request = tuple[tuple[str, ...], str | None, str | None]


def with_sides(
    ruleset: Ruleset, sides: Sequence[str], order: str | None = None, procedure: str | None = None
) -> Pipeline:
    """The battle between two sides, `a` and `b`. With none, `procedure` names a written battle."""
    picked = ruleset[procedure] if procedure else ruleset.default
    is_battle = picked.name in ruleset.program.battles
    if is_battle and sides:
        raise RuleError(messages.battles.already_a_battle(picked.procedure.name))
    if is_battle and not order:
        return picked
    request = tuple(sides), order, picked.name if procedure else None
    program, name = _checked(ruleset, request)
    return _Extended(ruleset, request, program, ruleset.given_options)[name]


def _checked(ruleset: Ruleset, request: _Request) -> tuple[Program, str]:
    (sides, order, key), program, limits = request, ruleset.program, ruleset.limits
    lines: tuple[tree.Order, ...] = ()
    if order:
        span = Span(Source("--order", order), 0, len(order))
        word = tree.Name(span, name_key(order), order)
        lines = (tree.Order(span, phrases.one_of(word, ORDERS, "order")),)
    if key and key in program.battles:
        name = program.battles[key].name
        change = tree.Change(name.span, tree.Battle(name.span, name, "", lines))
        return check_battle_over(program, change, limits), key
    node = read_sides(sides, key, program.declared, limits)
    program = check_battle_over(program, evolve(node, lines=node.lines + lines), limits)
    if key not in (None, played := program.battles[node.name.key].blow.name.key):
        raise RuleError(messages.battles.sides_play_another(node.span, played, str(key)))
    return program, node.name.key


class _Extended(Ruleset):
    """Its battle is in none of its files, so a copy has to make it again."""

    def __init__(
        self, base: Ruleset, request: _Request, program: Program, options: Mapping[str, Any]
    ) -> None:
        super().__init__(base.name, base.documents, program, options, base.limits, base.extended)
        self._base, self._request = base, request

    def with_options(self, options: Mapping[str, Any] | None) -> Ruleset:
        if not options:
            return self
        chosen = self.given_options | self.instance.reader.by_key(options, "options")
        return _Extended(self._base, self._request, self.program, chosen)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self._base, self._request, self.given_options)


_remembered = lru_cache(maxsize=16)(_checked)


def _unpickled(base: Ruleset, request: _Request, options: Mapping[str, Any]) -> Ruleset:
    return _Extended(base, request, _remembered(base, request)[0], options)
