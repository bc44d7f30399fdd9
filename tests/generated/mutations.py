"""Small edits to generated programs. Each gives the edited program, or None if it has no place."""

import copy
import random
from dataclasses import replace

from generated.pieces import binary, literal
from generated.trees import (
    SIZES,
    Assign,
    Modifier,
    Slot,
    file_of,
    parts_of,
    statements_in,
    text_of,
)

MUTATIONS = {}


def mutation(edit):
    MUTATIONS[edit.__name__] = edit
    return edit


def mutated(program, name, seed):
    """The texts of the program before and after, or None. A house rule extends "base"."""
    rng, old = random.Random(seed), copy.deepcopy(program)
    if name in ("modifiers_reordered", "modifier_regrouped", "house_rule"):
        _add_modifiers(old, rng)
    elif name.startswith(("entr", "table", "rows", "fields", "untils", "members")):
        _add_readers(old, rng)
    new = copy.deepcopy(old)
    # The last procedure is `main`, and a helper matters only where it is called.
    procedures = list(new.procedures.values())
    result = MUTATIONS[name](new, rng.choice([*procedures, *procedures[-1:] * 3]), rng)
    after = result if isinstance(result, str) else file_of(new)
    return (file_of(old), after) if after != file_of(old) else None


def _add_modifiers(program, rng):
    """Several at one place whose order may matter, with groups that span two values."""
    main = program.procedures["main"]
    main.ports += [Slot("output", name, "whole", literal(3)) for name in ("left", "right")]
    for number, group in enumerate(("morale", rng.choice((None, "morale")), "morale", None, None)):
        sign = rng.choice(("+=", "-=")) if group else rng.choice(("*=", "*=", "+="))
        target = rng.choice(("left", "right", "right", "right")) if number else "left"
        change = Assign(target, sign, literal(number + 2))
        main.modifiers.append(Modifier(f"extra{number}", [change], None, group))


def _add_readers(program, rng):
    """Few programs would otherwise show a change to their data, or to the order of endings."""
    main = program.procedures["main"]
    if main.untils:
        main.untils["spent"] = binary("<", ("name", "hp"), literal(1))
    readings = ["rank(medium)"]
    if program.entries:
        main.ports.append(
            Slot("input", "worn", "gear", ("name", rng.choice(list(program.entries))))
        )
        readings += [
            "worn.soak",
            "worn.bulk",
            "rank(worn)",
            "sum([band(n) + cross(n, small) for n in -1 to 3])",
        ]
    total = " + ".join(each for each in readings if rng.random() < 0.8) or "0"
    main.ports.append(Slot("output", "reading", "whole", ("name", total)))


def _swap(items, rng):
    if len(items) > 1:
        at = rng.randrange(len(items) - 1)
        items[at : at + 2] = items[at + 1], items[at]
    return items


def _swapped(mapping, rng):
    return dict(_swap(list(mapping.items()), rng))


def _one_more(value):
    return binary("+", value, literal(1))


@mutation
def modifiers_reordered(program, _, rng):
    modifiers = program.procedures["main"].modifiers
    # Those after the first two, so that a group often keeps its place and moves only in part.
    modifiers[-3:] = rng.sample(modifiers[-3:], 3)


@mutation
def modifier_regrouped(program, _, rng):
    modifier = rng.choice(program.procedures["main"].modifiers[-5:])
    modifier.group = None if modifier.group else "luck"


@mutation
def modifier_moved(_, procedure, rng):
    if procedure.modifiers:
        place = rng.choice(("before", "after")), rng.choice(list(procedure.steps))
        rng.choice(procedure.modifiers).place = place


@mutation
def steps_reordered(_, procedure, rng):
    procedure.steps = _swapped(procedure.steps, rng)


@mutation
def statements_reordered(_, procedure, rng):
    _swap(rng.choice(list(procedure.steps.values())), rng)


@mutation
def ports_reordered(_, procedure, rng):
    _swap(procedure.ports, rng)


@mutation
def untils_reordered(program, _, rng):
    main = program.procedures["main"]
    main.untils = _swapped(main.untils, rng)


@mutation
def entries_reordered(program, _, rng):
    program.entries = _swapped(program.entries, rng)


@mutation
def fields_reordered(program, _, rng):
    _swap(program.fields, rng)


@mutation
def rows_reordered(program, _, rng):
    if program.tables:
        _swap(rng.choice(list(program.tables.values())).rows, rng)


@mutation
def declarations_reordered(program, _, rng):
    _swap(program.options, rng)
    program.formulas = _swapped(program.formulas, rng)
    program.tables = _swapped(program.tables, rng)


@mutation
def members_reordered(program, _, rng):
    return file_of(program).replace(", ".join(SIZES), ", ".join(_swap(list(SIZES), rng)), 1)


@mutation
def table_cell_changed(program, _, rng):
    if program.tables:
        _, cells = rng.choice(program.tables[rng.choice(("band", "cross"))].rows)
        cells[0] = literal(17)


@mutation
def entry_cell_changed(program, _, rng):
    if program.entries:
        rng.choice(list(program.entries.values()))[1]["soak"] = literal(17)


@mutation
def bound_changed(_, procedure, rng):
    if ports := [port for port in procedure.ports if port.type == "whole"]:
        setattr(rng.choice(ports), rng.choice(("low", "high")), literal(rng.randint(-1, 4)))


@mutation
def default_changed(program, procedure, rng):
    slots = [*program.options, *program.fields, *procedure.ports]
    if slots := [slot for slot in slots if slot.type == "whole" and slot.default]:
        slot = rng.choice(slots)
        slot.default = _one_more(slot.default)


@mutation
def formula_changed(program, _, rng):
    if formulas := [each for each in program.formulas.values() if each.type == "whole"]:
        formula = rng.choice(formulas)
        formula.body = _one_more(formula.body)


@mutation
def literal_changed(_, procedure, rng):
    bodies = [*procedure.steps.values(), *(modifier.body for modifier in procedure.modifiers)]
    found = [
        (statement, part)
        for body in bodies
        for statement in statements_in(body)
        if isinstance(statement, Assign)
        for part in parts_of(statement.value)
        if part[0] == "literal" and type(part[1]) is int and part[2].isdigit()
    ]
    if found:
        statement, old = rng.choice(found)

        def rewritten(part):
            if part is old:
                return literal(old[1] + 1)
            is_leaf = not isinstance(part, tuple) or part[0] == "literal"
            return part if is_leaf else tuple(map(rewritten, part))

        statement.value = rewritten(statement.value)


@mutation
def layout_changed(program, _, rng):
    lines = file_of(program).replace(" == ", "  ==  ").replace("output ", "OUTPUT ").splitlines()
    return "".join(line + rng.choice(("\n", "\n\n", "  # A note\n")) for line in lines)


@mutation
def house_rule(program, _, rng):
    """One that says again what the base says, or nearly."""
    main = program.procedures["main"]
    modifier, port = rng.choice(main.modifiers[-5:]), replace(main.ports[-1])
    (change,) = modifier.body
    amount = text_of(rng.choice((change.value, _one_more(change.value))))
    head = f"modifier {modifier.name}" + f" as {modifier.group}" * bool(modifier.group)
    again = f"{head}: {change.name} {change.sign} {amount}"
    first, *_, last = [*main.steps, *main.steps][: max(2, len(main.steps))]
    lines = rng.choice(
        (
            [f"change {again}"],
            [f"remove modifier {modifier.name}", again],
            [f"remove modifier {modifier.name}"],
            [f"change output {port.name} = {rng.choice((3, 4))}"],
            [f"change step {last} {rng.choice(('before', 'after'))} {first}"],
        )
    )
    # A base's examples don't count as reading a house rule's values.
    examples = file_of(program).split("\nexample ")[1:]
    kept = "".join("example " + each.split("\nprocedure ")[0] + "\n" for each in examples)
    return 'extends "base"\nchange procedure main:\n  ' + "\n  ".join(lines) + "\n" + kept
