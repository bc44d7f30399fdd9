"""The fields of entries: their values, and which of them the rules read."""

from collections.abc import Iterable
from typing import Any

from rulelang.engine.api.ruleset import Ruleset
from rulelang.program.declarations import Program
from rulelang.program.nodes import Apply, Constant, FieldRef, Invoke, Lookup, Op, Procedure, Slot
from rulelang.program.traversal import expressions_in


def values_of(rules: Ruleset, kind: str) -> dict[str, dict[str, Any]]:
    """Each entry's fields, as the engine holds them."""
    fields = rules.program.kinds[kind].fields
    return {e.key: dict(zip(fields, e.values, strict=True)) for e in rules.instance.entries[kind]}


def unread_fields(program: Program) -> dict[str, list[Slot]]:
    """By kind. A combatant's inputs and tracks count as read, since any battle may have it."""
    read = fields_read(program, program.procedures.values())
    return {
        name: [
            slot
            for key, slot in kind.fields.items()
            if (name, key) not in read and not program.declared.kinds[name].fields[key].combatant
        ]
        for name, kind in program.kinds.items()
    }


def fields_read(program: Program, procedures: Iterable[Procedure]) -> set[tuple[str, str]]:
    """The kind and key of each that these procedures can reach, under any options."""
    owners = {
        constant: (name, key)
        for name, kind in program.kinds.items()
        for entry in kind.entries
        for key, constant in zip(kind.fields, entry, strict=True)
    }
    found: set[tuple[str, str]] = set()
    pending: list[Any] = list(procedures)
    seen: set[Any] = set()
    while pending:
        if (part := pending.pop()) in seen:
            continue
        seen.add(part)
        pending += part.args if isinstance(part, Op) else ()
        match part:
            case Procedure():
                pending += expressions_in(part)
            case Constant():
                found.update([owners[part]] if part in owners else ())
                pending.append(part.value)
            case FieldRef():
                kind = program.kinds[part.args[0].type.name]
                key = kind.type.name, list(kind.fields)[part.position]
                pending += [entry[part.position] for entry in kind.entries if key not in found]
                found.add(key)
            case Apply():
                pending.append(part.formula.body)
            case Lookup() if part.table not in seen:
                seen.add(part.table)
                pending += [cell for row in part.table.cells for cell in row]
            case Invoke():
                pending.append(part.procedure)
    return found
