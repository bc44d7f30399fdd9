"""Each combatant's inputs and tracks, and the procedure's formulas written in terms of them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rulelang.check import messages
from rulelang.check.battles.fields import Field, Sheet, count_runs, varying
from rulelang.check.resolution.symbols import EntryField, SymbolTable
from rulelang.program.declarations import Varying
from rulelang.program.nodes import Const, Constant, Expr, Op, Slot, Var
from rulelang.program.paths import with_item
from rulelang.program.traversal import measure, reads, substituted, walk
from rulelang.program.types import FLAG, NOTHING
from rulelang.syntax import tree

#: Checking, compiling and binding one port costs about as much as this many parts.
PARTS_A_PORT = 10


class NotOwn(Exception):
    """A formula reads a value that exists only during a blow."""

    def __init__(self, name: str) -> None:
        self.name = name


class Given(NamedTuple):
    """A battle's own value for a field, or for the item of it at these positions."""

    path: tree.Name
    #: A combatant or a group of them, or "" for a circumstance.
    whose: str
    key: str
    positions: tuple[int, ...]
    value: Expr


class Owner:
    """A combatant, or the circumstances. Each of its fields becomes a port of the battle.

    A field that is worked out at each blow is `late`: its port holds None unless a caller sets it.
    """

    def __init__(
        self,
        symbols: SymbolTable,
        sheet: Sheet,
        name: tree.Name,
        given: Sequence[Given],
        entry: Mapping[str, EntryField],
        setting: "Owner | None" = None,
    ) -> None:
        """`setting` is the circumstances, unless this is they. Of `given`, the later prevail."""
        self.symbols, self.sheet, self.name, self.setting = symbols, sheet, name, setting or self
        self.fields = sheet.fields if setting else sheet.circumstances
        self._entry, self._given, self._items = entry, dict[str, Expr](), dict[str, list[Given]]()
        for each in given:
            if each.positions:
                self._items.setdefault(each.key, []).append(each)
            else:
                self._given[each.key], self._items[each.key] = each.value, []
        self._stated = {key: each.value for key, each in entry.items()} | self._given
        self._keys = {each.value: key for key, each in entry.items()}
        self.runs = count_runs(symbols.context, self._stated.values())
        #: By field, each after all that its default reads.
        self.ports: dict[str, Slot] = {}
        self.late: set[str] = set()
        for key in (*self.fields, *entry):
            if key in self.fields or not self.cell(key):
                self._port(key)

    @property
    def tracks(self) -> tuple[Var, ...]:
        return tuple(port.var for port in self.ports.values() if port.role == "track")

    def cell(self, key: str) -> Varying | None:
        """What stands for the field, if that is no one value."""
        return varying(self._stated.get(key))

    def value(self, key: str, cast: Mapping[str, "Owner"] | None = None, run: int = 0) -> Expr:
        """A field in a blow, which has a `cast` by role; or with none, as it stands by itself."""
        port = self._port(key)
        if key not in self.late:
            return port.var
        field, cell = self.fields[key], self.cell(key)
        if cell and cell.runs:
            if not cast:
                raise NotOwn(field.port.name.spelling)
            return self._or_else(port.var, cell.runs[run])
        role = next((role for role in cast or () if cast and cast[role] is self), field.role)
        default = field.ports[role].default
        assert default
        return self._or_else(port.var, self.formula(default, role, cast, run))

    def formula(
        self, expr: Expr, role: str, cast: Mapping[str, "Owner"] | None = None, run: int = 0
    ) -> Expr:
        """One of the procedure's formulas, with this in the role."""
        values: dict[Expr, Expr] = {}
        for var in reads(expr):
            its_role, key = self.sheet.homes[var]
            owner = self.setting if not its_role else (cast or {role: self}).get(its_role)
            if not owner:
                raise NotOwn(var.name)
            if owner is self.setting and key in owner.late and not cast and role:
                # An unmarked input may be worked out from one combatant's values.
                default = owner.fields[key].default
                assert default
                values[var] = self._or_else(owner.ports[key].var, self.formula(default, role))
            else:
                values[var] = owner.value(key, cast, run)
        return self._counted(substituted(expr, values))

    def _counted(self, made: Expr) -> Expr:
        size, height = measure(made)
        self.symbols.context.count_part(self.name.span, size)
        self.symbols.context.limit("depth", height, self.name.span)
        return made

    def _port(self, key: str) -> Slot:
        if key not in self.ports:
            self.symbols.context.count_part(self.name.span, PARTS_A_PORT)
            field = self.fields.get(key)
            like = field.port if field else self._entry[key].slot
            default = self._default(key, field)
            for item in self._items.get(key, ()):
                if not default or key in self.late:
                    self.symbols.context.fail(messages.battles.item_of_no_value(item.path, key))
                default = self._counted(with_item(default, item.positions, item.value, like))
            path = key if self.setting is self else f"{self.name.key}.{key}"
            place = like.name.span if self.setting is self else self.name.span
            is_track = like.role == "track"
            low, high = field.bounds if field else (like.low, like.high)
            if is_track or key in self.late:
                low = high = None
            self.ports[key] = Slot(
                "track" if is_track else "input",
                tree.Name(place, path, path),
                like.type,
                default,
                low,
                high,
                "" if is_track else like.description,
                Var(like.type, path),
            )
        return self.ports[key]

    def _default(self, key: str, field: Field | None) -> Expr | None:
        stated, cell = self._stated.get(key), self.cell(key)
        if stated and cell and cell.rolled:
            return self._or_else(stated, cell.rolled)
        if cell and cell.runs:
            self.late.add(key)
            return stated
        if key in self._given:
            return stated
        if not field or (key in self._entry and self._entry[key].is_written):
            assert isinstance(stated, Constant)
            return self._unless_switched(stated, self._from_ports(stated))
        if not field.default:
            return None
        if not field.is_at_start and self._changes(field):
            self.late.add(key)
            if isinstance(stated, Constant) and not cell:
                return self._unless_switched(stated, Const(stated.type, None))
            return stated or Const(field.port.type, None)
        try:
            worked = self.formula(field.default, field.role)
        except NotOwn as other:
            problem = messages.battles.start_not_own(self.name.span, field.port, other.name)
            self.symbols.context.fail(problem)
        if not isinstance(stated, Constant):
            return worked
        if cell:
            return self._or_else(stated, worked)
        return self._unless_switched(stated, worked) if reads(worked) else stated

    def _changes(self, field: Field) -> bool:
        """Whether its default can differ from blow to blow."""
        assert field.default
        for var in reads(field.default):
            role, key = self.sheet.homes[var]
            if role and role != field.role:
                return True
            owner = self if role else self.setting
            if owner._port(key).role == "track" or key in owner.late:
                return True
        return False

    def _from_ports(self, constant: Constant) -> Expr:
        """A cell that reads other fields follows them, when a caller sets those."""
        read = {part: self._keys[part] for part in walk(constant.value) if part in self._keys}
        ports: dict[Expr, Expr] = {part: self._port(key).var for part, key in read.items()}
        is_fixed = not ports or not self.late.isdisjoint(read.values())
        return constant if is_fixed else substituted(constant.value, ports)

    def _unless_switched(self, constant: Constant, worked: Expr) -> Expr:
        """An option may give an entry's field another value, which then holds."""
        if worked is constant:
            return constant
        span = self.name.span
        is_as_written = Op("==", FLAG, (constant, constant.value), span)
        return Op("if", constant.type, (is_as_written, worked, constant), span)

    def _or_else(self, maybe: Expr, otherwise: Expr) -> Expr:
        span = self.name.span
        is_absent = Op("==", FLAG, (Const(NOTHING, None), maybe), span)
        return Op("if", otherwise.type, (is_absent, otherwise, maybe), span)
