"""Builds tree nodes as the parser reduces each rule. A function here is named after its rule.

A line's node is built only once the next line begins, so only parts of a line may raise a mistake.
"""

from collections.abc import Callable
from typing import Any, cast

from attrs import define, evolve

from rulelang.diagnostics import Span
from rulelang.names import name_key
from rulelang.syntax import literals, messages, tree
from rulelang.syntax.tokens import Token

Block = tuple[Any, ...]
_LAYOUT = frozenset({"_NL", "_INDENT", "_DEDENT"})
#: Well past any `depth` limit. Freeing a far taller tree would overflow a browser's stack.
_TALLEST = 200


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
                raise messages.TooDeep(span)
            value = build(Match(span, tokens), *values)
            is_new = isinstance(value, tree.Node) and not (values and value is values[0])
            return Piece(value, span, height + is_new)

        for rule in rules or (build.__name__.lstrip("_"),):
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
}.items():
    _builds(_rule)(lambda match, *values, node=_node: node(match.span, *values))

_builds("members", "arguments", "positions", "path", "given", "rolled", "every")(
    lambda match, *values: values
)
_builds("annotation", "default", "group", "when", "subject", "bracketed", "no_place")(
    lambda match, value=None: value
)
_builds("number")(lambda match: literals.number(match.span))
_builds("dice")(lambda match: literals.dice(match.span))
_builds("text")(lambda match: literals.text(match.span))
_builds("yes")(lambda match: tree.Literal(match.span, "flag", True))
_builds("no")(lambda match: tree.Literal(match.span, "flag", False))
_builds("description")(lambda match, text=None: text.value if text else "")
_builds("opening")(lambda match, before, after: before or after)
_builds("operator")(lambda match: match.tokens[0].word)
_builds("modified")(lambda match: match.tokens[0].word == "with" if match.tokens else None)
_builds("as_a_fight", "for_the_record")(lambda match: bool(match.tokens))
_builds("any_other")(lambda match: tree.OpenKey(match.span, None))
_builds("if_clause")(lambda match, value: tree.Clause(match.span, None, value))
_builds("repeat")(lambda match, count, body: tree.Loop(match.span, None, count, body))
_builds("sweep")(lambda match, name, values=None: tree.Sweep(match.span, name, values))
_builds("heading")(lambda match, word, text: tree.Heading(match.span, word, text.value))
_builds("qualifier")(lambda match, value: (match.tokens[0].word, value))
_builds("fixed_roll")(lambda match, path, *results: tree.FixedRoll(match.span, path, results))


@_builds("file", "block", "fields", "parts")
def _lines(match: Match, *lines: Any) -> Block:
    # Backing out of a bad line can leave the one before it on Lark's list twice.
    return tuple({line.span.start: line for line in lines}.values())


@_builds("example_lines", "member_lines")
def _joined_lines(match: Match, *lines: Any) -> Block:
    items = [item for line in lines for item in (line if isinstance(line, tuple) else (line,))]
    return tuple({item.span.start: item for item in items}.values())


@_builds("name", "label")
def _name(match: Match) -> tree.Name:
    spelling = " ".join(token.span.text for token in match.tokens)
    if not spelling.isascii() and not spelling.replace(" ", "_").isidentifier():
        raise messages.odd_name(match.span)
    return tree.Name(match.span, name_key(spelling), spelling)


@_builds()
def _choice(match: Match, name: tree.Name, before: str, members: Block, after: str) -> tree.Choice:
    return tree.Choice(match.span, name, before or after, members)


@_builds()
def _tall_choice(
    match: Match, name: tree.Name, before: str, after: str, members: Block
) -> tree.Choice:
    return tree.Choice(match.span, name, before or after, members)


@_builds("option", "port")
def _with_role(match: Match, slot: tree.Slot) -> tree.Slot:
    return evolve(slot, role=cast(tree.SlotRole, match.tokens[0].word), span=match.span)


@_builds()
def _slot(match: Match, *parts: Any) -> tree.Slot:
    return tree.Slot(match.span, "field", *parts)


@_builds()
def _timing(match: Match) -> str:
    return " ".join(token.word for token in match.tokens)


@_builds()
def _parameter(match: Match, name: tree.Name, written: tree.TypeName | None) -> tree.Slot:
    return tree.Slot(match.span, "parameter", name, written)


@_builds()
def _parameters(match: Match, *parameters: tree.Slot) -> Block | None:
    return parameters if match.tokens else None


@_builds()
def _base_type(match: Match, name: tree.Name, of: tree.TypeName | None = None) -> tree.TypeName:
    return tree.TypeName(match.span, name, of)


@_builds()
def _type(match: Match, base: tree.TypeName, *qualifiers: tuple[str, Any]) -> tree.TypeName:
    words = [word for word, _ in qualifiers]
    if words.count("from") > 1 or words.count("to") > 1:
        raise messages.bound_given_twice(match.span)
    bounds = dict(qualifiers)
    per = tuple(value for word, value in qualifiers if word == "per")
    return evolve(base, span=match.span, low=bounds.get("from"), high=bounds.get("to"), per=per)


def _unsplit_rows(match: Match) -> tuple[tree.Row, ...]:
    """The parser fills in the cells afterwards, since each is a parse of its own."""
    return tuple(tree.Row(token.span, ()) for token in match.tokens if token.type == "ROW")


@_builds()
def _entry_table(match: Match, kind: tree.Name, description: str) -> tree.EntryTable:
    return tree.EntryTable(match.span, kind, description, _unsplit_rows(match))


@_builds()
def _table(match: Match, word: tree.Name, name: tree.Name, description: str) -> tree.Table:
    return tree.Table(match.span, name, description, _unsplit_rows(match))


def _described(match: Match, description: str, body: Block) -> tuple[str, Block]:
    """A description after a one-line block belongs to the block's owner."""
    if not description and len(body) == 1 and getattr(body[0], "description", None):
        heading = match.span.source.text[match.span.start : body[0].span.start]
        if "\n" not in heading and "\r" not in heading:
            return body[0].description, (evolve(body[0], description=""),)
    return description, body


@_builds()
def _entry(match: Match, kind: tree.Name, name: tree.Name, text: str, body: Block) -> tree.Entry:
    return tree.Entry(match.span, kind, name, None, *_described(match, text, body))


@_builds()
def _entry_like(
    match: Match, kind: tree.Name, name: tree.Name, like: tree.Name, text: str, body: Block = ()
) -> tree.Entry:
    return tree.Entry(match.span, kind, name, like, *_described(match, text, body))


@_builds()
def _place(match: Match, step: tree.Name) -> tree.Place:
    return tree.Place(match.span, match.tokens[0].word, step)


@_builds()
def _step(
    match: Match, name: tree.Name, place: tree.Place | None, description: str, body: Block
) -> tree.Step:
    return tree.Step(match.span, name, place, *_described(match, description, body))


@_builds()
def _moved_step(match: Match, name: tree.Name, place: tree.Place, description: str) -> tree.Step:
    return tree.Step(match.span, name, place, description, None)


@_builds()
def _modifier(
    match: Match, name: tree.Name, group: tree.Name, place: tree.Place, text: str, body: Block
) -> tree.Modifier:
    return tree.Modifier(match.span, name, group, place, *_described(match, text, body))


@_builds()
def _require(
    match: Match, condition: tree.Expression, message: tree.Literal, when: tree.Expression | None
) -> tree.Require:
    return tree.Require(match.span, condition, str(message.value), when)


@_builds()
def _otherwise(match: Match, rest: tree.If | Block = ()) -> Block:
    return rest if isinstance(rest, tuple) else (rest,)


@_builds()
def _example(match: Match, title: tree.Literal, *parts: Any) -> tree.Example:
    return tree.Example(match.span, str(title.value), *parts)


@_builds()
def _comparator(match: Match) -> str:
    words = " ".join(token.word for token in match.tokens)
    return {"is": "==", "is not": "!="}.get(words, words)


@_builds()
def _binary(match: Match, left: tree.Expression, *rest: Any) -> tree.Binary:
    operator = match.tokens[0].word if match.tokens else rest[0]
    return tree.Binary(match.span, left, operator, rest[-1])


@_builds()
def _unary(match: Match, operand: tree.Expression) -> tree.Unary:
    return tree.Unary(match.span, match.tokens[0].word, operand)


@_builds()
def _comprehension(match: Match, item: tree.Expression, *clauses: tree.Clause) -> tree.Node:
    return tree.Comprehension(match.span, item, clauses)
