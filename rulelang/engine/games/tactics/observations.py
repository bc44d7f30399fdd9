"""The situations in which one line's decision is made, with the best pick in each."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import product
from math import prod
from operator import itemgetter, methodcaller
from typing import Any

from rulelang.engine.games.policy import Known, Table
from rulelang.engine.games.tactics import features
from rulelang.engine.games.tactics.features import Feature, Frame
from rulelang.engine.instance.instance import Instance
from rulelang.engine.ir.nodes import OPAQUE
from rulelang.engine.ir.notes import one_line
from rulelang.engine.values import HostEntry, literal
from rulelang.limits import Meter
from rulelang.names import name_key
from rulelang.program.nodes import Var
from rulelang.program.types import FLAG, NUMBER, Type, list_of

_MOST_OPTIONS = 16
#: Compiling the formulas that a rule may borrow.
_HINTS_COST = 30_000
_UNNAMED = ("a value with no name", "the fixed results that are left")


class Observations:
    """Of several tables, it keeps only the values that they all have and the line can read."""

    def __init__(self, tables: Sequence[Table], instance: Instance, meter: Meter) -> None:
        decision = self.decision = tables[0].decision
        note, found = decision.note, decision.op.type
        self.instance, self.scope = instance, note.scope if note else ()
        self.taken = {name_key(var.name) for var in self.scope} | instance.program.values.keys()
        usual, options, *_ = *map(one_line, note.formulas if note else ()), "", ""
        #: Whether the decision is written in a file, so that there is somewhere to paste a formula.
        self.is_written = bool(usual)
        self.usual = Feature(f"({usual})", found, self.is_written, 1.8, words="as usual")
        self.options = Feature(f"({options})", list_of(found), bool(options), words="the options")
        self.pick, self.loss, self.reach = (Feature("", each) for each in (found, NUMBER, NUMBER))
        self.omitted = sum(table.omitted for table in tables)
        rows = [row for table in tables for row in table.rows]
        meter.spend(len(rows) * (5 + len(tables[0].known)))
        given: dict[Feature, Sequence[Any]] = {
            self.options: [row.options for row in rows],
            self.usual: [row.usual for row in rows],
            self.pick: [row.pick for row in rows],
            self.loss: [row.loss for row in rows],
            self.reach: [row.reach for row in rows],
        }
        #: The values that differ from one situation to another.
        self.columns: list[Feature] = []
        self.readable: dict[Var, Feature] = {}
        #: For a column, the values that each of its own stands for.
        self._alike: dict[Feature, dict[Any, Iterable[Any]]] = {}
        order = {var: position for position, var in enumerate(self.scope)}
        every = (*tables[0].known, *tables[0].steady)
        for known in sorted(every, key=lambda each: order.get(each.var, -1)):
            self._add(known, tables, given)
        self.frame = Frame(given, meter)
        for column in [each for each in self.columns if each.text in _UNNAMED]:
            if self.frame.settles(column, others := [f for f in self.columns if f is not column]):
                self.columns = others
        self.is_usual = given[self.pick] == given[self.usual]
        self._of_options = [each for each in self._option_features() if self._varies(each)]

    def _add(self, known: Known, tables: Sequence[Table], given: dict[Feature, Any]) -> None:
        var, depth = known.var, len(self.decision.path) - 1
        is_readable = known.depth == depth and var in self.scope
        same = (
            [Known(var, len(each.decision.path) - 1) for each in tables] if tables[1:] else [known]
        )
        pairs = list(zip(tables, same, strict=True))
        if tables[1:] and not (
            is_readable and all(k in t.known or k in t.steady for t, k in pairs)
        ):
            return
        values: list[Any] = []
        alike: dict[Any, Iterable[Any]] = {}
        for table, key in pairs:
            if key in table.known:
                position = table.known.index(key)
                values += [row.values[position] for row in table.rows]
            elif is_readable:
                values += [table.steady[key]] * len(table.rows)
            for value, others in table.alike.get(key, {}).items():
                alike[value] = {value, *others, *alike.get(value, ())}
        name = var.name or _UNNAMED[var.type == OPAQUE]
        if not is_readable and var.name and name_key(name) in self.taken:
            name = f"the caller's {name}" if known.depth < depth else f"an earlier {name}"
        if alike or any(value != values[0] for value in values):
            feature = Feature(name, var.type, is_readable, 1 if var.name else 2)
            given[feature] = values
            self.columns.append(feature)
            self._alike |= {feature: alike} if alike else {}
        elif is_readable:
            feature = Feature(name, var.type, function=lambda: values[0])
        if is_readable:
            self.readable[var] = feature

    def _option_features(self) -> Iterable[Feature]:
        options, found = self.options, self.pick.type
        if not self._varies(options):
            return
        yield options.derived("{}[1]", found, itemgetter(0), "the first option")
        if found.is_numeric:
            yield options.derived("max{}", found, max, "the highest option")
            yield options.derived("min{}", found, min, "the lowest option")
        offered = {each: None for listed in dict.fromkeys(self.frame[options]) for each in listed}
        for value in list(offered)[:_MOST_OPTIONS]:
            words = f"{features.constant(value, found)} is an option"
            text, is_readable = f"({words})", False
            with suppress(ValueError):
                text, is_readable = f"({self.literal(value, found)} in {options.text})", True
            is_readable &= options.is_readable
            is_offered = methodcaller("__contains__", value)
            yield Feature(text, FLAG, is_readable, 1.5, is_offered, (options,), words)

    def _varies(self, feature: Feature) -> bool:
        values = self.frame[feature]
        return any(value != values[0] for value in values)

    def literal(self, value: Any, found: Type) -> str:
        """A formula for the value on the decision's line. If there is none, `ValueError`."""
        if found.is_sequence:
            items = [self.literal(item, found.inner) for item in value]
            if found.keys:
                items = list(map("{} = {}".format, found.keys.positions, items))
            return f"[{', '.join(items)}]"
        text = literal(value, found, self.taken)
        if isinstance(value, HostEntry) or not text.isprintable():
            raise ValueError
        return text

    def basis(self, is_readable: bool) -> list[Feature]:
        """All that the pick can depend on; or just what the line can read."""
        found = [*self.columns, self.usual, *self._of_options]
        return [each for each in found if each.is_readable or not is_readable]

    def needed(self, basis: Sequence[Feature]) -> list[Feature]:
        """As few of them as settle the pick. It keeps what is plain and readable if it can."""
        kept = list(basis)
        for each in sorted(basis, key=lambda f: (f.is_readable, f in self.columns, -f.cost)):
            if self.frame.settles(self.pick, others := [f for f in kept if f is not each]):
                kept = others
        return kept

    def candidates(self, sample: Frame, is_readable: bool) -> list[Feature]:
        """What a rule may test or pick."""
        found = [each for each in self.basis(is_readable) if each is not self.usual]
        found += [
            part for each in self.columns if each in found for part in features.parts_of(each)
        ]
        if info := self.instance.program.info.get(self.decision.procedure):
            sample.meter.spend(_HINTS_COST + 60 * info.procedure.size)
        found += features.hints(self.decision, self.readable, self.instance)
        found = [each for each in found if sample.has(each) and len(set(sample[each])) > 1]
        return found + [each for each in self.readable.values() if each.function]

    def spelled_out(self, used: Iterable[Feature]) -> Frame:
        """With a situation for each value that these features' merged ones stand for."""
        frame = self.frame
        merged = [c for c in self._alike if any(c in each.given() for each in used)]
        if not merged:
            return frame
        choices = [[self._alike[c].get(value, (value,)) for value in frame[c]] for c in merged]
        rows: list[int] = []
        values: list[tuple[Any, ...]] = []
        for row, each in enumerate(zip(*choices, strict=True)):
            frame.meter.spend(2 * (count := prod(map(len, each))))
            rows += [row] * count
            values += product(*each)
        made = frame.taken(rows)
        made.update(zip(merged, zip(*values, strict=True), strict=True))
        return made
