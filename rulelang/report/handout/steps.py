"""A procedure's checked statements in plain words, so each modifier stands where it applies."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import assert_never

from attrs import evolve

from rulelang.program.nodes import Branch, Check, Loop, Note, Op, Set, Statement, Tell, Unpack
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
from rulelang.report.handout.wording import Wording, lead, sentence
from rulelang.syntax import tree
from rulelang.syntax.glossary import ROLES

_CHANGES = {"+=": "add {} to {}", "-=": "take {} from {}"}
#: What was written as one line, which may end in `when`.
_Line = tree.Assignment | tree.Stop | tree.Require


def _headed(heading: Words, items: Sequence[Item]) -> Item:
    """One plain statement goes on the heading's own line."""
    if len(items) == 1 and not items[0].inside and not items[0].words[0].text.startswith("If "):
        return Item(say("{} {}", heading, items[0].words))
    return Item(heading, items)


def _by_step(body: Sequence[Statement]) -> list[tuple[Note | None, list[Statement]]]:
    """The first part has no note. It is all that a procedure without steps has."""
    steps: list[tuple[Note | None, list[Statement]]] = [(None, [])]
    for statement in body:
        if isinstance(statement, Tell):
            steps.append((statement.note, []))
        else:
            steps[-1][1].append(statement)
    return steps


def _shown(body: Sequence[Statement]) -> list[Statement]:
    """Without the values that only the compiler knows of."""
    return [each for each in body if not isinstance(each, Set) or each.note]


def _named_rules(items: Sequence[Item]) -> Iterator[Item]:
    """A rule's description, if it has one after its name, stands for what it does."""
    for item in items:
        if item.is_rule:
            yield Item(item.words, () if item.words[1:] else item.inside)
        else:
            yield from _named_rules(item.inside)


class Steps:
    def __init__(self, key: str, wording: Wording) -> None:
        self.wording, self.in_force = wording, wording.in_force
        self.body = self.in_force.body(key)
        ports = wording.declared.procedures[key].ports
        #: The names that have a value by this point, however it was reached.
        self.known = {name for name, port in ports.items() if port.role != "output"}

    def sections(self) -> Iterator[Block]:
        number = 0
        for step, body in _by_step(self.body):
            items = self._block(body)
            if items and step:
                number += 1
                title = f"{number}. {self.wording.title(step.name)}"
                yield Section(title, [*lead(step.description), Bullets(items)], "step")
            elif items:
                yield Bullets(items)

    def summary(self) -> list[Block]:
        """Each step's description, and the named rules in it. A step with none is spelled out."""
        items: list[Item] = []
        for block in self.sections():
            match block:
                case Section(blocks=[Paragraph() as about, Bullets() as details]):
                    words = say("{} {}", Run(f"{block.title}.", "strong"), about.words)
                    named = {rule.words: rule for rule in _named_rules(details.items)}
                    items.append(Item(words, list(named.values())))
                case Section(blocks=[Bullets() as details]):
                    items.append(Item(say("{}", Run(f"{block.title}.", "strong")), details.items))
                case Bullets():
                    items += block.items
        return [Bullets(items)] if items else []

    def _written(self, statement: Statement) -> tree.Statement | None:
        """What the author wrote. None for a `require` that always holds."""
        match statement:
            case Branch(note=None):
                inside = _shown((*statement.then, *statement.otherwise))
                return self._written(inside[0]) if inside else None
            case Unpack(call=part) | Check(test=part):
                assert isinstance(part, Op), "nothing else can fail"
                span = part.span
            case _:
                assert statement.note, "it is shown"
                span = statement.note.span
        return self.in_force.written[span]

    def _block(self, body: Sequence[Statement]) -> list[Item]:
        def modifier(pair: tuple[Statement, tree.Statement]) -> tree.Modifier | None:
            found = self.in_force.modifiers.get(pair[1].span)
            return None if found and found.group else found

        items: list[Item] = []
        pairs = [(each, node) for each in _shown(body) if (node := self._written(each))]
        for owner, run in groupby(pairs, modifier):
            found = [item for pair in run for item in self._statement(*pair)]
            items += [self._rule(owner, found)] if owner else found
        return items

    def _statement(self, statement: Statement, node: tree.Statement) -> list[Item]:
        match node:
            case tree.If():
                assert isinstance(statement, Branch)
                return self._branches(statement, node, "If")
            case tree.Loop():
                assert isinstance(statement, Loop)
                return self._loop(node, statement.body)
            case tree.Assignment():
                return self._change(statement, node)
            case tree.Stop():
                return [self._line(node, say("stop here"), sentence(node.description))]
            case tree.Require():
                words = say("this isn't allowed")
                if self.in_force.verdict(node.condition) is None:
                    words = say("check that {}", self.wording.condition(node.condition))
                return [self._line(node, words, f'("{node.message}")')]
            case _:
                assert_never(node)

    def _change(self, statement: Statement, node: tree.Assignment) -> list[Item]:
        if isinstance(statement, Set) and statement.note and statement.note.kind == "group":
            return self._group(statement.note.members)
        following = _shown(statement.then)[1:] if isinstance(statement, Branch) else []
        if not any(map(self._has_effect, following)):
            return [self._assignment(node)]
        # The modifiers that follow a line apply only when it does.
        assert node.when
        heading = say("If {}:", self.wording.condition(node.when))
        line = self._assignment(evolve(node, when=None))
        return [Item(heading, [line, *self._block(following)])]

    def _has_effect(self, statement: Statement) -> bool:
        """Only a group can be left with nothing to say, when none of its members applies."""
        note = statement.note if isinstance(statement, Set) else None
        return not (note and note.members) or bool(self._applying(note.members))

    def _branches(self, branch: Branch, node: tree.If, start: str) -> list[Item]:
        before = set(self.known)
        then = self._block(branch.then)
        set_then, self.known = self.known, before
        otherwise = self._otherwise(branch.otherwise)
        self.known |= set_then
        if not (then or otherwise):
            return []
        heading = say("{} {}:", start, self.wording.condition(node.condition))
        return [_headed(heading, then or [Item(say("Nothing happens."))]), *otherwise]

    def _otherwise(self, body: Sequence[Statement]) -> list[Item]:
        match body:
            case [Branch() as only] if isinstance(node := self._written(only), tree.If):
                return self._branches(only, node, "Otherwise, if")
        items = self._block(body)
        return [_headed(say("Otherwise:"), items)] if items else []

    def _loop(self, node: tree.Loop, body: Sequence[Statement]) -> list[Item]:
        if not (items := self._block(body)):
            return []
        over = self.wording.operand(node.over)
        if node.name:
            return [Item(say("For each {} in {}:", self.wording.term(node.name), over), items)]
        return [Item(say("Do this {} times:", over), items)]

    def _applying(self, members: Sequence[Note]) -> list[tree.Assignment]:
        lines = (self.in_force.written[member.span] for member in members)
        return [
            line
            for line in lines
            if isinstance(line, tree.Assignment)
            and not (line.when and self.in_force.verdict(line.when) is False)
        ]

    def _group(self, members: Sequence[Note]) -> list[Item]:
        lines = self._applying(members)
        rules = [
            self._rule(modifier, [self._assignment(line) for line in run])
            for modifier, run in groupby(lines, lambda line: self.in_force.modifiers[line.span])
        ]
        heading = say("Of these, only the largest bonus and the largest penalty count:")
        return [Item(heading, rules)] if len(lines) > 1 else rules

    def _rule(self, modifier: tree.Modifier, effects: Sequence[Item]) -> Item:
        name = Run(self.wording.title(modifier.name.spelling) + ".", "strong")
        about = sentence(modifier.description)
        return Item(say("{}{}", name, about and " " + about), effects, is_rule=True)

    def _line(self, node: _Line, words: Words, about: str) -> Item:
        first, *rest = words
        if node.when and self.in_force.verdict(node.when) is None:
            words = say("If {}, {}", self.wording.condition(node.when), words)
        elif first.style == "plain" or not self.wording.as_typed:
            words = (Run(first.text[0].upper() + first.text[1:], first.style), *rest)
        return Item(say("{}.{}", words, about and " " + about))

    def _assignment(self, node: tree.Assignment) -> Item:
        wording, value = self.wording, self.in_force.settled(node.value)
        target = say("{}", wording.term(node.target))
        for position in node.positions:
            target = say("{}[{}]", target, wording.value(position))
        if isinstance(value, tree.Decision):
            chooser = "the " * (value.chooser.key in ROLES) + wording.name(value.chooser.spelling)
            words = say("{} chooses {}: {}", chooser, target, wording.value(value))
        elif node.operator == "*=":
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
        return self._line(node, words, sentence(node.description))
