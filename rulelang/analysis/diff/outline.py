"""Merged rules as a flat set of declarations, by which a difference is put into words."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, product
from typing import Any, NamedTuple

from rulelang.analysis.diff.normalize import (
    Part,
    meaning,
    prose_part,
    source_text,
    statement_parts,
    syntax_part,
)
from rulelang.analysis.diff.terms import Term, Terms, subterms
from rulelang.analysis.parts import range_text, value_text
from rulelang.diagnostics import Span
from rulelang.engine.values import display
from rulelang.program import merged
from rulelang.program.info import Place
from rulelang.program.nodes import Axis, KeyRange, Slot, Table
from rulelang.program.types import Type
from rulelang.syntax import tree

#: A declaration's sort, the key of its procedure or kind if it has one, and its own key.
Key = tuple[str, str, str]
#: What the span of an example's line leaves out.
_FIRST_WORDS: dict[type, str] = {
    tree.Binding: "given ",
    tree.FixedRoll: "rolled ",
    tree.FixedChoice: "chosen ",
    tree.Sweep: "every ",
}


class Declaration(NamedTuple):
    name: str
    span: Span | None
    parts: dict[str, Part]
    lines: Sequence[Part] = ()


class Outline:
    def __init__(self, terms: Terms) -> None:
        self.rules, self.program, self.declared = terms.rules, terms.program, terms.program.declared
        self.terms = terms.declarations()
        self.uses = {use.span: use for use in self.program.uses}
        self.declarations: dict[Key, Declaration] = {}
        #: Each list whose order counts, as its keys and their spellings.
        self.orders: dict[Key, dict[str, str]] = {}
        self._interner, self._term_of = terms.interner, terms.of
        self._texts: dict[tuple[Term, Type], str] = {}
        self._headings()
        self._values()
        for key in self.declared.kinds:
            self._kind(key)
        for term in subterms(self.terms.values()):
            if term.sort == "in order" and term.detail[0] == "kind":
                key = term.detail[1]
                self._order("entries", key, self.program.kinds[key].type.members)
        for key, procedure in self.declared.procedures.items():
            if isinstance(procedure, merged.Battle):
                self._battle(procedure)
            else:
                self._procedure(key)
        self._examples()

    def _add(
        self, sort: str, owner: str, node: Any, lines: Sequence[Part] = (), **parts: Part
    ) -> Declaration:
        parts["description"] = prose_part(node.description)
        found = Declaration(node.name.spelling, node.name.span, parts, lines)
        self.declarations[sort, owner, node.name.key] = found
        return found

    def _order(self, sort: str, owner: str, names: Sequence[tree.Name]) -> None:
        self.orders[sort, owner, ""] = {name.key: name.spelling for name in names}

    def _headings(self) -> None:
        parts = {
            "title": prose_part(self.declared.title),
            "about": prose_part(" ".join(self.declared.about)),
            "source": prose_part(" ".join(self.declared.sources)),
        }
        first = next(iter(self.declared.procedures), "")
        parts["first procedure"] = Part(first, first)
        self.declarations["ruleset", "", ""] = Declaration("", None, parts)

    def _values(self) -> None:
        for choice in self.declared.choices.values():
            members = ", ".join(member.spelling for member in choice.members)
            self._add("choice", "", choice, members=Part(members, meaning(choice.members)))
        for key, node in self.declared.values.items():
            constant = self.program.values[key]
            written = node.default if isinstance(node, tree.Slot) else node.value
            value = self._value(self.rules.instance.values[constant], constant.type, written)
            sort = "option" if isinstance(node, tree.Slot) else "define"
            self._add(sort, "", node, value=value, type=self._type(constant.type, node.type))
        for key, function in self.declared.functions.items():
            if isinstance(function, tree.Table):
                self._table(function, self.program.tables[key])
                continue
            given = function.parameters or ()
            parameters = Part(", ".join(map(source_text, given)), meaning(given))
            formula, result = syntax_part(function.value), syntax_part(function.type)
            self._add("formula", "", function, parameters=parameters, formula=formula, type=result)

    def _type(self, found: Type, written: tree.TypeName | None) -> Part:
        ends = (written.low, written.high) if written else (None, None)
        bounds = zip(("from", "to"), ends, strict=True)
        text = "".join(f" {word} {source_text(end)}" for word, end in bounds if end)
        return Part(f"{found}{text}", (str(found), meaning(ends)))

    def _value(self, value: Any, found: Type, written: tree.Node | None) -> Part:
        """A value that is fixed on load. Its formula counts only if that reads something."""
        # Thousands of entries may share one long list, so each is written out only once.
        exact = self._interner.value(value, found)
        if (exact, found) not in self._texts:
            self._texts[exact, found] = value_text(value, found)
        text = self._texts[exact, found]
        formula = None
        if written and (node := self._formula(written)):
            formula, text = meaning(node), f"{source_text(written)} (= {text})"
        return Part(text, exact, formula=formula)

    def _formula(self, node: tree.Node) -> tree.Node | None:
        """A cell or expression in the one form that both share, unless it is a plain value."""
        items = node.items if isinstance(node, tree.Collection) else (node,)
        parts = (
            p.formula or p if isinstance(p, tree.Name) and p.span not in self.uses else p
            for p in (node.parts if isinstance(node, tree.Cell) else items)
        )
        whole = tree.Collection(node.span, tuple(parts))  # type: ignore[arg-type]
        uses = (self.uses.get(p.span) for p in tree.walk(whole) if isinstance(p, tree.Name))
        return whole if any(use and use.role not in ("member", "entry") for use in uses) else None

    def _table(self, node: tree.Table, table: Table) -> None:
        found, folder = self._add("table", "", node), self.rules.instance.folder()
        rows = self._keys(table.axes[0], node.span)
        columns = self._keys(table.axes[1], node.span) if table.axes[1:] else [("", "", 0)]
        for row_key, row_label, row in rows:
            for key, label, column in columns:
                value = folder.evaluate(table.cells[row][column], node.span)
                cell = node.rows[row + 1].cells[column + 1]
                name = f"row {row_key}" + f", column {key}" * bool(key)
                shown = f"row {row_label}" + f", column {label}" * bool(key)
                found.parts[name] = self._value(value, table.type, cell)._replace(label=shown)

    def _keys(self, axis: Axis, span: Span) -> list[tuple[str, str, int]]:
        """Each key, how it is spelled, and its row or column."""
        keys = []
        for key, position in axis.keys:
            if isinstance(key, KeyRange):
                keys.append((range_text(key), range_text(key), position))
            else:
                value = self.rules.instance.folder().evaluate(key, span)
                exact = display(value, axis.type, as_formula=True)
                keys.append((exact, display(value, axis.type), position))
        return keys + ([] if axis.otherwise is None else [("else", "else", axis.otherwise)])

    def _slot(self, owner: str, node: tree.Slot, slot: Slot) -> None:
        found = self._type(slot.type, node.type)
        text, exact, *_ = syntax_part(node.default)
        default = Part(f"{text} {node.timing}".strip(), exact and (exact, slot.each_round))
        # A track is the defender's unless it is marked, so that goes without saying.
        role = "" if (node.role, node.combatant) == ("track", "defender") else node.combatant
        whose = Part(role, role or None)
        self._add(node.role, owner, node, type=found, default=default, role=whose)

    def _kind(self, key: str) -> None:
        declared, kind = self.declared.kinds[key], self.program.kinds[key]
        self._add("kind", "", declared).parts["for"] = syntax_part(declared.procedure)
        for field in kind.fields.values():
            # A combatant's others are told as its procedure's inputs and tracks.
            if not declared.fields[field.key].combatant:
                self._slot(key, declared.fields[field.key], field)
        for entry, cells in zip(self.rules.instance.entries[key], kind.entries, strict=True):
            found = self._add("entry", key, self.declared.entries[key][entry.key])
            for field, value, cell in zip(kind.fields.values(), entry.values, cells, strict=True):
                written = self._written(key, entry.key, field.key)
                if value is None:
                    part = Part(
                        source_text(written) if written else "as usual", self._term_of(cell)
                    )
                else:
                    part = self._value(value, field.type, written)
                if not written:
                    default = declared.fields[field.key].default
                    formula = "default" if default and self._formula(default) else None
                    part = part._replace(formula=formula, is_written=False)
                # Its key mustn't be that of the entry's own description.
                found.parts[f".{field.key}"] = part._replace(label=field.name.spelling)

    def _written(self, kind: str, key: str, field: str) -> tree.Node | None:
        entry = self.declared.entries[kind][key]
        while field not in entry.written and entry.like:
            entry = self.declared.entries[kind][entry.like.key]
        return entry.written[field].value if field in entry.written else None

    def _battle(self, battle: merged.Battle) -> None:
        order = battle.order.how if battle.order else "written"
        sides = ", ".join(side.name.spelling for side in battle.sides.values())
        parts = {"sides": Part(sides, tuple(battle.sides)), "order": Part(order, order)}
        for key, side in battle.sides.items():
            listed = ", ".join(map(source_text, side.combatants))
            aim = side.targeting or tree.Targeting(side.span, "first")
            if aim.how != "first":
                listed += f" (targets {aim.how}{f' {aim.by.key}' if aim.by else ''})"
            parts[f"side {key}"] = Part(listed, (meaning(side.combatants), meaning(aim)))
        parts |= {f"given {key}": syntax_part(each.value) for key, each in battle.given.items()}
        self._add("battle", "", battle).parts.update(parts)

    def _procedure(self, key: str) -> None:
        procedure = self.declared.procedures[key]
        self._add("procedure", "", procedure)
        for port in self.program.procedures[key].ports.values():
            self._slot(key, procedure.ports[port.key], port)
        endings = self.orders["endings", key, ""] = {}
        for until in procedure.untils:
            label = merged.ending_label(until)
            name = until.label or repr(meaning(until.condition))
            endings[name] = label
            parts = {"condition": syntax_part(until.condition)} if until.label else {}
            self.declarations["until", key, name] = Declaration(f'"{label}"', until.span, parts)
        place = "first"
        for step in procedure.steps:
            self._add("step", key, step, list(statement_parts(step.body or ())), comes=Part(place))
            place = f"after {step.name.spelling}"
        self._order("steps", key, [step.name for step in procedure.steps])
        self._modifiers(key, procedure)

    def _modifiers(self, key: str, procedure: merged.Procedure) -> None:
        placement = self.program.info[key].placement
        labels: dict[Place, str] = {
            statement.span: f"after step {step.name.key} sets {target}"
            for target, setters in placement.setters.items()
            for step, statement in setters
        }
        for step, side in product(procedure.steps, ("before", "after")):
            labels[side, step.name.key] = f"{side} step {step.name.key}"
        labels[placement.start] = "at the start"
        places: dict[str, set[str]] = {}
        times: Counter[tuple[str, str, str]] = Counter()
        for at, groups in placement.at.items():
            for rule, line in chain(*groups):
                place, name, target = labels[at], rule.name.key, line.target.key
                places.setdefault(name, set()).add(place)
                times[place, name, target] += 1
                order = self.orders.setdefault(("modifiers", key, place), {})
                order[f"{name} {target} {times[place, name, target]}"] = rule.name.spelling
        for name, modifier in procedure.modifiers.items():
            node, where = modifier.declaration, "; ".join(sorted(places.get(name, ())))
            parts = {"applies": Part(where, where), "group": syntax_part(node.group)}
            self._add("modifier", key, node, list(statement_parts(node.body)), **parts)

    def _examples(self) -> None:
        """Those of the bases too, since a file that extends another takes none of them away."""
        by_title: dict[str, list[tree.Example]] = {}
        for node in (node for document in self.rules.documents for node in document.declarations):
            if isinstance(node, tree.Example):
                by_title.setdefault(node.title, []).append(node)
        first = next(iter(self.declared.procedures), "")
        for title, examples in by_title.items():
            lines = []
            for node in sorted(examples, key=lambda node: repr(meaning(node))):
                of = f"of {node.procedure.key if node.procedure else first}"
                of += " as a fight" * node.fight
                lines.append(Part(f"{of}:", prose=of))
                lines += [
                    Part(
                        f"  {_FIRST_WORDS.get(type(n), '')}{source_text(n)}", prose=meaning(n, True)
                    )
                    for n in node.lines
                ]
            found = Declaration(f'"{title}"', examples[0].span, {}, lines)
            self.declarations["example", "", title] = found
