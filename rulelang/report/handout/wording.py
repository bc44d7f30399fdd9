"""Formulas in plain words."""

import re
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple, assert_never

from rulelang.analysis.parts import value_text
from rulelang.engine.api.ruleset import Ruleset
from rulelang.limits import Cost, Meter, OverLimit
from rulelang.report.document.blocks import Block, Paragraph, Run, Words, say, series
from rulelang.report.handout.in_force import InForce
from rulelang.report.handout.phrases import FUNCTIONS, ON_FACES, OPPOSITES, PRINTED_SIGNS, TESTS
from rulelang.syntax import tree


class _Level(IntEnum):
    """The precedence of a phrase. One that is too loose for its place gets brackets."""

    CLAUSES = 0
    LOGIC = 1
    TEST = 2
    WORDY = 3
    SUM = 4
    PRODUCT = 5
    SIGNED = 6
    WORD = 7

    def say(self, template: str, *parts: Words | Run | str) -> "_Phrase":
        return _Phrase(say(template, *parts), self)


class _Phrase(NamedTuple):
    words: Words
    level: _Level


#: The second `d` of `4d6d1`, which doesn't say which dice go.
_BARE_DROP = re.compile(r"(d[^d]+d)(?=[0-9])")
_QUOTED = re.compile(r'"([^"\n]*)"')


def sentence(text: str) -> str:
    """A description, which authors write without a full stop."""
    text = text.strip()
    return text if not text or text.endswith((".", "!", "?", ":", "。")) else text + "."


def lead(description: str) -> list[Block]:
    return [Paragraph(say("{}", sentence(description)))] if description else []


def joined(items: Iterable[Words | Run], separator: str = ", ") -> Words:
    parts = list(items)
    return say(separator.join(["{}"] * len(parts)), *parts)


def _capitals(rules: Ruleset) -> set[str]:
    """Words such as AC, which the author's descriptions have only in capitals."""
    quoted = (text for d in rules.documents for text in _QUOTED.findall(d.span.source.text))
    words = set(re.findall(r"\w+", " ".join(quoted)))
    return {word.lower() for word in words if len(word) > 1 and word.isupper()} - words


class Wording:
    """`as_typed` keeps names and signs as a command needs them, not as print has them."""

    def __init__(self, rules: Ruleset, as_typed: bool) -> None:
        self.rules, self.declared, self.as_typed = rules, rules.program.declared, as_typed
        self.in_force = InForce(rules)
        #: The key and role of each name that has been put into words.
        self.mentioned: dict[tuple[str, str], None] = {}
        self._capitals = _capitals(rules)
        self._meter = Meter(rules.limits)

    def paid_for(self, value: str) -> str:
        """A value is written wherever it is used, which may be far more text than the file has."""
        try:
            self._meter.spend(len(value) * Cost.CHARACTER)
        except OverLimit as fault:
            fault.hint = "Show one procedure with `-p`, or raise it, as in `--limit work=...`."
            raise fault.at(None) from None
        return value

    def name(self, spelling: str) -> str:
        return spelling if self.as_typed else self._spaced(spelling)

    def title(self, spelling: str) -> str:
        spaced = self._spaced(spelling)
        return spaced[:1].upper() + spaced[1:]

    def strong(self, name: tree.Name) -> Run:
        """Where it is defined."""
        return Run(self.name(name.spelling), "strong")

    def procedure(self, key: str) -> Run:
        """Naming one brings it into the handout."""
        self.mentioned[key, "function"] = None
        return Run(self.title(self.declared.procedures[key].name.spelling), "strong")

    def members(self, members: Sequence[tree.Name]) -> Words:
        return series([self.name(member.spelling) for member in members], "or")

    def term(self, name: tree.Name) -> Run:
        return Run(self.name(name.spelling), "term")

    def figure(self, text: str) -> str:
        return text if self.as_typed else text.replace("-", PRINTED_SIGNS["-"])

    def value(self, node: tree.Node) -> Words:
        return self._phrase(node).words

    def operand(self, node: tree.Node) -> Words:
        """For the middle of a sentence."""
        return self._at(node, _Level.WORDY)

    def condition(self, node: tree.Expression) -> Words:
        return self._test(node, _Level.CLAUSES)

    def is_test(self, node: tree.Expression) -> bool:
        """Whether it is said as a clause, which is true or false, and not as a thing."""
        match self.in_force.settled(node):
            case tree.Binary(operator=operator):
                return operator in TESTS or operator in ("and", "or")
            case tree.Call() as call:
                return self.built_in(call) in ("any", "all", "chance")
            case tree.Unary(operator=operator):
                return operator == "not"
        return False

    def built_in(self, node: tree.Node) -> str:
        """The name of the built-in function that this calls, if it does."""
        if not isinstance(node, tree.Call) or node.name.span in self.in_force.uses:
            return ""
        key = node.name.key
        # A formula that nothing calls has no uses noted. Only `roll` can be both.
        return "" if key in self.declared.functions and key != "roll" else key

    def _spaced(self, spelling: str) -> str:
        words = spelling.replace("_", " ").split() or [spelling]
        return " ".join(word.upper() if word in self._capitals else word for word in words)

    def _at(self, node: tree.Node, level: _Level) -> Words:
        phrase = self._phrase(node)
        return phrase.words if phrase.level >= level else say("({})", phrase.words)

    def _test(self, node: tree.Expression, level: _Level) -> Words:
        if self.is_test(node):
            return self._at(node, level)
        return say("{} is yes", self._at(node, _Level.WORD))

    def _phrase(self, node: tree.Node) -> _Phrase:
        if isinstance(node, tree.Binding):
            return _Level.SUM.say("{}: {}", self._name(node.name), self.operand(node.value))
        assert isinstance(node, tree.Expression)
        match node := self.in_force.settled(node):
            case tree.Name():
                return _Phrase(self._name(node), _Level.WORD)
            case tree.Literal(type="flag"):
                return _Level.WORD.say("yes" if node.value else "no")
            case tree.Literal(type="text"):
                return _Level.WORD.say('"{}"', str(node.value))
            case tree.Unary():
                return self._unary(node)
            case tree.Binary():
                return self._binary(node)
            case tree.Conditional():
                then, test = self.operand(node.then), self._test(node.condition, _Level.LOGIC)
                rest = "({})" if self.is_test(node.otherwise) else "{}"
                template = "{} if {}; otherwise " + rest
                return _Level.CLAUSES.say(template, then, test, self.value(node.otherwise))
            case tree.FieldAccess():
                owner = self._at(node.owner, _Level.WORD)
                return _Level.WORD.say("{}'s {}", owner, self.term(node.name))
            case tree.Index():
                owner, position = self._at(node.owner, _Level.WORD), self.value(node.position)
                return _Level.WORD.say("{}[{}]", owner, position)
            case tree.Call():
                return self._call(node)
            case tree.Collection(items=()):
                return _Level.WORD.say("an empty list")
            case tree.Collection():
                return _Level.WORD.say("[{}]", joined(map(self.operand, node.items)))
            case tree.Comprehension():
                return _Level.CLAUSES.say("a list of {}", self._items(node))
            case tree.Decision():
                return _Phrase(self._decision(node), _Level.CLAUSES)
            case tree.DiceLiteral():
                text = node.span.text.replace("D", "d")
                return _Level.WORD.say("{}", _BARE_DROP.sub(r"\1l", text))
            case tree.Literal() | tree.OpenKey() | tree.Unreadable():
                return _Level.WORD.say("{}", node.span.text)
            case _:
                assert_never(node)

    def _decision(self, node: tree.Decision) -> Words:
        """What is on offer, and the usual pick."""
        match options := node.options and self.in_force.settled(node.options):
            case None:
                offer = say("yes or no")
            case tree.Collection():
                offer = self._one_of(options)
            case tree.Binary(operator="to"):
                offer = say("any number from {}", self.value(options))
            case _:
                offer = say("any one of {}", self.operand(options))
        is_test = self.is_test(node.usually)
        usual = self.value(node.usually)
        return say("{}. Usually " + ("yes if {}" if is_test else "{}"), offer, usual)

    def _name(self, node: tree.Name) -> Words:
        use = self.in_force.uses.get(node.span)
        if not use:
            return say("{}", self.term(node))
        self.mentioned[node.key, use.role] = None
        if use.role in ("member", "entry"):
            return say("{}", self.name(use.declared.spelling))
        if use.role == "option":
            option = self.rules.program.values[node.key]
            value = value_text(self.rules.instance.values[option], option.type)
            value = self.name(value) if option.type.is_named else value
            return say("{} ({})", self.term(use.declared), self.paid_for(value))
        return say("{}", self.term(use.declared))

    def _unary(self, node: tree.Unary) -> _Phrase:
        inner = self.in_force.settled(node.operand)
        if node.operator != "not":
            sign = self.figure(node.operator)
            return _Level.SIGNED.say("{}{}", sign, self._at(inner, _Level.WORD))
        if isinstance(inner, tree.Binary) and inner.operator in OPPOSITES:
            opposite = OPPOSITES[inner.operator]
            return self._binary(tree.Binary(node.span, inner.left, opposite, inner.right))
        if self.is_test(inner):
            return _Level.TEST.say("it isn't so that ({})", self.value(inner))
        return _Level.TEST.say("{} is no", self._at(inner, _Level.WORD))

    def _binary(self, node: tree.Binary) -> _Phrase:
        left, operator, right = self.in_force.settled(node.left), node.operator, node.right
        if operator in ("and", "or"):
            is_chain = isinstance(left, tree.Binary) and left.operator == operator
            first = self._test(left, _Level.LOGIC if is_chain else _Level.TEST)
            return _Level.LOGIC.say("{} {} {}", first, operator, self._test(right, _Level.TEST))
        if operator in TESTS:
            return self._comparison(node)
        if operator == "to":
            return _Level.WORDY.say("{} to {}", *(self._at(n, _Level.SUM) for n in (left, right)))
        level = _Level.SUM if operator in "+-" else _Level.PRODUCT
        sign = operator if self.as_typed else PRINTED_SIGNS.get(operator, operator)
        sides = self._at(left, level), sign, self._at(right, _Level(level + 1))
        return level.say("{} {} {}", *sides)

    def _comparison(self, node: tree.Binary) -> _Phrase:
        left, right = self.operand(node.left), node.right
        if verb := {"in": "is", "not in": "isn't"}.get(node.operator):
            if isinstance(right, tree.Collection) and right.items:
                return _Level.LOGIC.say("{} {} {}", left, verb, self._one_of(right))
            if isinstance(right, tree.Binary) and right.operator == "to":
                return _Level.TEST.say("{} {} from {}", left, verb, self.value(right))
        return _Level.TEST.say("{} {} {}", left, TESTS[node.operator], self.operand(right))

    def _one_of(self, node: tree.Expression) -> Words:
        if isinstance(node, tree.Collection) and node.items:
            return series([self._at(item, _Level.SUM) for item in node.items], "or")
        return self.operand(node)

    def _items(self, node: tree.Comprehension) -> Words:
        return say("{} {}", self.operand(node.item), self._clauses(node, "each"))

    def _clauses(self, node: tree.Comprehension, each: str) -> Words:
        parts = [
            say("for {} {} in {}", each, self.term(c.name), self.operand(c.value))
            if c.name
            else say("where {}", self._test(c.value, _Level.LOGIC))
            for c in node.clauses
        ]
        return joined(parts, " ")

    def _call(self, node: tree.Call) -> _Phrase:
        key, args = self.built_in(node), node.arguments
        if not key:
            return self._own_call(node)
        only = args[0] if len(args) == 1 and isinstance(args[0], tree.Comprehension) else None
        if only and isinstance(built := self.in_force.settled(only), tree.Comprehension):
            if key in ("any", "all", "count"):
                start = "the number of times that " * (key == "count")
                each = {"any": "some", "all": "every", "count": "each"}[key]
                test, clauses = self.condition(built.item), self._clauses(built, each)
                return _Level.CLAUSES.say("{}{}, {}", start, test, clauses)
            if key in ("sum", "min", "max"):
                return _Level.CLAUSES.say(FUNCTIONS[key, 1], self._items(built))
        if key in ("min", "max") and len(args) > 1:
            return self._extreme(key, args)
        is_on = bool(args) and isinstance(args[-1], tree.Binding)
        if not (template := (ON_FACES if is_on else FUNCTIONS).get((key, len(args)))):
            return self._own_call(node)
        if template == "{}":
            return self._phrase(args[0])
        if isinstance(on := args[-1], tree.Binding):
            dice, *times = (self._at(arg, _Level.SUM) for arg in args[:-1])
            return _Level.CLAUSES.say(template, dice, self._one_of(on.value), *times)
        words = say(template, *(self._at(arg, self._room_for(template, arg)) for arg in args))
        if key in ("any", "all", "chance"):
            return _Phrase(words, _Level.TEST)
        return _Phrase(words, _Level.CLAUSES if "," in template else _Level.WORDY)

    def _room_for(self, template: str, argument: tree.Node) -> _Level:
        """`a + b, rounded down` is clear, but `the total of a + b` is not."""
        if "," in template:
            return _Level.SUM
        is_plain_call = isinstance(argument, tree.Call) and template.endswith(" of {}")
        return _Level.WORDY if is_plain_call else _Level.SIGNED

    def _extreme(self, key: str, args: Sequence[tree.Node]) -> _Phrase:
        fixed = [arg for arg in args if isinstance(arg, tree.Literal)]
        if len(args) == 2 and len(fixed) == 1:
            other = self._at(args[args[0] is fixed[0]], _Level.WORDY)
            bound = "at least" if key == "max" else "at most"
            return _Level.CLAUSES.say("{}, but {} {}", other, bound, self.value(fixed[0]))
        which = ("high" if key == "max" else "low") + ("er" if len(args) == 2 else "est")
        items = series([self._at(arg, _Level.SIGNED) for arg in args])
        return _Level.WORDY.say("the {} of {}", which, items)

    def _own_call(self, node: tree.Call) -> _Phrase:
        key = node.name.key
        self.mentioned[key, "function"] = None
        if key in self.declared.procedures:
            bindings = [arg for arg in node.arguments if isinstance(arg, tree.Binding)]
            same = [self.term(arg.name) for arg in bindings if arg.value == arg.name]
            given = [say("the same {}", series(same))] * bool(same) + [
                say("{} as its {}", self.operand(arg.value), self.term(arg.name))
                for arg in bindings
                if arg.value != arg.name
            ]
            title = self.procedure(key)
            if not given:
                return _Level.WORDY.say("the result of {}", title)
            return _Level.CLAUSES.say("the result of {}, with {}", title, series(given))
        if isinstance(table := self.declared.functions.get(key), tree.Table):
            keys = series([self._at(arg, _Level.SIGNED) for arg in node.arguments])
            name = self.title(table.name.spelling)
            noun = "" if name.lower().split()[-1] in ("table", "chart") else " table"
            return _Level.WORDY.say("the {}{}'s value for {}", Run(name, "strong"), noun, keys)
        level = _Level.WORDY if node.arguments[1:] else _Level.CLAUSES
        args = joined(self._at(arg, level) for arg in node.arguments)
        return _Level.WORD.say("{}({})", self.term(node.name), args)
