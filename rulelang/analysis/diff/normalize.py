"""Syntax in a normal form, apart from how it was laid out, with its text to show."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple, assert_never

from attrs import fields

from rulelang.syntax import tree
from rulelang.syntax.lexer import tokenize

_PROSE = ("description", "message")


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
    #: What to call it, where that isn't its key.
    label: str = ""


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
        for token in tokenize(span):
            if token.word.startswith("#"):
                text, start = text + span.source.text[start : token.span.start], token.span.end
    lines = (text + span.source.text[start : span.end]).splitlines()
    return " ".join(filter(None, map(str.strip, lines)))


def prose_part(text: str) -> Part:
    return Part(text and f'"{text}"', prose=text or None)


def syntax_part(node: tree.Node | None) -> Part:
    return Part(source_text(node) if node else "", meaning(node))


def statement_parts(
    statements: Sequence[tree.Statement], indent: str = "", word: str = "if"
) -> Iterator[Part]:
    for node in statements:
        match node:
            case tree.If(condition=test, otherwise=otherwise):
                yield Part(f"{indent}{word} {source_text(test)}:", (indent, word, meaning(test)))
                yield from statement_parts(node.then, indent + "  ")
                if len(otherwise) == 1 and isinstance(otherwise[0], tree.If):
                    yield from statement_parts(otherwise, indent, "else if")
                elif otherwise:
                    yield Part(f"{indent}else:", (indent, "else"))
                    yield from statement_parts(otherwise, indent + "  ")
            case tree.Loop(name=name):
                over = source_text(node.over)
                text = f"for each {name.spelling} in {over}" if name else f"repeat {over} times"
                yield Part(f"{indent}{text}:", (indent, meaning((name, node.over))))
                yield from statement_parts(node.body, indent + "  ")
            case tree.Assignment() | tree.Stop() | tree.Require():
                yield Part(indent + source_text(node), (indent, meaning(node)), meaning(node, True))
            case _:
                assert_never(node)
