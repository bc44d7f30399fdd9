"""Rewrites what an earlier release accepted and this one refuses, so that its figures stay.

No earlier meaning is kept here. Each such error carries the fix that spells that meaning out.
"""

from collections.abc import Container, Iterable

from attrs import frozen

from rulelang.diagnostics import Diagnostic, Edit, RuleError, Source, edited
from rulelang.engine.api.ruleset import Ruleset
from rulelang.limits import Limits
from rulelang.loader import FindBase, identity, load_source

#: Each pass mends as many places as one load reports.
_MOST_PASSES = 200


@frozen
class Upgrade:
    #: The file's new text.
    source: Source
    #: The errors that were mended, in the file and in its bases.
    mended: tuple[Diagnostic, ...]
    #: The bases that had to be rewritten too, by name.
    bases: dict[str, Source]
    #: The rules over those bases, or the mistakes that no upgrade mends.
    outcome: Ruleset | RuleError


def upgrade(name: str, source: Source, find_base: FindBase, limits: Limits) -> Upgrade:
    """Takes what `load_source` takes. It writes nothing."""
    rewritten: dict[tuple[str, str], Source] = {}
    #: Each version that has been loaded, to the `identity` of its original.
    originals: dict[Source, tuple[str, str]] = {}
    mended: list[Diagnostic] = []

    def newest(original: Source) -> Source:
        found = rewritten.get(identity(original), original)
        originals[found] = identity(original)
        return found

    def find_newest(target: str, extender: Source) -> Source:
        return newest(find_base(target, extender))

    outcome: Ruleset | RuleError
    for passes_left in reversed(range(_MOST_PASSES)):
        try:
            outcome = load_source(name, newest(source), find_newest, limits)
            break
        except RuleError as error:
            outcome = error
        found, edits = _mendable(outcome.diagnostics, originals)
        if not found or not passes_left:
            break
        mended += found
        for touched in {edit.span.source for edit in edits}:
            rewritten[originals[touched]] = edited(touched, edits)
    own = rewritten.pop(identity(source), source)
    return Upgrade(own, tuple(mended), {base.name: base for base in rewritten.values()}, outcome)


def advice_after(mended: Diagnostic) -> str:
    """Keeping the figures isn't always what the author would want."""
    likeliest = mended.fixes[0]
    return mended.hint if likeliest.keeps_figures else f"More likely meant: {likeliest.title}."


def _mendable(
    problems: Iterable[Diagnostic], sources: Container[Source]
) -> tuple[list[Diagnostic], list[Edit]]:
    """Those whose edits don't touch. The others come up again in the next pass."""
    found: list[Diagnostic] = []
    taken: list[Edit] = []
    for problem in problems:
        edits = problem.upgrade.edits if problem.upgrade else ()
        is_free = not any(_touch(new, old) for new in edits for old in taken)
        if edits and is_free and all(edit.span.source in sources for edit in edits):
            found.append(problem)
            taken += edits
    return found, taken


def _touch(first: Edit, second: Edit) -> bool:
    one, other = first.span, second.span
    return one.source is other.source and one.start <= other.end and other.start <= one.end
