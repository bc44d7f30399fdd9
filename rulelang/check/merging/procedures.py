"""Lays a `procedure` block's parts over what the base has, if anything."""

from typing import Any

from attrs import evolve

from rulelang.check import messages
from rulelang.check.resolution.context import Context
from rulelang.program import merged
from rulelang.syntax import tree


def restated(old: Any, new: Any) -> Any:
    """The new declaration, with whatever it leaves out taken from the old."""
    new = evolve(new, description=new.description or old.description)
    if isinstance(new, tree.Slot | tree.Define):
        new = evolve(new, type=_restated_type(old.type, new.type))
    if isinstance(new, tree.Slot) and new.role != "field":
        new = evolve(new, combatant=new.combatant or old.combatant)
    if isinstance(new, tree.Slot) and not new.default:
        return evolve(new, default=old.default, timing=new.timing or old.timing)
    if isinstance(new, tree.Step) and new.body is None:
        return evolve(new, body=old.body)
    if isinstance(new, tree.Define) and new.parameters:
        known = {parameter.name.key: parameter for parameter in old.parameters}
        parameters = (restated(known.get(p.name.key, p), p) for p in new.parameters)
        return evolve(new, parameters=tuple(parameters))
    return new


def _restated_type(old: tree.TypeName | None, new: tree.TypeName | None) -> tree.TypeName | None:
    if not old or not new:
        return new or old
    leaf = new
    while leaf.of:
        leaf = leaf.of
    if leaf.name.key not in ("whole", "number"):
        return new
    return evolve(new, low=new.low or old.low, high=new.high or old.high)


def merge_procedure(
    old: merged.Procedure | None, node: tree.Procedure, context: Context
) -> merged.Procedure:
    merger = _Merger(old or merged.Procedure(node.name), old is not None, context)
    for part in node.parts:
        if not isinstance(part, tree.Change | tree.Removal):
            continue
        if not old:
            context.report(messages.house_rules.change_in_new_procedure(part.span, node.name))
        elif isinstance(part, tree.Removal):
            merger.remove(part)
    for part in node.parts:
        if isinstance(part, tree.Change) and old:
            merger.change(part.item)
        else:
            merger.add(part)
    return merger.finish(node.description)


class _Merger:
    def __init__(self, old: merged.Procedure, is_change: bool, context: Context) -> None:
        self.old, self.is_change = old, is_change
        self.report, self.agree = context.report, context.agree
        self.is_new, self.is_in_base = context.is_new, context.is_in_base
        self.ports = dict(old.ports)
        self.untils = {merged.ending_label(until): until for until in old.untils}
        self.steps = {step.name.key: step for step in old.steps}
        self.modifiers = {key: known.declaration for key, known in old.modifiers.items()}
        self.named: dict[str, dict[str, Any]] = {"step": self.steps, "modifier": self.modifiers}
        #: Steps to put in a place once all of them are known.
        self.moves: list[tuple[tree.Name, tree.Place]] = []

    def remove(self, removal: tree.Removal) -> None:
        what, target = removal.what.key, removal.target
        if what == "until" and isinstance(target, tree.Literal):
            if self.untils.pop(str(target.value), None) is None:
                self.report(messages.house_rules.no_such_until(target, self.untils))
        elif what in self.named and isinstance(target, tree.Name):
            if self.is_in_base(target, what, self.named[what], is_removal=True):
                del self.named[what][target.key]
        else:
            self.report(messages.house_rules.cannot_remove(removal.what, self.named))

    def add(self, part: tree.Node) -> None:
        match part:
            case tree.Slot(name=name) if self.is_new(name, self.ports):
                self.ports[name.key] = part
            case tree.Modifier(name=name) if self.is_new(name, self.modifiers):
                self.modifiers[name.key] = part
            case tree.Until() if merged.ending_label(part) in self.untils:
                self.report(messages.house_rules.repeated_until(part, merged.ending_label(part)))
            case tree.Until():
                self.untils[merged.ending_label(part)] = part
            case tree.Step(body=None):
                in_base = self.is_change and part.name.key in self.steps
                self.report(messages.house_rules.step_without_body(part, in_base))
            case tree.Step(name=name) if self.is_new(name, self.steps):
                self.steps[name.key] = part
                if part.place:
                    self.moves.append((part.name, part.place))
                elif self.is_change and self.old.steps:
                    self.report(messages.house_rules.step_needs_place(part.name, self.old.steps))

    def change(self, part: tree.Node) -> None:
        if isinstance(part, tree.Until):
            label = merged.ending_label(part)
            if before := self.untils.get(label):
                self.agree("this ending", before.condition, part.condition)
            else:
                written = tree.Literal(part.span, "text", label)
                self.report(messages.house_rules.no_such_until(written, self.untils))
            self.untils[label] = part
            return
        assert isinstance(part, tree.Slot | tree.Step | tree.Modifier)
        what = part.role if isinstance(part, tree.Slot) else type(part).__name__.lower()
        key, names = part.name.key, self.named.get(what, self.ports)
        if not self.is_in_base(part.name, what, names):
            return
        old = names[key]
        if isinstance(part, tree.Slot) and old.role != part.role:
            self.report(messages.house_rules.wrong_role(part.name, old.role))
        elif old.name.span.source is part.name.span.source:
            self.report(messages.house_rules.changed_twice(part.name, old.name))
        else:
            names[key] = restated(old, part)
            if isinstance(part, tree.Step) and part.place:
                self.moves.append((part.name, part.place))

    def finish(self, description: str) -> merged.Procedure:
        steps = tuple(evolve(self.steps[key], place=None) for key in self._step_order())
        modifiers = {}
        for key, declaration in self.modifiers.items():
            known = self.old.modifiers.get(key)
            unchanged = known and known.declaration is declaration
            modifiers[key] = known if known and unchanged else merged.Modifier(declaration, steps)
        about, ports = description or self.old.description, self._ports_in_order()
        untils = tuple(self.untils.values())
        return merged.Procedure(self.old.name, about, ports, untils, steps, modifiers)

    def _step_order(self) -> list[str]:
        old = {step.name.key for step in self.old.steps}
        homeless = {name.key for name, _ in self.moves} - old
        order = [key for key in self.steps if key not in homeless]
        #: The last step put after each, so that several keep the order they were written in.
        tails: dict[str, str] = {}
        waiting: dict[str, list[tuple[tree.Name, tree.Place]]] = {}
        pending = self.moves[::-1]
        while pending:
            name, place = pending.pop()
            beside = place.step.key
            if beside == name.key or beside not in self.steps:
                self.report(
                    messages.house_rules.no_such_step(place.step, self.steps.keys() - {name.key})
                )
                continue
            if beside in homeless:
                waiting.setdefault(beside, []).append((name, place))
                continue
            if name.key not in homeless:
                order.remove(name.key)
                tails = {head: tail for head, tail in tails.items() if name.key not in (head, tail)}
            homeless.discard(name.key)
            if place.side == "after":
                order.insert(order.index(tails.get(beside, beside)) + 1, name.key)
                tails[beside] = name.key
            else:
                order.insert(order.index(beside), name.key)
            pending += waiting.pop(name.key, [])[::-1]
        stuck = [move for moves in waiting.values() for move in moves if move[0].key in waiting]
        if stuck:
            self.report(messages.house_rules.circular_place(*stuck[0]))
        return order + [key for key in self.steps if key in homeless]

    def _ports_in_order(self) -> dict[str, tree.Slot]:
        """New ports go last, unless a changed one reads them."""
        new = [key for key in self.ports if key not in self.old.ports]
        order: list[str] = []
        for key, old in self.old.ports.items():
            if self.ports[key] is not old:
                read = {n.key for n in tree.walk(self.ports[key]) if isinstance(n, tree.Name)}
                order += [other for other in new if other in read]
            order.append(key)
        return {key: self.ports[key] for key in order + new}
