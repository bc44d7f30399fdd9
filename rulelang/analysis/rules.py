"""The rules that can be left out one at a time, and a ruleset without one of them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from attrs import evolve

from rulelang.diagnostics import Fault, Span
from rulelang.engine.api.ruleset import Ruleset, build_ruleset
from rulelang.names import one_line, shorten
from rulelang.program import merged
from rulelang.syntax import tree

#: Gives what stands in a node's place: itself, another, or in a list, None for nothing.
Rewrite = Callable[[tree.Node], tree.Node | None]


class Rule(NamedTuple):
    """A line of a modifier, a branch, or a row of a table."""

    #: The key of the modifier, step, formula or table that holds it.
    owner: str
    #: Such as "the modifier `shield`".
    title: str
    #: Where it starts.
    span: Span
    node: tree.Node
    #: Whether it is the `else` of its node.
    is_otherwise: bool = False

    @property
    def key(self) -> tuple[int, bool]:
        """Trees compare by meaning, and two rules may say the same."""
        return id(self.node), self.is_otherwise

    def without(self, node: tree.Node) -> tree.Node | None:
        if node is not self.node:
            return node
        return None if isinstance(node, tree.Row) else self.unless(node, _flag(node, True))

    def unless(self, node: Any, off: tree.Expression) -> tree.Node:
        """Its node with a switch on it. The condition stays, so its names are still in use."""
        span, part = node.span, "when" if isinstance(node, tree.Assignment) else "condition"
        test, sign = (off, "or") if self.is_otherwise else (tree.Unary(span, "not", off), "and")
        condition = tree.Binary(span, test, sign, getattr(node, part) or _flag(node, True))
        switched: tree.Node = evolve(node, **{part: condition})
        return switched


def _flag(node: tree.Node, value: bool) -> tree.Literal:
    return tree.Literal(node.span, "flag", value)


def rules_of(procedure: merged.Procedure) -> Iterator[Rule]:
    """Each comes before any that it holds."""
    for step in procedure.steps:
        yield from _branches(step.name, step.body or ())
    for modifier in (each.declaration for each in procedure.modifiers.values()):
        yield from _branches(modifier.name, modifier.body, is_modifier=True)


def rules_in(ruleset: Ruleset) -> list[Rule]:
    declared = ruleset.program.declared
    found = [rule for procedure in declared.procedures.values() for rule in rules_of(procedure)]
    for function in declared.functions.values():
        if isinstance(function, tree.Define):
            found += _branches(function.name, [function.value])
            continue
        for row in function.rows[1:]:
            title = f"the row `{one_line(row.cells[0].text, 30)}` of `{function.name.key}`"
            found.append(Rule(function.name.key, title, row.span, row))
    return found


def _branches(
    owner: tree.Name, roots: Sequence[tree.Node], is_modifier: bool = False
) -> Iterator[Rule]:
    name = f"`{shorten(owner.key)}`"
    for node in tree.walk(*roots):
        if isinstance(node, tree.Assignment) and (is_modifier or node.when):
            title = f"the modifier {name}" if is_modifier and not roots[1:] else f"a rule of {name}"
            if not node.for_the_record:
                yield Rule(owner.key, title, node.span, node)
        elif isinstance(node, tree.If | tree.Conditional):
            for holds, side in ((False, node.then), (True, node.otherwise)):
                first = side[0] if isinstance(side, tuple) and side else side
                # An `else if` is tried as a branch of its own.
                if isinstance(first, tree.Node) and not (holds and type(first) is type(node)):
                    yield Rule(owner.key, f"a branch of {name}", first.span, node, holds)


def rule_at(ruleset: Ruleset, place: str) -> Rule:
    """The place is `LINE` or `LINE:COLUMN`, after `FILE:` unless it is in the top file."""
    wanted = place.removeprefix(f"{ruleset.documents[-1].span.source.name}:")
    for rule in rules_in(ruleset):
        if f"{place_of(rule, ruleset, has_column=True)}:".startswith(f"{wanted}:"):
            return rule
    raise Fault(
        "no-such-rule",
        f"No rule that can be left out starts at `{shorten(place)}`.",
        "Give the line of a modifier's rule, of a rule with `when`, of a table's row, or of the "
        "first rule under an `if` or `else`. For a base, write FILE:LINE.",
    ).at(None)


def place_of(rule: Rule, ruleset: Ruleset, has_column: bool = False) -> str:
    span = rule.span
    is_own = span.source is ruleset.documents[-1].span.source
    return f"{span.source.name}:" * (not is_own) + f"{span.line}" + f":{span.column}" * has_column


def rewritten(ruleset: Ruleset, rewrite: Rewrite) -> Ruleset:
    """It has no examples, and its options have their defaults."""

    def copy(part: Any) -> Any:
        if isinstance(part, tuple):
            items = [each for each in map(copy, part) if each is not _GONE]
            is_same = len(items) == len(part) and all(map(lambda a, b: a is b, items, part))
            return part if is_same else tuple(items)
        if not isinstance(part, tree.Node) or isinstance(part, tree.EntryTable | tree.Name):
            return part
        if isinstance(part, tree.Example) or (node := rewrite(part)) is None:
            return _GONE
        own = {name: getattr(node, name) for name in node.__match_args__}
        changed = {name: new for name, old in own.items() if (new := copy(old)) is not old}
        return evolve(node, **changed) if changed else node

    documents = list(map(copy, ruleset.documents))
    return build_ruleset(ruleset.name, documents, ruleset.limits, ruleset.extended)


_GONE = object()
