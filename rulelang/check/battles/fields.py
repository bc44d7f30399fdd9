"""A procedure's inputs and tracks, seen as the fields of a combatant."""

from collections.abc import Iterable
from functools import partial

from attrs import frozen

from rulelang.check import messages
from rulelang.check.expressions import slots
from rulelang.check.expressions.cells import written_value
from rulelang.check.expressions.checker import Checker
from rulelang.check.expressions.signed_names import with_signed_names
from rulelang.check.resolution.context import Abandoned, Context
from rulelang.check.resolution.symbols import SymbolTable
from rulelang.program.declarations import Varying
from rulelang.program.info import ProcedureInfo
from rulelang.program.nodes import Constant, Expr, Slot, Var
from rulelang.program.roles import field_of, ports_by_field, role_of, shared_default
from rulelang.program.traversal import reads
from rulelang.program.types import TEXT
from rulelang.syntax import tree
from rulelang.syntax.parsing.cells import split_at_then


@frozen(eq=False)
class Field:
    name: tree.Name
    #: What it fills in each role, a track first. A circumstance has the one role "".
    ports: dict[str, Slot]
    #: It reads the procedure's own values, with the combatant in the first of those roles.
    default: Expr | None
    #: Whether the default is worked out just once, as a track's is.
    is_at_start: bool

    @property
    def role(self) -> str:
        return next(iter(self.ports))

    @property
    def port(self) -> Slot:
        return self.ports[self.role]

    @property
    def bounds(self) -> tuple[Expr | None, Expr | None]:
        """Those that read nothing of a run. Each blow tests them all."""
        ends = self.port.low, self.port.high
        low, high = (end if end and not reads(end) else None for end in ends)
        return low, high


class Sheet:
    """What a battle needs to know of each combatant, and of the circumstances."""

    def __init__(self, info: ProcedureInfo, context: Context) -> None:
        node, ports = info.node, info.procedure.ports
        if ports.keys() != node.ports.keys() or len(info.procedure.endings) != len(node.untils):
            raise Abandoned
        self.info, self.procedure = info, info.procedure
        self.fields: dict[str, Field] = {}
        self.circumstances: dict[str, Field] = {}
        for key, written in ports_by_field(node).items():
            first, *others = written
            filled = {role_of(first): ports[first.name.key]}
            for other in others:
                port = ports[other.name.key]
                if rival := filled.get(role_of(other)):
                    context.fail(messages.battles.one_field_twice(port, rival, key))
                if port.type != ports[first.name.key].type:
                    context.fail(messages.battles.unlike_pair(port, ports[first.name.key], key))
                filled[role_of(other)] = port
            default = ports[first.name.key].default if shared_default(node, written) else None
            is_at_start = first.role == "track" or first.timing == "at start"
            self.fields[key] = Field(field_of(first), filled, default, is_at_start)
        for key, each in node.ports.items():
            if each.role == "input" and not role_of(each):
                port, is_at_start = ports[key], each.timing == "at start"
                self.circumstances[key] = Field(port.name, {"": port}, port.default, is_at_start)
        tracks = self.procedure.with_role("track")
        self.has_attacker_track = any(role_of(node.ports[t.key]) == "attacker" for t in tracks)
        #: The role and the field that each input and track is filled from.
        self.homes: dict[Var, tuple[str, str]] = {
            port.var: (role, key)
            for key, field in (*self.fields.items(), *self.circumstances.items())
            for role, port in field.ports.items()
        }


def sheet_of(symbols: SymbolTable, procedure: str) -> Sheet:
    info, context = symbols.procedure(procedure), symbols.context
    return context.once(("sheet", procedure), info.node.name, lambda: Sheet(info, context))


def field_value(checker: Checker, source: tree.Cell | tree.Expression, field: Field) -> Expr:
    """What is written for a field. It is `Varying` if it has a `then`, or is a rolled start."""
    wanted, what = field.port.type, f"`{field.name.spelling}`"
    runs = _runs_in(checker, source) if isinstance(source, tree.Cell) and wanted != TEXT else ()
    may_vary = list(field.ports) == ["attacker"] and field.port.role != "track"
    if len(runs) > 1:
        if not may_vary:
            checker.fail(messages.battles.then_misplaced(source.span, field.name))
        values = checker.context.each(lambda run: written_value(checker, run, wanted, what), runs)
        return Varying(wanted, None, source.span, tuple(values))
    cell = source if isinstance(source, tree.Cell) and wanted.form in ("dice", "kind") else None
    if may_vary and cell and with_signed_names(checker, cell, wanted).parts[1:]:
        checker.fail(messages.battles.commas_for_then(cell, field.name))
    read = partial(written_value, checker, source, what=what)
    if field.port.role != "track":
        return read(wanted)
    start = slots.start_value(checker, read, wanted, source.span)
    return Varying(wanted, None, source.span, rolled=start) if slots.is_rolled(start) else start


def _runs_in(checker: Checker, cell: tree.Cell) -> tuple[tree.Cell, ...]:
    match cell.parts:
        case [tree.Name(key=key)] if checker.is_known(key):
            return ()
    return split_at_then(cell, checker.context.limits) if "then" in cell.span.text.lower() else ()


def varying(value: Expr | None) -> Varying | None:
    found = value.value if isinstance(value, Constant) else value
    return found if isinstance(found, Varying) else None


def count_runs(context: Context, values: Iterable[Expr]) -> int:
    """How many blows a round a combatant with these fields strikes."""
    cells = [found for found in map(varying, values) if found and found.runs]
    for cell in cells:
        if len(cell.runs) != len(cells[0].runs):
            context.fail(messages.battles.unequal_runs(cell, cells[0]))
    return len(cells[0].runs) if cells else 1
