"""Assignments, in steps and in modifiers."""

from collections.abc import Callable

from attrs import evolve

from rulelang.check import messages
from rulelang.check.expressions import calls, collections, operators, slots
from rulelang.check.expressions.checker import Checker
from rulelang.check.resolution.context import Abandoned
from rulelang.check.statements import decisions
from rulelang.check.statements.procedure import ProcedureChecker
from rulelang.program import nodes
from rulelang.program.info import Adjustment, Line, Local, Result
from rulelang.program.nodes import Const, Expr, Op, Statement, Var
from rulelang.program.opcodes import OPCODES
from rulelang.program.traversal import walk
from rulelang.program.types import NUMBER, WHOLE, Type
from rulelang.syntax import tree


def assign(
    checker: ProcedureChecker, node: tree.Assignment, following: Callable[[], list[Statement]]
) -> list[Statement]:
    """`following` checks the modifiers that apply each time this statement runs."""
    key, before = node.target.key, checker.assigned
    try:
        try:
            when = checker.guarded(node.when)
        except Abandoned:
            _unconditional(checker, node, None)  # for mistakes of its own
            raise
        body = _unconditional(checker, node, when)
    except Abandoned:
        # Later lines shouldn't complain about a value that only this mistake left unset.
        if key not in checker.locals and key not in checker.declared.values:
            checker.declare(node.target, "value", None)
        checker.context.lose([key])
        if key in checker.locals:
            checker.mark_set(checker.locals[key])
        following()
        raise
    body += following()
    if not when:
        return body
    checker.assigned = before
    return [nodes.Branch(when, tuple(body))]


def adjust(checker: ProcedureChecker, together: list[Adjustment]) -> list[Statement]:
    modifier, assignment = together[0]
    checker.modifier = modifier
    try:
        if modifier.group:
            return _group(checker, modifier.group, together)
        return assign(checker, assignment, list)
    finally:
        checker.modifier = None


def _unconditional(
    checker: ProcedureChecker, node: tree.Assignment, when: Expr | None
) -> list[Statement]:
    if node.type and (node.operator != "=" or node.positions):
        checker.fail(messages.procedures.type_on_change(node.type.span))
    if isinstance(node.value, tree.Call) and calls.is_procedure_call(checker, node.value):
        return [_call(checker, node, node.value)]
    body: list[Statement] = []
    positions: list[Expr] = []
    subject: Expr
    scope = decisions.scope(checker) if isinstance(node.value, tree.Decision) else ()
    if node.operator == "=" and not node.positions:
        local, var, value = _whole_value(checker, node)
        subject, written, operand = var, value, value
    else:
        local, var = _changeable(checker, node.target)
        owners: list[Expr] = [var]
        for index in node.positions:
            # Held in a value, since it is used twice and may be a roll.
            found = collections.position_in(checker, owners[-1].type, index, node.span)
            if not isinstance(found, Var | Const):
                body.append(nodes.Set(held := Var(found.type), checker.count(found, node.span)))
                found = held
            positions.append(found)
            owners.append(collections.item_at(owners[-1], found, node.span))
        subject = owners.pop()
        value, operand = _changed(checker, node, subject)
        written = value
        for owner, position in zip(reversed(owners), reversed(positions), strict=True):
            value = collections.with_item(owner, position, value, node.span)
    _record_draws(checker, node, value)
    modifier = checker.modifier
    note = nodes.Note(
        "modifier" if modifier else "set",
        node.span,
        var.name,
        node.description or (modifier.description if modifier else ""),
        modifier.name.spelling if modifier else "",
        (written, when) if when else (written,),
        subject,
        tuple(positions),
        checker.is_set(local),
    )
    if isinstance(made := node.value, tree.Decision):
        formulas = tuple(part.span for part in (made.usually, made.options) if part)
        note = evolve(note, scope=scope, formulas=formulas)
    store = nodes.Set(var, value, note)
    checker.add(Line(node, modifier, store, operand, note.was_set, local))
    return [*body, store]


def _whole_value(checker: ProcedureChecker, node: tree.Assignment) -> tuple[Local, Var, Expr]:
    target = node.target
    local = checker.locals.get(target.key)
    if local and not node.type:
        var = _var(checker, local, target)
        if isinstance(node.value, tree.Decision):
            return local, var, decisions.decision(checker, target, node.value, var.type)
        return local, var, checker.expect(node.value, var.type, f"`{target.spelling}`")
    if local and local.role in ("output", "track"):
        checker.fail(messages.procedures.hides_result(target, local.role))
    if not node.type:
        _refuse_constant(checker, target)
    stated = checker.symbols.resolve_type(node.type) if node.type else None
    if isinstance(node.value, tree.Decision):
        value: Expr = decisions.decision(checker, target, node.value, None)
    else:
        value = slots.first_value(checker, target, node.value, stated)
    value = slots.bounded_value(checker, target, node.type, value)
    # The same declaration on both sides of an `if` makes one value.
    held = local.holds if local and not checker.is_set(local) else None
    if local and isinstance(held, Var) and held.type == value.type:
        return local, held, value
    var = Var(value.type, target.spelling)
    return checker.declare(target, "value", var), var, value


def _changed(checker: ProcedureChecker, node: tree.Assignment, current: Expr) -> tuple[Expr, Expr]:
    """The new value, and the formula that is written for it."""
    what = f"`{node.target.spelling}`"
    if node.operator == "=":
        value = checker.expect(node.value, current.type, what)
        return value, value
    if current.type.form == "per":
        checker.fail(messages.procedures.per_needs_member(node, current.type))
    operand = checker.check(node.value, current.type if current.type.is_sequence else NUMBER)
    sides = (current, node.target.span), (operand, node.value.span)
    result = operators.arithmetic(checker, node.operator[0], *sides, node.span)
    return _fitted(checker, node, result, current.type, what), operand


def _fitted(checker: Checker, node: tree.Assignment, value: Expr, held: Type, what: str) -> Expr:
    if (value.type, held) == (NUMBER, WHOLE):
        checker.fail(messages.procedures.change_needs_rounding(node))
    return checker.convert(value, held, node.value.span, what)


def _changeable(checker: ProcedureChecker, target: tree.Name) -> tuple[Local, Var]:
    local = checker.locals.get(target.key)
    if not local:
        _refuse_constant(checker, target)
        checker.explain_unknown(target)
        checker.fail(messages.procedures.nothing_to_change(target, checker.locals))
    var = _var(checker, local, target)
    checker.read(local, target, var)
    return local, var


def _var(checker: ProcedureChecker, local: Local, target: tree.Name) -> Var:
    if local.holds is None:
        raise Abandoned
    if isinstance(local.holds, Result):
        checker.fail(messages.procedures.result_replaced(target, local.holds.procedure.name))
    if local.role == "item":
        checker.fail(messages.procedures.loop_item_set(target))
    checker.note_use(target, local.name, local.role, local.holds.type)
    return local.holds


def _refuse_constant(checker: ProcedureChecker, target: tree.Name) -> None:
    if constant := checker.declared.values.get(target.key):
        checker.fail(messages.procedures.constant_set(target, constant))


def _record_draws(checker: ProcedureChecker, node: tree.Assignment, value: Expr) -> None:
    checker.count(value, node.span)
    sited = [part for part in walk(value) if isinstance(part, nodes.RandomOp)]
    for part in sited:
        part.site.label = node.target.spelling
    draws = [part for part in sited if isinstance(part, nodes.Roll | nodes.Invoke)]
    if not checker.modifier and node.operator == "=" and not node.positions:
        checker.draws.setdefault(node.target.key, []).extend(draws)


def _call(checker: ProcedureChecker, node: tree.Assignment, call: tree.Call) -> Statement:
    target = node.target
    invoke = calls.procedure_call(checker, call)
    procedure, written = invoke.procedure, checker.declared.procedures[call.name.key]
    local = checker.locals.get(target.key)
    held = local and local.holds
    is_same = isinstance(held, Result) and held.procedure is procedure
    if node.operator != "=" or node.positions or node.type or (held and not is_same):
        checker.fail(messages.calls.call_used_whole(call, written))
    _refuse_constant(checker, target)
    if not local or not isinstance(held, Result):
        fields = {
            port.key: Var(port.type, f"{target.spelling}.{port.name.spelling}")
            for port in procedure.with_role("output", "track")
        }
        local = checker.declare(target, "value", held := Result(procedure, fields))
    _record_draws(checker, node, invoke)
    store = nodes.Unpack(held.fields, invoke)
    checker.add(Line(node, checker.modifier, store, invoke, checker.is_set(local), local))
    return store


def _group(
    checker: ProcedureChecker, group: tree.Name, together: list[Adjustment]
) -> list[Statement]:
    """Each member offers an amount. Only the largest bonus and the largest penalty count."""
    first = together[0].assignment
    local, var = _changeable(checker, first.target)
    if not var.type.is_numeric:
        checker.fail(messages.modifiers.group_needs_number(first.target, var.type))
    zero = Const(WHOLE, 0)

    def offer(adjustment: Adjustment) -> tuple[nodes.Set, nodes.Note]:
        modifier, node = adjustment
        when = checker.guarded(node.when)
        amount = _fitted(checker, node, checker.check(node.value, NUMBER), var.type, "")
        _record_draws(checker, node, amount)
        if node.operator == "-=":
            amount = Op("negate", var.type, (amount,), node.span)
        if when:
            amount = Op("if", var.type, (when, amount, zero), node.span)
        offered = Var(var.type)
        about, rule = node.description or modifier.description, modifier.name.spelling
        note = nodes.Note("modifier", node.span, var.name, about, rule, (), offered)
        return nodes.Set(offered, amount), note

    offers = checker.context.each(offer, together)
    amounts: tuple[Expr, ...] = (zero, *(statement.var for statement, _ in offers))
    total: Expr = var
    for extreme in ("max", "min"):
        largest = Op(OPCODES[extreme], var.type, amounts, first.span)
        total = Op("+", var.type, (total, largest), first.span)
    members = tuple(note for _, note in offers)
    note = nodes.Note("group", first.span, var.name, "", group.spelling, (), var, (), True, members)
    store = nodes.Set(var, total, note)
    for (modifier, node), (offered, _) in zip(together, offers, strict=True):
        checker.add(Line(node, modifier, store, offered.value, True, local))
    return [*(statement for statement, _ in offers), store]
