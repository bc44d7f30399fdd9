"""Builds tree nodes as the parser reduces each rule.

A line's node is built only once the next line begins, so only parts of a line may raise a mistake.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

from attrs import define, evolve

from rulelang.diagnostics import LINE_BREAK, Span
from rulelang.syntax import literals, phrases, tree
from rulelang.syntax.fixes import error
from rulelang.syntax.glossary import AIMS, ORDERS
from rulelang.syntax.tokens import Token

Block = tuple[Any, ...]
_LAYOUT = frozenset({"_NL", "_INDENT", "_DEDENT"})
#: Well past any `depth` limit. Freeing a far taller tree would overflow a browser's stack.
_TALLEST = 200


class TooDeep(Exception):
    """The tree is too tall to go on building, whatever the limits are."""

    def __init__(self, span: Span) -> None:
        self.span = span


@define
class Piece:
    """A rule's result on the parser's stack."""

    value: Any
    span: Span | None
    #: No fewer than the levels of nodes in the value, and at most a few more.
    height: int


@define
class Match:
    """What a rule matched, apart from its sub-rules' values."""

    span: Span
    tokens: list[Token]

    @property
    def words(self) -> str:
        return " ".join([token.word for token in self.tokens])


class TreeBuilder:
    """Lark looks up each rule's callback on this by name."""


def _builds(*rules: str) -> Callable[[Callable[..., Any]], None]:
    def register(build: Callable[..., Any]) -> None:
        def reduce(children: list[Piece | Token]) -> Piece:
            values, tokens, height = [], [], 0
            first = last = None
            for child in children:
                if isinstance(child, Piece):
                    values.append(child.value)
                    if child.height > height:
                        height = child.height
                elif child.type in _LAYOUT:
                    continue
                else:
                    tokens.append(child)
                if child.span:
                    first, last = first or child.span, child.span
            span: Any = first
            if first and last and last is not first:
                span = Span(first.source, first.start, last.end)
            if height > _TALLEST:
                raise TooDeep(span)
            value = build(Match(span, tokens), *values)
            is_new = isinstance(value, tree.Node) and not (values and value is values[0])
            return Piece(value, span, height + is_new)

        for rule in rules:
            setattr(TreeBuilder, rule, staticmethod(reduce))

    return register


# Rules whose parts are a node's fields, in order.
for _rule, _node in {
    "change": tree.Change,
    "removal": tree.Removal,
    "conditional": tree.Conditional,
    "field_access": tree.FieldAccess,
    "index": tree.Index,
    "call": tree.Call,
    "collection": tree.Collection,
    "binding": tree.Binding,
    "for_clause": tree.Clause,
    "open_range": tree.OpenKey,
    "stop": tree.Stop,
    "if_statement": tree.If,
    "for_each": tree.Loop,
    "until": tree.Until,
    "expect": tree.Expectation,
    "define": tree.Define,
    "kind": tree.Kind,
    "procedure": tree.Procedure,
    "assignment": tree.Assignment,
    "require": tree.Require,
    "heading": tree.Heading,
    "tall_choice": tree.Choice,
    "entry_table": tree.EntryTable,
    "bare_entry": tree.Entry,
    "base_type": tree.TypeName,
    "moved_step": tree.Step,
    "example": tree.Example,
    "setting": tree.Binding,
    "battle": tree.Battle,
    "side": tree.Side,
    "order": tree.Order,
    "playing": tree.Playing,
    "sweep": tree.Sweep,
    "compared": tree.Binary,
    "comprehension": tree.Comprehension,
    "any_other": tree.OpenKey,
}.items():
    _builds(_rule)(lambda match, *values, node=_node: node(match.span, *values))

# Parts that are passed up as they are.
_builds("members", "arguments", "positions", "results", "clauses")(lambda _, *parts: parts)
_builds("given", "rolled", "chosen", "every", "combatants")(lambda _, *parts: parts)
_builds("offered", "ending", "player", "opponent")(lambda _, part=None: part)
_builds("annotation", "default", "group", "when", "subject", "bracketed", "no_place")(
    lambda _, part=None: part
)
_builds("description")(lambda _, text="": text)
_builds("opening")(lambda _, before, after: before or after)
_builds("parameters")(lambda match, *parameters: parameters if match.tokens else None)
_builds("otherwise")(lambda _, rest=(): rest if isinstance(rest, tuple) else (rest,))

# Rules whose own words or signs say something.
_builds("operator", "timing")(lambda match: match.words)
_builds("comparator")(lambda match: {"is": "==", "is not": "!="}.get(match.words, match.words))
_builds("modified")(lambda match: match.words == "with modifiers" if match.tokens else None)
_builds("as_a_fight", "for_the_record")(lambda match: bool(match.tokens))
_builds("qualifier")(lambda match, value: (match.words, value))
_builds("place")(lambda match, step: tree.Place(match.span, match.words, step))
_builds("unary")(lambda match, operand: tree.Unary(match.span, match.words, operand))
_builds("binary")(lambda match, left, right: tree.Binary(match.span, left, match.words, right))
_builds("ordering")(lambda _, word: phrases.one_of(word, ORDERS, "order"))
_builds("aim")(lambda _, word: phrases.one_of(word, AIMS, "playing for"))
_builds("targeting")(lambda match, *words: phrases.targeting(match.span, *words) if words else None)

# Nodes with a field that their rule leaves out, or a part that is no field.
_builds("if_clause")(lambda match, value: tree.Clause(match.span, None, value))
_builds("repeat")(lambda match, count, body: tree.Loop(match.span, None, count, body))
_builds("slot")(lambda match, *parts: tree.Slot(match.span, "field", *parts))
_builds("parameter")(lambda match, *parts: tree.Slot(match.span, "parameter", *parts))
_builds("table")(lambda match, word, *parts: tree.Table(match.span, *parts))

_builds("number")(lambda match: literals.number(match.span))
_builds("dice")(lambda match: literals.dice(match.span))
_builds("string")(lambda match: literals.string(match.span))
_builds("text")(lambda match: tree.Literal(match.span, "text", literals.string(match.span)))
_builds("yes")(lambda match: tree.Literal(match.span, "flag", True))
_builds("no")(lambda match: tree.Literal(match.span, "flag", False))
# The parser fills in the cells afterwards, since each is a parse of its own.
_builds("rows")(lambda match: tuple(tree.Row(token.span, ()) for token in match.tokens))


@_builds("file", "block", "fields", "parts", "battle_lines", "example_lines", "member_lines")
def _lines(match: Match, *lines: Any) -> Block:
    items = [item for line in lines for item in (line if isinstance(line, tuple) else (line,))]
    # Backing out of a bad line can leave the one before it on Lark's list twice.
    return tuple({item.span.start: item for item in items}.values())


@_builds("name", "label", "quoted_name", "the_rest")
def _name(match: Match) -> tree.Name:
    return literals.name(match.span, " ".join([token.span.text for token in match.tokens]))


@_builds("path")
def _path(match: Match, *parts: tree.Name) -> tree.Name:
    names = 1 + match.words.count(".")
    return phrases.path(match.span, parts[:names], parts[names:])


_builds("fixed_roll")(lambda m, path, results: tree.FixedRoll(m.span, phrases.steps(path), results))
_builds("fixed_choice")(lambda m, path, rest: tree.FixedChoice(m.span, phrases.steps(path), rest))


@_builds("option", "port")
def _port(match: Match, slot: tree.Slot) -> tree.Slot:
    combatant, _, role = match.words.rpartition(" ")
    return evolve(slot, role=cast(tree.SlotRole, role), combatant=combatant, span=match.span)


@_builds("choosing")
def _choosing(match: Match, chooser: tree.Name, target: tree.Name, *rest: Any) -> tree.Binding:
    return tree.Binding(match.span, target, tree.Decision(match.span, chooser, *rest))


@_builds("decision")
def _decision(
    match: Match, made: tree.Binding, modified: bool | None, when: Any, prompt: str
) -> tree.Assignment:
    target, value = made.name, made.value
    return tree.Assignment(match.span, target, (), None, "=", value, modified, when, False, prompt)


@_builds("kind_for")
def _kind_for(
    match: Match, name: tree.Name, procedure: tree.Name, description: str, fields: Block = ()
) -> tree.Kind:
    return tree.Kind(match.span, name, description, fields, procedure)


@_builds("combatant")
def _combatant(match: Match, name: tree.Name) -> tree.Combatant:
    count = phrases.head_count(match.tokens[0].span) if match.tokens else 1
    return tree.Combatant(match.span, name, count)


@_builds("choice")
def _choice(match: Match, name: tree.Name, before: str, members: Block, after: str) -> tree.Choice:
    return tree.Choice(match.span, name, before or after, members)


@_builds("type")
def _type(match: Match, base: tree.TypeName, *qualifiers: tuple[str, Any]) -> tree.TypeName:
    words = [word for word, _ in qualifiers]
    if words.count("from") > 1 or words.count("to") > 1:
        message = "This type has the same bound twice."
        hint = "Give at most one `from` and one `to`, as in `whole from 0 to 20`."
        raise literals.Miswritten(error("bound-given-twice", message, match.span, hint))
    bounds = dict(qualifiers)
    per = tuple(value for word, value in qualifiers if word == "per")
    return evolve(base, span=match.span, low=bounds.get("from"), high=bounds.get("to"), per=per)


def _with_block(node: Callable[..., tree.Node], match: Match, *parts: Any) -> tree.Node:
    """A description after a one-line block belongs to the block's owner."""
    *heading, description, body = parts
    if not description and len(body) == 1 and getattr(body[0], "description", None):
        between = match.span.source.text[match.span.start : body[0].span.start]
        if not LINE_BREAK.search(between):
            description, body = body[0].description, (evolve(body[0], description=""),)
    return node(match.span, *heading, description, body)


_builds("step")(partial(_with_block, tree.Step))
_builds("modifier")(partial(_with_block, tree.Modifier))
_builds("entry_like")(partial(_with_block, tree.Entry))


@_builds("entry")
def _entry(match: Match, kind: tree.Name, name: tree.Name, *rest: Any) -> tree.Node:
    return _with_block(tree.Entry, match, kind, name, None, *rest)
