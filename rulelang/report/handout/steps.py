"""A procedure's steps in plain words, with each modifier where it applies."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rulelang.analysis.parts import placement_of
from rulelang.check.placement import Adjustment, Place
from rulelang.engine.ruleset import Ruleset
from rulelang.report.document.blocks import (
    Block,
    Bullets,
    Item,
    Paragraph,
    Run,
    Section,
    Words,
    say,
)
from rulelang.report.handout.in_force import verdict
from rulelang.report.handout.wording import Wording, sentence
from rulelang.syntax import tree

_CHANGES = {"+=": "add {} to {}", "-=": "take {} from {}"}


def step_sections(rules: Ruleset, key: str, wording: Wording) -> list[Block]:
    draft = _Steps(rules, key, wording.for_draft())
    list(draft.sections())
    if wording.in_force.has_settled:
        wording.in_force.narrow(draft.settings)
    return list(_Steps(rules, key, wording).sections())


def _headed(heading: Words, items: Sequence[Item]) -> Item:
    """One plain statement goes on the heading's own line."""
    if len(items) == 1 and not items[0].inside and not items[0].words[0].text.startswith("If "):
        return Item(say("{} {}", heading, items[0].words))
    return Item(heading, items)


class _Steps:
    def __init__(self, rules: Ruleset, key: str, wording: Wording) -> None:
        self.procedure = rules.program.book.procedures[key]
        self.placement = placement_of(rules, key)
        self.wording, self.settled = wording, wording.in_force.settled
        #: The names that have a value by this point, however it was reached.
        self.known = {k for k, port in self.procedure.ports.items() if port.role != "output"}
        #: Each value that the words so far give to a name.
        self.settings = [
            (port.name, port.default)
            for port in self.procedure.ports.values()
            if port.role == "output" and port.default
        ]

    def sections(self) -> Iterator[Block]:
        if not self.procedure.steps and (items := self._modifiers(self.placement.start)):
            yield Bullets(items)
        number = 0
        for step in self.procedure.steps:
            items = self._modifiers(("before", step.name.key))
            items += self._block(step.body or ())
            items += self._modifiers(("after", step.name.key))
            if items:
                number += 1
                lead = [Paragraph(say("{}", sentence(step.description)))] * bool(step.description)
                title = f"{number}. {self.wording.title(step.name.spelling)}"
                yield Section(title, [*lead, Bullets(items)], "step")

    def _block(self, statements: Sequence[tree.Statement]) -> list[Item]:
        return [item for statement in statements for item in self._statement(statement)]

    def _statement(self, node: tree.Statement) -> list[Item]:
        wording = self.wording
        if isinstance(node, tree.If):
            return self._branches(node, "If")
        if isinstance(node, tree.Loop):
            over = wording.operand(node.over)
            words = say("Do this {} times:", over)
            if node.name:
                words = say("For each {} in {}:", wording.term(node.name), over)
            body = self._block(node.body)
            return [Item(words, body)] if body else []
        if not self._applies(node):
            return []
        if isinstance(node, tree.Require):
            if verdict(self.settled(node.condition)):
                return []
            check = say("check that {}", wording.condition(node.condition))
            return [Item(say('{} ("{}")', self._guarded(node, check), node.message))]
        if isinstance(node, tree.Stop):
            return [Item(self._described(node, say("stop here")))]
        return [Item(self._assignment(node)), *self._modifiers(id(node))]

    def _branches(self, node: tree.If, start: str) -> list[Item]:
        condition = self.settled(node.condition)
        if (holds := verdict(condition)) is not None:
            taken = node.then if holds else node.otherwise
            return self._block(taken) if start == "If" else self._otherwise(taken)
        before = set(self.known)
        then = self._block(node.then) or [Item(say("Nothing happens."))]
        set_then, self.known = self.known, before
        otherwise = self._otherwise(node.otherwise)
        self.known |= set_then
        return [_headed(say("{} {}:", start, self.wording.condition(condition)), then), *otherwise]

    def _otherwise(self, statements: Sequence[tree.Statement]) -> list[Item]:
        if len(statements) == 1 and isinstance(statements[0], tree.If):
            return self._branches(statements[0], "Otherwise, if")
        items = self._block(statements)
        return [_headed(say("Otherwise:"), items)] if items else []

    def _modifiers(self, place: Place) -> list[Item]:
        items: list[Item] = []
        lists = self.placement.at.get(place, ())
        for is_group, run in groupby(lists, lambda together: bool(together[0].modifier.group)):
            if not is_group:
                items += self._rules([together[0] for together in run])
                continue
            for together in run:
                rules = self._rules(together)
                lead = say("Of these, only the largest bonus and the largest penalty count:")
                items += [Item(lead, rules)] if sum(len(r.inside) for r in rules) > 1 else rules
        return items

    def _rules(self, adjustments: Sequence[Adjustment]) -> list[Item]:
        items = []
        applying = (each for each in adjustments if self._applies(each.assignment))
        for modifier, run in groupby(applying, lambda each: each.modifier):
            name = Run(self.wording.title(modifier.name.spelling) + ".", "strong")
            about = sentence(modifier.description)
            effects = [Item(self._assignment(each.assignment)) for each in run]
            items.append(Item(say("{}{}", name, about and " " + about), effects, is_rule=True))
        return items

    def _applies(self, node: tree.Assignment | tree.Stop | tree.Require) -> bool:
        return verdict(node.when and self.settled(node.when)) is not False

    def _assignment(self, node: tree.Assignment) -> Words:
        wording, value = self.wording, self.settled(node.value)
        target = say("{}", wording.term(node.target))
        for position in node.positions:
            target = say("{}[{}]", target, wording.value(position))
        if node.operator == "*=":
            words = say("multiply {} by {}", target, wording.operand(value))
        elif node.operator in _CHANGES:
            words = say(_CHANGES[node.operator], wording.operand(value), target)
        elif isinstance(value, tree.Call) and wording.built_in(value) in ("roll", "rolls"):
            apart = ", keeping the dice apart" * (value.name.key == "rolls")
            words = say("roll {} for {}{}", wording.operand(value.arguments[0]), target, apart)
        else:
            verb = "becomes" if node.target.key in self.known else "is"
            template = "{} {} yes if {}, otherwise no" if wording.is_test(value) else "{} {} {}"
            words = say(template, target, verb, wording.value(value))
        self.known.add(node.target.key)
        self.settings.append((node.target, value))
        return self._described(node, words)

    def _described(self, node: tree.Assignment | tree.Stop, words: Words) -> Words:
        about = sentence(node.description)
        return say("{}{}", self._guarded(node, words), about and " " + about)

    def _guarded(self, node: tree.Assignment | tree.Stop | tree.Require, words: Words) -> Words:
        when = node.when and self.settled(node.when)
        if when and not verdict(when):
            return say("If {}, {}.", self.wording.condition(when), words)
        first, *rest = words
        if first.style == "plain" or not self.wording.as_typed:
            first = Run(first.text[0].upper() + first.text[1:], first.style)
        return say("{}.", (first, *rest))
