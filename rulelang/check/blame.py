"""Points an error at the house rule that caused it, since the base passed on its own."""

import re
from collections.abc import Iterable, Iterator

from attrs import evolve

from rulelang.check import messages
from rulelang.check.messages.base import Missing
from rulelang.diagnostics import Diagnostic, Span
from rulelang.names import name_key
from rulelang.syntax import tree

_WORD = re.compile(r"\w+")
#: A name that the file declares, changes, removes or sets, and where.
_Touched = tuple[str, Span]


def blame(problems: Iterable[Diagnostic], document: tree.Document) -> list[Diagnostic]:
    own: list[Diagnostic] = []
    #: One change may break many lines of the base. The first of them is enough.
    broken: dict[Span | None, Diagnostic] = {}
    for problem in problems:
        if not problem.span or problem.span.source is document.span.source:
            own.append(problem)
        else:
            repointed = _repointed(problem, problem.span, document)
            broken.setdefault(repointed.span, repointed)
    return [*own, *broken.values()]


def _repointed(problem: Diagnostic, span: Span, document: tree.Document) -> Diagnostic:
    line = span.source.line(span.line)
    touched = dict(reversed(list(_touched(document.declarations))))
    words = (
        name_key(w) for text in (span.text, line, problem.message) for w in _WORD.findall(text)
    )
    culprit = next((touched[word] for word in words if word in touched), None)
    if not culprit and len(document.headings("extends")) > 1:
        note = f"Together, the bases break {span}:", f"  {messages.house_rules.quoted_line(span)}"
        hint = "Each base is sound alone. In this file, `change` or `remove` what has that line."
        culprit = messages.house_rules.extends_line(document, span.source)
        return evolve(problem, span=culprit, hint=hint, notes=note + problem.notes, fixes=())
    note = f"This change breaks {span}:", f"  {messages.house_rules.quoted_line(span)}"
    culprit, hint = culprit or _likeliest(document, span), problem.hint
    fixes = problem.fixes
    if isinstance(problem, Missing) and culprit.text.lower().startswith("remove"):
        hint = "The base still needs what this removes. Keep it, or also change what needs it."
        fixes = ()
    elif not problem.upgrade and any(
        edit.span.source is not culprit.source for fix in fixes for edit in fix.edits
    ):
        # The base is sound by itself, and other files may extend it.
        hint, fixes = "Make this fit the base's line, or also `change` what has that line.", ()
    return evolve(problem, span=culprit, hint=hint, notes=note + problem.notes, fixes=fixes)


def _touched(nodes: Iterable[tree.Node]) -> Iterator[_Touched]:
    for node in nodes:
        match node:
            case tree.Change(item=item):
                yield from _touched([item])
            case tree.Procedure(parts=parts) | tree.Kind(fields=parts):
                yield from _touched(parts)
            case tree.Removal(target=tree.Name(key=key)):
                yield key, node.span
            case tree.Assignment(target=name):
                yield name.key, node.span
            case tree.Step(name=name) | tree.Modifier(name=name) | tree.Entry(name=name):
                yield name.key, name.span
                yield from _touched(p for p in tree.walk(node) if isinstance(p, tree.Assignment))
            case tree.Choice(name=name):
                yield from ((member.key, member.span) for member in (name, *node.members))
            case tree.Slot(name=name) | tree.Define(name=name) | tree.Table(name=name):
                yield name.key, name.span
            case tree.EntryTable():
                yield from ((name_key(r.cells[0].span.text), r.span) for r in node.rows[1:])


def _likeliest(document: tree.Document, broken: Span) -> Span:
    """With no name to go by: the first removal or replacement, or else the `extends` line."""
    nodes = list(tree.walk(*document.declarations))
    for node in nodes:
        if isinstance(node, tree.Removal):
            return node.span
        if isinstance(node, tree.Change) and not isinstance(node.item, tree.Procedure):
            return getattr(node.item, "name", node).span
    return messages.house_rules.extends_line(document, broken.source)
