"""Paths, and the short phrases of battles and examples that the grammar takes as any names."""

from collections.abc import Collection

from rulelang.diagnostics import Span, write
from rulelang.names import listing, nearest
from rulelang.syntax import tree
from rulelang.syntax.fixes import across, end_of, error, take_out
from rulelang.syntax.glossary import TARGETS
from rulelang.syntax.literals import Miswritten

#: What people write for each of our words.
_SYNONYMS = {
    "written": ("fixed", "listed", "normal"),
    "together": ("simultaneous", "simultaneously"),
    "lowest": ("least", "min", "smallest", "fewest"),
    "highest": ("most", "max", "largest", "biggest"),
    "most": ("max", "maximum", "highest", "best", "more"),
    "least": ("min", "minimum", "lowest", "fewest", "less"),
}


def path(span: Span, names: tuple[tree.Name, ...], positions: tuple[tree.Name, ...]) -> tree.Name:
    """One name alone is no `Path`."""
    if len(names) == 1 and not positions:
        return names[0]
    key = ".".join(name.key for name in names) + "".join(f"[{at.key}]" for at in positions)
    spelling = ".".join(name.spelling for name in names)
    spelling += "".join(f"[{at.spelling}]" for at in positions)
    return tree.Path(span, key, spelling, None, names, positions)


def steps(whole: tree.Name) -> tuple[tree.Name, ...]:
    """What stands between a path's dots."""
    if not isinstance(whole, tree.Path):
        return (whole,)
    *calls, last = whole.names
    return *calls, path(across(last.span, whole.span), (last,), whole.positions)


def one_of(word: tree.Name, allowed: Collection[str], after: str) -> str:
    if word.key in allowed:
        return word.key
    meant = [ours for ours in allowed if word.key in _SYNONYMS.get(ours, ())]
    fixes = [write(word.span, ours) for ours in meant or nearest(word.key, allowed)]
    message = f"After `{after}` comes {listing(allowed, 'or')}, and not `{word.span.brief}`."
    hint = None if fixes else "Use one of those."
    raise Miswritten(error("unknown-word", message, word.span, hint, *fixes))


def targeting(span: Span, word: tree.Name, by: tree.Name | None = None) -> tree.Targeting:
    if word.key in ("weakest", "strongest") and not by:
        by_hp = "lowest hp" if word.key == "weakest" else "highest hp"
        fix = write(word.span, by_hp, "Name a track or field, as in {}")
        raise Miswritten(error("target-without-value", f"The {word.key} by what?", word.span, fix))
    how = one_of(word, TARGETS, "targets")
    is_ranked = how in ("lowest", "highest")
    if is_ranked and not by:
        hint = f"Name a track or field, as in `targets {how} hp`."
        raise Miswritten(error("target-without-value", f"The {how} what?", end_of(span), hint))
    if by and not is_ranked:
        message = f"`targets {how}` takes nothing after it."
        hint = "Only `lowest` and `highest` go by a track or field."
        raise Miswritten(error("target-with-value", message, by.span, hint, take_out(by.span)))
    return tree.Targeting(span, how, by)


def head_count(span: Span) -> int:
    """The 2 of `2 goblin`."""
    if not span.text.isdigit() or not int(span.text):
        message = "The number of combatants must be a whole number, 1 or more."
        raise Miswritten(error("bad-head-count", message, span, "Write it as in `2 goblin`."))
    return int(span.text)
