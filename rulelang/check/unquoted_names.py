"""Outside a table, `Chain +1` is a sum and `Mail, Elven` a list. This says so when they fail."""

from collections.abc import Iterable, Iterator

from rulelang.diagnostics import Diagnostic, Span, write
from rulelang.names import is_plain_name
from rulelang.program.merged import Declarations
from rulelang.syntax import tree
from rulelang.syntax.fixes import across, error, is_free_name, line_end, margin_of, typed_name
from rulelang.syntax.lexer import tokenize

_LONGEST_LINE, _MOST_TOKENS = 400, 12


def explain_unquoted(problems: Iterable[Diagnostic], declared: Declarations) -> list[Diagnostic]:
    """Each problem that lies in such a name gives way to one that says how to write it."""
    names = {_squeezed(name.spelling): name for name in _names(declared) if _needs_quotes(name)}
    return [_explained(problem, names) if names else problem for problem in problems]


def _names(declared: Declarations) -> Iterator[tree.Name]:
    for choice in declared.choices.values():
        yield from choice.members
    for entries in declared.entries.values():
        yield from (entry.name for entry in entries.values())


def _needs_quotes(name: tree.Name) -> bool:
    """Words with only spaces or hyphens between them have messages of their own."""
    return not is_plain_name(name.spelling) or not all(map(is_free_name, name.key.split("_")))


def _squeezed(text: str) -> str:
    return "".join(text.lower().split())


def _explained(problem: Diagnostic, names: dict[str, tree.Name]) -> Diagnostic:
    if not (place := problem.span):
        return problem
    line = across(margin_of(place), line_end(place))
    if line.end - line.start > _LONGEST_LINE:
        return problem
    spans = [token.span for token in tokenize(line)]
    for length in range(_MOST_TOKENS, 0, -1):
        for run in map(across, spans, spans[length - 1 :]):
            name = names.get(_squeezed(run.text))
            is_here = run.start <= place.end and place.start <= run.end
            if name and is_here and not is_free_name(run.text.lower()):
                return _unquoted(run, name)
    return problem


def _unquoted(span: Span, name: tree.Name) -> Diagnostic:
    message = f"Outside a table, `{span.brief}` isn't read as one name."
    as_word = write(span, name.key) if is_free_name(name.key) else None
    title = "Or put it between backticks" if as_word else "Put it between backticks"
    quoted = write(span, typed_name(name.spelling), title)
    return error("name-with-signs", message, span, as_word, quoted)
