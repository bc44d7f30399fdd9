"""Says what is wrong with the names and values that a caller gave."""

from collections.abc import Iterator
from contextlib import contextmanager

from rulelang.diagnostics import Diagnostic, RuleError
from rulelang.names import listing, nearest, shorten, suggestion
from rulelang.program.decisions import decisions_named
from rulelang.program.declarations import Program
from rulelang.program.nodes import Procedure
from rulelang.program.paths import field_named, whole_key

MOST_TOLD = 20


class Problems:
    """What is wrong with each of the values that a caller gave, to be told all at once."""

    def __init__(self) -> None:
        self.found: list[Diagnostic] = []

    @contextmanager
    def noting(self, name: str) -> Iterator[None]:
        """A limit ends the search, as do too many problems."""
        try:
            yield
        except RuleError as error:
            self.found += error.about(name)
            if type(error) is not RuleError or len(self.found) >= MOST_TOLD:
                error.diagnostics = tuple(self.found)
                raise


def unknown_option(key: str, program: Program) -> Diagnostic:
    owner, dot, field = key.rpartition(".")
    hint = f"{suggestion(key, program.options)} The options are {listing(program.options)}."
    if dot and (close := _entries_near(program, owner, field)):
        hint = close
    elif not program.options:
        hint = "There are none."
    message = f"There is no option called `{shorten(key)}`."
    return Diagnostic("unknown-option", message, None, hint.strip(), name=key)


def _entries_near(program: Program, entry: str, field: str) -> str:
    kinds = [kind for kind in program.kinds.values() if field in kind.fields]
    close = nearest(entry, (key for kind in kinds for key in kind.type.positions))
    return f"Did you mean {listing((f'{key}.{field}' for key in close), 'or')}?" * bool(close)


def unknown_input(key: str, procedure: Procedure, program: Program) -> Diagnostic:
    slots = [port.key for port in procedure.with_role("input", "track")]
    close = suggestion(key, [*slots, *procedure.aliases])
    has = f"Its inputs and tracks are {listing(slots)}." if slots else "There are none."
    others = [name for name, other in program.procedures.items() if key in other.settable]
    if whole_key(key) in program.options or field_named(program, whole_key(key)):
        what = "an option" if whole_key(key) in program.options else "a value in an entry"
        hint = f"It is {what}, so it goes in `options` when the rules are loaded."
    elif key in procedure.fixable:
        hint = f"It is a roll, so it goes in `rolled`. In a command, write `--rolled {key}=...`."
    elif decisions_named(procedure, key):
        hint = "It is a decision, so it goes in `chosen`."
        hint += f" In a command, write `--chosen {key}=...`."
    elif paths := [each for each in slots if each.endswith(f".{key}")]:
        hint = f"Each combatant has its own. Say whose, as in `{paths[0]}`."
    elif others:
        hint = f"It belongs to {listing(others, 'or')}. In a command, add `-p {others[0]}`."
    else:
        entries = _entries_near(program, *key.rsplit(".", 1)) if "." in key else ""
        hint = f"{close or entries or suggestion(key, program.options)} {has}".strip()
    message = f"`{procedure.name.spelling}` has no input or track called `{shorten(key)}`."
    return Diagnostic("unknown-input", message, procedure.name.span, hint)
