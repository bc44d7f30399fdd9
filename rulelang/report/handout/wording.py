"""Formulas in plain words."""

import re
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple, assert_never

from rulelang.analysis.parts import value_text
from rulelang.engine.api.ruleset import Ruleset
from rulelang.limits import Cost, Meter, OverLimit
from rulelang.report.document.blocks import Run, Words, say, series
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


def _capitals(rules: Ruleset) -> set[str]:
    """Words such as AC, which the author's descriptions have only in capitals."""
    quoted = (text for d in rules.documents for text in _QUOTED.findall(d.span.source.text))
    words = set(re.findall(r"\w+", " ".join(quoted)))
    return {word.lower() for word in words if len(word) > 1 and word.isupper()} - words


class Wording:
    """`as_typed` keeps names and signs as a command needs them, not as print has them."""

    def __init__(self, rules: Ruleset, as_typed: bool) -> None:
        self.book, self.as_typed = rules.program.declared, as_typed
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
        return "" if key in self.book.functions and key != "roll" else key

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
            return _Phrase(
                say("{}: {}", self._name(node.name), self.operand(node.value)), _Level.SUM
            )
        assert isinstance(node, tree.Expression)
        match node := self.in_force.settled(node):
            case tree.Name():
                return _Phrase(self._name(node), _Level.WORD)
            case tree.Literal(type="flag"):
                return _Phrase(say("yes" if node.value else "no"), _Level.WORD)
            case tree.Literal(type="text"):
                return _Phrase(say('"{}"', str(node.value)), _Level.WORD)
            case tree.Unary():
                return self._unary(node)
            case tree.Binary():
                return self._binary(node)
            case tree.Conditional():
                then, test = self.operand(node.then), self._test(node.condition, _Level.LOGIC)
                words = say("{} if {}; otherwise {}", then, test, self._stated(node.otherwise))
                return _Phrase(words, _Level.CLAUSES)
            case tree.FieldAccess():
                owner = self._at(node.owner, _Level.WORD)
                return _Phrase(say("{}'s {}", owner, self.term(node.name)), _Level.WORD)
            case tree.Index():
                owner, position = self._at(node.owner, _Level.WORD), self.value(node.position)
                return _Phrase(say("{}[{}]", owner, position), _Level.WORD)
            case tree.Call():
                return self._call(node)
            case tree.Collection(items=()):
                return _Phrase(say("an empty list"), _Level.WORD)
            case tree.Collection():
                items = [self._at(item, _Level.WORDY) for item in node.items]
                return _Phrase(say(f"[{', '.join(['{}'] * len(items))}]", *items), _Level.WORD)
            case tree.Comprehension():
                item = self._at(node.item, _Level.WORDY)
                return _Phrase(say("a list of {} {}", item, self._clauses(node)), _Level.CLAUSES)
            case tree.DiceLiteral():
                return _Phrase(
                    say("{}", _BARE_DROP.sub(r"\1l", node.span.text.replace("D", "d"))), _Level.WORD
                )
            case tree.Literal() | tree.OpenKey() | tree.Unreadable():
                return _Phrase(say("{}", node.span.text), _Level.WORD)
            case _:
                assert_never(node)

    def _stated(self, node: tree.Expression) -> Words:
        return say("({})", self.value(node)) if self.is_test(node) else self.value(node)

    def _name(self, node: tree.Name) -> Words:
        use = self.in_force.uses.get(node.span)
        if not use:
            return say("{}", self.term(node))
        self.mentioned[node.key, use.role] = None
        if use.role in ("member", "entry"):
            return say("{}", self.name(use.declared.spelling))
        if use.role == "option":
            rules = self.in_force.rules
            option = rules.program.values[node.key]
            value = value_text(rules.instance.values[option], option.type)
            value = self.name(value) if option.type.is_named else value
            return say("{} ({})", self.term(use.declared), self.paid_for(value))
        return say("{}", self.term(use.declared))

    def _unary(self, node: tree.Unary) -> _Phrase:
        inner = self.in_force.settled(node.operand)
        if node.operator != "not":
            sign = self.figure(node.operator)
            return _Phrase(say("{}{}", sign, self._at(inner, _Level.WORD)), _Level.SIGNED)
        if isinstance(inner, tree.Binary) and inner.operator in OPPOSITES:
            opposite = OPPOSITES[inner.operator]
            return self._binary(tree.Binary(node.span, inner.left, opposite, inner.right))
        if self.is_test(inner):
            return _Phrase(say("it isn't so that ({})", self.value(inner)), _Level.TEST)
        return _Phrase(say("{} is no", self._at(inner, _Level.WORD)), _Level.TEST)

    def _binary(self, node: tree.Binary) -> _Phrase:
        left, operator, right = self.in_force.settled(node.left), node.operator, node.right
        if operator in ("and", "or"):
            is_chain = isinstance(left, tree.Binary) and left.operator == operator
            first = self._test(left, _Level.LOGIC if is_chain else _Level.TEST)
            return _Phrase(
                say("{} {} {}", first, operator, self._test(right, _Level.TEST)), _Level.LOGIC
            )
        if operator in TESTS:
            return self._comparison(node)
        if operator == "to":
            ends = (self._at(end, _Level.SUM) for end in (left, right))
            return _Phrase(say("{} to {}", *ends), _Level.WORDY)
        level = _Level.SUM if operator in "+-" else _Level.PRODUCT
        sign = operator if self.as_typed else PRINTED_SIGNS.get(operator, operator)
        sides = self._at(left, level), sign, self._at(right, _Level(level + 1))
        return _Phrase(say("{} {} {}", *sides), level)

    def _comparison(self, node: tree.Binary) -> _Phrase:
        left, right, is_in = self.operand(node.left), node.right, node.operator == "in"
        if node.operator in ("in", "not in"):
            if isinstance(right, tree.Collection) and right.items:
                verb = "is" if is_in else "isn't"
                return _Phrase(say("{} {} {}", left, verb, self._one_of(right)), _Level.LOGIC)
            if isinstance(right, tree.Binary) and right.operator == "to":
                verb = "is from" if is_in else "isn't from"
                return _Phrase(say("{} {} {}", left, verb, self.value(right)), _Level.TEST)
        return _Phrase(
            say("{} {} {}", left, TESTS[node.operator], self.operand(right)), _Level.TEST
        )

    def _one_of(self, node: tree.Expression) -> Words:
        if isinstance(node, tree.Collection) and node.items:
            return series([self._at(item, _Level.SUM) for item in node.items], "or")
        return self.operand(node)

    def _clauses(self, node: tree.Comprehension, each: str = "each") -> Words:
        parts = [
            say("for {} {} in {}", each, self.term(c.name), self.operand(c.value))
            if c.name
            else say("where {}", self._test(c.value, _Level.LOGIC))
            for c in node.clauses
        ]
        return say(" ".join(["{}"] * len(parts)), *parts)

    def _call(self, node: tree.Call) -> _Phrase:
        key, args = self.built_in(node), node.arguments
        if not key:
            return self._own_call(node)
        only = args[0] if len(args) == 1 and isinstance(args[0], tree.Comprehension) else None
        if only and isinstance(built := self.in_force.settled(only), tree.Comprehension):
            if key in ("any", "all", "count"):
                start = "the number of times that " * (key == "count")
                each = {"any": "some", "all": "every", "count": "each"}[key]
                words = say(
                    "{}{}, {}", start, self.condition(built.item), self._clauses(built, each)
                )
                return _Phrase(words, _Level.CLAUSES)
            if key in ("sum", "min", "max"):
                items = say("{} {}", self.operand(built.item), self._clauses(built))
                return _Phrase(say(FUNCTIONS[key, 1], items), _Level.CLAUSES)
        if key in ("min", "max") and len(args) > 1:
            return self._extreme(key, args)
        is_on = bool(args) and isinstance(args[-1], tree.Binding)
        if not (template := (ON_FACES if is_on else FUNCTIONS).get((key, len(args)))):
            return self._own_call(node)
        if template == "{}":
            return self._phrase(args[0])
        if isinstance(on := args[-1], tree.Binding):
            dice, *times = (self._at(arg, _Level.SUM) for arg in args[:-1])
            return _Phrase(say(template, dice, self._one_of(on.value), *times), _Level.CLAUSES)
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
            return _Phrase(say("{}, but {} {}", other, bound, self.value(fixed[0])), _Level.CLAUSES)
        which = ("high" if key == "max" else "low") + ("er" if len(args) == 2 else "est")
        items = series([self._at(arg, _Level.SIGNED) for arg in args])
        return _Phrase(say("the {} of {}", which, items), _Level.WORDY)

    def _own_call(self, node: tree.Call) -> _Phrase:
        key = node.name.key
        self.mentioned[key, "function"] = None
        if key in self.book.procedures:
            bindings = [arg for arg in node.arguments if isinstance(arg, tree.Binding)]
            same = [self.term(arg.name) for arg in bindings if arg.value == arg.name]
            given = [say("the same {}", series(same))] * bool(same) + [
                say("{} as its {}", self.operand(arg.value), self.term(arg.name))
                for arg in bindings
                if arg.value != arg.name
            ]
            title = Run(self.title(self.book.procedures[key].name.spelling), "strong")
            words = say("the result of {}", title)
            if not given:
                return _Phrase(words, _Level.WORDY)
            return _Phrase(say("{}, with {}", words, series(given)), _Level.CLAUSES)
        if isinstance(table := self.book.functions.get(key), tree.Table):
            keys = series([self._at(arg, _Level.SIGNED) for arg in node.arguments])
            title = Run(self.title(table.name.spelling), "strong")
            return _Phrase(say("the {} table's value for {}", title, keys), _Level.WORDY)
        level = _Level.WORDY if node.arguments[1:] else _Level.CLAUSES
        args = [self._at(arg, level) for arg in node.arguments]
        template = f"{{}}({', '.join(['{}'] * len(args))})"
        return _Phrase(say(template, self.term(node.name), *args), _Level.WORD)
