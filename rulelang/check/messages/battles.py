"""Mistakes in combatants and battles."""

from collections.abc import Collection, Sequence

from rulelang.check.messages.base import ANYTHING, absent, unknown, where
from rulelang.diagnostics import Diagnostic, Edit, Fix, Span, write
from rulelang.names import counted, listing, nearest
from rulelang.program import merged
from rulelang.program.decisions import Decision
from rulelang.program.declarations import Varying
from rulelang.program.merged import Declarations
from rulelang.program.nodes import Slot
from rulelang.program.roles import field_of, role_of
from rulelang.program.types import Type
from rulelang.syntax import tree
from rulelang.syntax.fixes import Advice, advised, error, new_line, start_of, word_before
from rulelang.syntax.glossary import ROLES

_SAMPLES = '`--side aldric,brenna` or `--side "armor=leather hp=12"`'

# Combatants


def unknown_procedure(name: tree.Name, known: Collection[str]) -> Diagnostic:
    message = f"There is no procedure called `{name.spelling}`."
    hint = "After `for`, name the procedure that is one blow."
    return unknown(
        "unknown-procedure", message, name.span, known, f"{hint} The procedures are", hint
    )


def field_is_a_port(name: tree.Name, procedure: tree.Name) -> Diagnostic:
    message = f"`{name.spelling}` is already a field, since `{procedure.spelling}` declares it."
    hint = "Take this line out. Give it a column, or change its default in the procedure."
    return error("declared-twice", message, name.span, hint)


def no_role(
    column: tree.Name, procedure: merged.Procedure | None, declared: Declarations
) -> Diagnostic | None:
    """For a column that is some procedure's port, but no field. None for any other."""
    key, span = column.key.rpartition(".")[2], column.span
    if not procedure:
        return None
    if not (port := procedure.ports.get(key)):
        return of_another_procedure(key, span, procedure.name, declared)
    owner = f"`{procedure.name.spelling}`"
    if port.role == "output":
        message = f"`{key}` is an output of {owner}, so it can't be given a value."
        return error("no-role", message, span, "Take it out.")
    if role_of(port):
        field = field_of(port).key
        message = f"A combatant's field is named without its role, so `{key}` is `{field}`."
        return error("role-in-field", message, span, write(_last_word(column), field))
    message = f"The input `{key}` of {owner} has no role, so it is the same for everyone."
    if span.source.name == "--side":
        hint = f"Give `{key}=...` outside the sides, or write `attacker` or `defender` before it "
        return error("no-role", message, span, f"{hint}on {where(port.span, span)}.")
    return error(
        "no-role", message, span, *(_marking(role, port, procedure, span) for role in ROLES)
    )


def of_another_procedure(
    key: str, span: Span, procedure: tree.Name, declared: Declarations
) -> Diagnostic | None:
    owners = [
        name
        for name, other in declared.procedures.items()
        if key in other.ports and other.ports[key].role != "output"
    ]
    message = f"`{procedure.spelling}` has no input or track called `{key}`."
    hint = f"It belongs to {listing(owners, 'or')}. Take it out, or use that procedure."
    return error("unknown-input", message, span, hint) if owners else None


def whose(name: tree.Name, paths: Collection[str]) -> Diagnostic | None:
    """For a combatant's field that is named by itself."""
    path = next((each for each in paths if each.endswith(f".{name.key}")), None)
    message = f"Each combatant has its own `{name.key}`."
    fix = write(name.span, path or "", "Say whose, as in {}")
    return error("unknown-input", message, name.span, fix) if path else None


def _marking(role: str, port: tree.Slot, procedure: merged.Procedure, here: Span) -> Fix:
    marked = f"{role} {port.role} {port.name.key}"
    title = f"If it is the {role}'s, mark it `{marked}`"
    if port.span.source is here.source:
        return Fix(title, (Edit(start_of(port.span), f"{role} "),))
    end = Span(here.source, len(here.source.text), len(here.source.text))
    brk = new_line(Span(here.source, 0, 0)).rstrip(" \t")
    lines = f"change procedure {procedure.name.key}:", f"  change {marked}"
    lead = brk * (1 if here.source.text.endswith(brk) else 2)
    return Fix(title, (Edit(end, lead + brk.join(lines) + brk),))


def _last_word(path: tree.Name) -> Span:
    return path.names[-1].span if isinstance(path, tree.Path) else path.span


def one_field_twice(port: Slot, other: Slot, field: str) -> Diagnostic:
    message = f"`{port.key}` and `{other.key}` would both be one role's `{field}`."
    return error("one-field-twice", message, port.name.span, "Give one of them another name.")


def unlike_pair(port: Slot, other: Slot, field: str) -> Diagnostic:
    message = (
        f"`{port.key}` is {port.type.in_words()} and `{other.key}` is {other.type.in_words()}, "
        f"but both are a combatant's `{field}`."
    )
    hint = "Give them the same type, or give one of them another name."
    return error("unlike-pair", message, port.name.span, hint)


def then_misplaced(cell: Span, field: tree.Name) -> Diagnostic:
    message = f"`then` gives a value for each blow, but `{field.spelling}` isn't set for a blow."
    hint = "Give it one value. Only an input that is the attacker's alone can have several."
    return error("then-misplaced", message, cell, hint)


def commas_for_then(cell: tree.Cell, field: tree.Name) -> Diagnostic:
    message = f"`{field.spelling}` takes one value for each blow, with `then` between them."
    fix = write(cell.span, " then ".join(part.span.text for part in cell.parts))
    return error("several-values", message, cell.span, fix)


def unequal_runs(cell: Varying, first: Varying) -> Diagnostic:
    message = (
        f"This has {counted(len(cell.runs), 'blow')}, but `{first.span.brief}` has "
        f"{len(first.runs):,}."
    )
    hint = "Give both a value for each blow, or give one of them a single value for them all."
    return error("unequal-blows", message, cell.span, hint)


def no_one_value(span: Span, name: str, found: Varying) -> Diagnostic:
    why = "depends on values that change in a battle"
    if found.runs or found.rolled:
        why = "differs from blow to blow" if found.runs else "is rolled when a battle starts"
    message = f"`{name}` {why}, so it can't be read as a field."
    hint = "Read it in the procedure, or give it one plain value in its cell."
    return error("no-one-value", message, span, hint)


# Written battles


def said_twice(line: tree.Node) -> Diagnostic:
    if isinstance(line, tree.Side):
        return name_clash(line.name, "a side")
    what = f"`{line.name.spelling}`" if isinstance(line, tree.Binding) else "its order"
    span = line.name.span if isinstance(line, tree.Binding) else line.span
    return error("given-twice", f"This battle already gives {what}.", span, "Take one out.")


def third_side(name: tree.Name, sides: Collection[str]) -> Diagnostic:
    message = f"A battle has two sides, and this one already has {listing(sides)}."
    hint = "Put these combatants on one of them."
    return error("third-side", message, name.span, hint).suggesting(sides)


def side_missing(node: merged.Battle) -> Diagnostic:
    message = f"A battle has two sides, but `{node.name.spelling}` has "
    message += "only one." if node.sides else "none."
    hint = "Add a line for each, such as `side foes: ogre, 2 goblin`."
    return absent("side-missing", message, node.name.span, hint, needs=ANYTHING)


def changed_as_procedure(name: tree.Name) -> Diagnostic:
    message = f"`{name.spelling}` is a battle, which has no steps or inputs of its own."
    hint = "To alter its sides, use `change battle`. To alter its blows, change their procedure."
    return error("battle-as-procedure", message, word_before(name.span) or name.span, hint)


def called(name: tree.Name) -> Diagnostic:
    message = f"`{name.spelling}` is a battle, which a step can't call."
    return error("battle-as-procedure", message, name.span, "Call the procedure of its blows.")


def unknown_combatant(name: tree.Name, found: Sequence[str], declared: Declarations) -> Diagnostic:
    key, span = name.key, name.span
    if found:
        message = f"`{name.spelling}` is an entry of both {listing(found[:2])}."
        return error("ambiguous-name", message, span, "Give one of them another name.")
    kinds = [each for each, kind in declared.kinds.items() if kind.procedure]
    known = [entry for kind in kinds for entry in declared.entries[kind]]
    problem = absent("unknown-combatant", f"There is no combatant called `{span.brief}`.", span)
    holder = next((kind for kind, entries in declared.entries.items() if key in entries), None)
    blows = (k for k, each in declared.procedures.items() if not isinstance(each, merged.Battle))
    blow = next(blows, "attack")
    advice: Advice = f"The combatants are {listing(known, most=12)}."
    if holder and span.source.name == "--side":
        advice = write(span, f"{holder}={key}", f"It is an entry of `{holder}`, so write {{}}")
    elif holder:
        advice = f"Its kind must say what it fights with, as in `kind {holder} for {blow}`."
    elif close := nearest(key, known):
        return problem.offering(close)
    elif not known:
        advice = f"List them in a table, under a line such as `kind fighter for {blow}`."
    return advised(problem, advice)


def other_procedure(name: tree.Name, first: tree.Name, its: str, theirs: str) -> Diagnostic:
    message = f"`{name.spelling}` is for `{its}`, but `{first.spelling}` is for `{theirs}`."
    hint = "All the combatants in a battle must be for one procedure."
    return error("other-procedure", message, name.span, hint)


def name_clash(name: tree.Name, other: str) -> Diagnostic:
    message = f"`{name.key}` is already the name of {other}."
    return error("name-clash", message, name.span, "Give it another name.")


def no_until(battle: Span, procedure: tree.Name) -> Diagnostic:
    message = f"`{procedure.spelling}` has no `until`, so no one would ever be down."
    return error("no-until", message, battle, "Give it one, such as `until hp <= 0`.")


def unmarked_track(battle: Span, port: tree.Slot, procedure: merged.Procedure) -> Diagnostic:
    message = f"The track `{port.name.key}` has no role, so in a battle it would be the defender's."
    return error("no-role", message, battle, *(_marking(r, port, procedure, battle) for r in ROLES))


def unknown_chooser(battle: Span, decision: Decision, known: Sequence[str]) -> Diagnostic:
    message = (
        f"In a battle, a role or a side chooses, but on {where(decision.op.span, battle)} "
        f"`{decision.chooser}` does."
    )
    return error("unknown-chooser", message, battle, f"Make it {listing(known, 'or')}.")


def item_of_no_value(path: tree.Name, key: str) -> Diagnostic:
    message = f"`{key}` has no one value here, so this can't change one item of it."
    hint = "Give every member a value, as in `[head = 2, else = 5]`."
    return error("no-one-value", message, path.span, hint)


def unknown_setting(
    path: tree.Name,
    names: Sequence[str],
    fields: Sequence[str],
    blow: merged.Procedure,
    declared: Declarations,
) -> Diagnostic:
    """`names` has the combatants and their groups."""
    (owner, _, key), span = path.key.rpartition("."), _last_word(path)
    if owner and owner not in names:
        first = path.names[0].span if isinstance(path, tree.Path) else span
        message = f"This battle has no combatant or side called `{owner}`."
        return unknown("unknown-combatant", message, first, names, "It has")
    if isinstance(declared.values.get(key), tree.Slot):
        message = f"`{key}` is an option, which holds for all the rules."
        hint = f"Set it on its own, with `change option`, or with `{key}=...` in a command."
        return error("unknown-input", message, span, hint)
    problem = whose(path, [f"{names[0]}.{field}" for field in fields])
    if problem := problem or no_role(path, blow, declared):
        return problem
    circumstances = [k for k, p in blow.ports.items() if p.role == "input" and not role_of(p)]
    known = list(dict.fromkeys(fields)) if owner else circumstances
    message = f"`{blow.name.spelling}` has no input or track called `{key}`."
    return unknown("unknown-input", message, span, known, "It has", "Take it out.", most=20)


def unlike_fields(name: tree.Name, key: str) -> Diagnostic:
    message = f"These combatants' kinds give `{key}` different types."
    return error("unlike-types", message, name.span, "Give it the same type in each kind.")


def unknown_rank(by: tree.Name, foe: tree.Name, known: Collection[str]) -> Diagnostic:
    message = f"`{foe.spelling}` has no track or field called `{by.span.brief}`."
    return unknown("unknown-field", message, by.span, known, "It has", most=20)


def rank_not_own(by: tree.Name, other: str) -> Diagnostic:
    message = f"`{by.span.brief}` depends on `{other}`, which has a value only during a blow."
    return error("no-one-value", message, by.span, "Pick targets by another track or field.")


def rank_unordered(by: tree.Name, found: Type) -> Diagnostic:
    message = f"`{by.span.brief}` is {found.in_words()}, so none is lowest or highest."
    hint = "Use a number or a choice. A further field of the kind can work one out."
    if found.keys and found.keys.members:
        hint = f"Say which of its values, as in `{by.key}[{found.keys.members[0].key}]`."
    return error("no-order", message, by.span, hint)


def start_not_own(combatant: Span, port: Slot, other: str) -> Diagnostic:
    message = (
        f"`{port.key}` starts from `{other}`, on {where(port.name.span, combatant)}, and a battle "
        "has no one value for that until a blow is struck."
    )
    hint = f"Give `{port.key}` a value here, or let it read only its owner's and unmarked inputs."
    return error("not-one-combatant", message, combatant, hint)


def until_not_own(battle: Span, until: tree.Until, strangers: Sequence[str]) -> Diagnostic:
    message = (
        f"The `until` on {where(until.span, battle)} reads {listing(dict.fromkeys(strangers))}, so "
        "it can't tell whether one combatant is down."
    )
    hint = "Let it read only one role's values that last from blow to blow, and unmarked inputs."
    return error("not-one-combatant", message, battle, hint)


# Sides that a caller typed


def two_sides_needed(spans: Sequence[Span]) -> Diagnostic:
    message = f"A battle has two sides, but this has {len(spans)}."
    hint = f"Give each its own `--side`, as in {_SAMPLES}."
    return Diagnostic("two-sides", message, spans[-1] if spans else None, hint)


def empty_side(span: Span) -> Diagnostic:
    hint = f"Name or describe them, as in {_SAMPLES}. `--side 1` is one with every default."
    return error("empty-side", "This side has no one on it.", span, hint)


def no_value(field: Span) -> Diagnostic:
    message = f"`{field.brief}` has no value."
    return error("missing-value", message, field, "Write one after the `=`, or leave it out.")


def after_targets(rest: Span) -> Diagnostic:
    hint = 'Put the combatants first, as in `--side "aldric, brenna targets random"`.'
    return error("after-targets", "This can't follow the way of targeting.", rest, hint)


def already_a_battle(name: tree.Name) -> Diagnostic:
    message = f"`{name.spelling}` is a battle, and has its sides already."
    return error("two-sides", message, name.span, "Leave out either `-p` or the sides.")


def sides_play_another(span: Span, played: str, asked: str) -> Diagnostic:
    message = f"These combatants are for `{played}`, and not `{asked}`."
    hint = f"Leave out `-p`, or list them under a kind that is `for {asked}`."
    return error("other-procedure", message, span, hint)
