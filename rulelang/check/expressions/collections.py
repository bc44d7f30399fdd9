"""The types of lists, and of values `per` member."""

from collections.abc import Sequence

from rulelang.check import messages
from rulelang.check.expressions.checker import Checker
from rulelang.diagnostics import Span
from rulelang.program import types
from rulelang.program.nodes import Comprehension, Const, Expr, Op, Var
from rulelang.program.opcodes import Opcode
from rulelang.program.types import WHOLE, Type
from rulelang.syntax import tree
from rulelang.syntax.commas import doubtful_numbers


def make_list(checker: Checker, items: list[Expr], span: Span) -> Expr:
    """The items already share a type."""
    made = _list_type(checker, items[0].type if items else types.NOTHING, span)
    checker.context.limit("list_length", len(items), span)
    return Op("list", made, tuple(items), span)


def collection(checker: Checker, node: tree.Collection, hint: Type | None) -> Expr:
    for number in doubtful_numbers(node):
        checker.context.report(messages.calls.comma_in_number(number))
    bindings = [item for item in node.items if isinstance(item, tree.Binding)]
    inner = hint.item if hint and hint.is_sequence else hint
    if not bindings:
        return make_list(checker, checker.alike(node.items, inner), node.span)
    if len(bindings) < len(node.items):
        checker.fail(messages.lists.half_named_list(node.span))
    keys = (hint and hint.keys) or _keys_of(checker, [binding.name for binding in bindings])
    given: dict[str, tree.Expression] = {}

    def add(binding: tree.Binding) -> None:
        if binding.name.key not in keys.positions and binding.name.key != "else":
            checker.fail_unknown(binding.name, keys)
        if given.setdefault(binding.name.key, binding.value) is not binding.value:
            checker.fail(messages.lists.given_twice(binding.name))

    checker.context.each(add, bindings)
    missing = [key for key in keys.positions if key not in given]
    if missing and "else" not in given:
        checker.fail(messages.lists.members_missing(node.span, keys, missing))
    # It stands for each of the rest in turn, and is checked even if there are none.
    nodes = [given.get(key) or given["else"] for key in keys.positions]
    spare = [given["else"]] if "else" in given and not missing else []
    checker.context.count_part(node.span, len(missing))
    values = checker.alike(nodes + spare, inner)[: len(nodes)]
    item = _list_type(checker, values[0].type if values else types.NOTHING, node.span).inner
    return Op("list", Type("per", item, keys), tuple(values), node.span)


def _keys_of(checker: Checker, names: list[tree.Name]) -> Type:
    has_else, keys = any(name.key == "else" for name in names), {name.key for name in names}
    if keys == {"else"}:
        checker.fail(messages.lists.else_alone(names[0]))
    names = [name for name in names if name.key != "else"]
    owners = checker.vocabulary.owners.get(names[0].key, [])
    fitting = (owner for owner in owners if keys - {"else"} <= owner.positions.keys())
    exact = [owner for owner in fitting if has_else or len(owner.members) == len(keys)]
    if len(exact) > 1 or (not exact and len(owners) > 1):
        checker.fail(messages.values.ambiguous(names[0], exact or owners))
    if not owners:
        checker.fail_unknown(names[0], None)
    return (exact or owners)[0]


def _list_type(checker: Checker, item: Type, span: Span) -> Type:
    checker.context.limit("nesting", item.depth + 1, span)
    return types.list_of(item)


def members_of(checker: Checker, owner: Type, span: Span) -> Expr:
    checker.context.limit("list_length", len(owner.members), span)
    return Op("members", types.list_of(owner), (), span)


def run(checker: Checker, node: tree.Binary, hint: Type | None) -> Expr:
    """`1 to 6`, or `thorax to hip`."""

    def check(side: tree.Node, hint: Type | None) -> Expr:
        end = checker.check(side, hint or WHOLE)
        return end if end.type.is_named else checker.convert(end, WHOLE, side.span)

    owner = hint.leaf if hint and hint.leaf.is_named else None
    low, high = checker.alike((node.left, node.right), owner, check)
    item = low.type
    if item.form == "kind":
        checker.fail(messages.lists.run_of_entries(node.span, item))
    if isinstance(low, Const) and isinstance(high, Const) and low.value > high.value:
        if item.is_named:
            checker.fail(messages.lists.backward_run(node, item))
        if (node.left.span.text, node.right.span.text) != ("1", "0"):
            checker.fail(messages.lists.empty_range(node))
    ends = (ordinal(end, node.span) if item.is_named else end for end in (low, high))
    return Op("range", types.list_of(item), tuple(ends), node.span)


def joined(parts: Sequence[Expr], span: Span, by: Opcode = "join") -> Expr:
    """The parts already share a type. Halving keeps a long row of them shallow."""
    if len(parts) == 1:
        return parts[0]
    halves = parts[: len(parts) // 2], parts[len(parts) // 2 :]
    return Op(by, parts[0].type, tuple(joined(half, span, by) for half in halves), span)


def _type_named(checker: Checker, node: tree.Node) -> Type | None:
    return checker.vocabulary.types.get(node.key) if isinstance(node, tree.Name) else None


def items_of(checker: Checker, node: tree.Node, hint: Type | None = None) -> Expr:
    """A list to go through. Here the name of a choice or kind is the list of its members."""
    named = _type_named(checker, node)
    if named and not checker.has_value(named.name):
        return members_of(checker, named, node.span)
    items = checker.check(node, hint)
    if items.type.is_sequence:
        return items
    if named:
        return members_of(checker, named, node.span)
    checker.fail(messages.lists.not_a_list(node.span, items.type, checker.may_roll))


def comprehension(checker: Checker, node: tree.Comprehension, hint: Type | None) -> Expr:
    outer, loops = dict(checker.bound), checker.loops
    args: list[Expr] = []
    named: list[Var | None] = []
    try:
        for clause in node.clauses:
            checker.loops += 1
            checker.context.limit("nesting", checker.loops, clause.span)
            if not clause.name:
                args.append(checker.condition(clause.value))
                named.append(None)
                continue
            args.append(items_of(checker, clause.value))
            item = Var(checker.item_type(args[-1], clause.value.span))
            named.append(item)
            checker.bound[clause.name.key] = clause.name, item
        result = checker.check(node.item, hint.item if hint and hint.is_sequence else None)
    finally:
        checker.bound, checker.loops = outer, loops
    made = _list_type(checker, result.type, node.span)
    return Comprehension(made, (*args, result), node.span, tuple(named))


def position_in(checker: Checker, owner: Type, node: tree.Node, span: Span) -> Expr:
    if not owner.is_sequence:
        checker.fail(messages.lists.no_positions(span, owner))
    position = checker.expect(node, owner.keys or WHOLE)
    if owner.form == "list" and isinstance(position, Const) and position.value < 1:
        checker.fail(messages.lists.position_below_one(node.span))
    return position


def item_at(owner: Expr, position: Expr, span: Span) -> Expr:
    if owner.type.form == "list":
        return Op("item", owner.type.inner, (owner, position), span)
    return Op("member_item", owner.type.inner, (owner, ordinal(position, span)), span)


def with_item(owner: Expr, position: Expr, value: Expr, span: Span) -> Expr:
    if owner.type.form == "list":
        return Op("replace", owner.type, (owner, position, value), span)
    return Op("replace_member", owner.type, (owner, ordinal(position, span), value), span)


def ordinal(member: Expr, span: Span) -> Expr:
    """A member's position from 0."""
    return Op("same" if member.type.form == "choice" else "entry_position", WHOLE, (member,), span)


def index(checker: Checker, node: tree.Index) -> Expr:
    span = node.span
    is_type = _type_named(checker, node.owner)
    owner = items_of(checker, node.owner) if is_type else checker.check(node.owner)
    if owner.type == types.list_of(types.NOTHING):
        checker.fail(messages.lists.always_empty(span))
    return item_at(owner, position_in(checker, owner.type, node.position, span), span)
