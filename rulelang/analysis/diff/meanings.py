"""What a piece of syntax or a value means, apart from how it was written."""

import hashlib
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from attrs import fields

from rulelang.check.types import Type
from rulelang.engine.values import display
from rulelang.limits import Limits
from rulelang.syntax import tree
from rulelang.syntax.tokens import Allowance, tokenize

_PROSE = ("description", "message")
_LONGEST_UNHASHED = 64


class Part(NamedTuple):
    """One thing that a declaration says, or one of its lines."""

    text: str
    #: What counts in play.
    meaning: Hashable = None
    #: What only readers see.
    prose: Hashable = None
    #: For a cell whose value is worked out from others, how.
    formula: Hashable = None
    is_written: bool = True


def meaning(node: Any, prose: bool = False) -> Hashable:
    """Equal for syntax that says the same thing."""
    if isinstance(node, tuple):
        return tuple(meaning(each, prose) for each in node)
    if isinstance(node, tree.Unary) and node.operator == "+":
        return meaning(node.operand, prose)
    if not isinstance(node, tree.Node):
        return node  # type: ignore[no-any-return]
    names = [f.name for f in fields(type(node)) if f.eq and (prose or f.name not in _PROSE)]
    return type(node).__name__, *(meaning(getattr(node, name), prose) for name in names)


def source_text(node: tree.Node) -> str:
    """On one line, and without comments."""
    span = node.span
    text, start = "", span.start
    if "#" in span.text:
        size = len(span.text) + 1
        for token in tokenize(span, Allowance(Limits(tokens=size))):
            if token.word.startswith("#"):
                text, start = text + span.source.text[start : token.span.start], token.span.end
    lines = (text + span.source.text[start : span.end]).splitlines()
    return " ".join(filter(None, map(str.strip, lines)))


def prose_part(text: str) -> Part:
    return Part(text and f'"{text}"', prose=text or None)


def syntax_part(node: tree.Node | None) -> Part:
    return Part(source_text(node) if node else "", meaning(node))


def statement_parts(statements: Sequence[tree.Statement], indent: str = "") -> Iterator[Part]:
    for node in statements:
        if isinstance(node, tree.If):
            yield Part(
                f"{indent}if {source_text(node.condition)}:", (indent, meaning(node.condition))
            )
            yield from statement_parts(node.then, indent + "  ")
            if node.otherwise:
                yield Part(f"{indent}else:", (indent, "else"))
                yield from statement_parts(node.otherwise, indent + "  ")
        elif isinstance(node, tree.Loop):
            over = source_text(node.over)
            text = (
                f"for each {node.name.spelling} in {over}" if node.name else f"repeat {over} times"
            )
            yield Part(f"{indent}{text}:", (indent, meaning((node.name, node.over))))
            yield from statement_parts(node.body, indent + "  ")
        else:
            yield Part(indent + source_text(node), (indent, meaning(node)), meaning(node, True))


class Fingerprints:
    """Stand-ins for values, equal when the values are.

    Rules that load quickly can hold gigabytes of text by sharing, so each part is read only once.
    """

    def __init__(self) -> None:
        #: Each value is kept too, so that its id stays its own.
        self._known: dict[tuple[int, Type], tuple[Any, str]] = {}

    def of(self, value: Any, found: Type) -> str:
        if (key := (id(value), found)) not in self._known:
            if found.is_sequence:
                parts = {id(item): item for item in value}
                prints = {at: self.of(item, found.inner) for at, item in parts.items()}
                names = list(found.keys.positions) if found.keys and value else []
                text = f"[{','.join([*names, *(prints[id(item)] for item in value)])}]"
            else:
                text = display(value, found, as_formula=True)
            if len(text) > _LONGEST_UNHASHED:
                text = "#" + hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()
            self._known[key] = value, text
        return self._known[key][1]
