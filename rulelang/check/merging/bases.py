"""Joins the several bases of one file by a three-way merge, as git joins branches."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from attrs import asdict, evolve, frozen

from rulelang.check.merging.order import merged_order
from rulelang.program import merged
from rulelang.program.declarations import Program
from rulelang.syntax import tree

#: For each file, the positions of those that it extends. Each comes after all of its bases.
Extended = Sequence[Sequence[int]]
#: The attributes and keys that lead from `Declarations` to one thing.
Path = tuple[Any, ...]
#: These are joined part by part, as the whole is. Anything else is taken whole from one side.
_COMPOUND = merged.Kind, merged.Entry, merged.Procedure
_NAMESPACES = ("choices", "kinds"), ("functions", "procedures")


class Conflict(NamedTuple):
    """Two bases disagree on one thing, which a side that removed it has as None."""

    path: Path
    first: Any
    second: Any
    #: No `change` can settle a "name", which stands for two unrelated things.
    about: Literal["value", "place", "name"] = "value"

    def is_settled(self, joined: merged.Declarations, changed: merged.Declarations) -> bool:
        before, after = _at(joined, self.path), _at(changed, self.path)
        if self.about == "place":
            return after is None or after.name is not before.name
        return self.about == "value" and not _is_untouched(before, after)


@frozen(eq=False, kw_only=True)
class Joined(Program):
    """`declared` is that of all the bases, and not checked yet. The rest is the first base's."""

    programs: tuple[Program, ...]
    conflicts: tuple[Conflict, ...]


def base_of(programs: Sequence[Program], extended: Extended = ()) -> Program | None:
    """What the file after these stands on. With no `extended`, each extends the one before."""
    if not extended:
        return programs[-1] if programs else None
    direct = extended[len(programs)]
    if len(direct) < 2:
        return programs[direct[0]] if direct else None
    below: list[frozenset[int]] = []
    for bases in extended[: len(programs)]:
        below.append(frozenset(bases).union(*(below[base] for base in bases)))

    def newest(files: Iterable[int]) -> tuple[int, ...]:
        files = dict.fromkeys(files)
        return tuple(file for file in files if not any(file in below[other] for other in files))

    @cache
    def join(files: tuple[int, ...]) -> tuple[merged.Declarations, list[Conflict]]:
        if len(files) < 2:
            return programs[files[0]].declared if files else merged.Declarations(), []
        *others, last = files
        (first, earlier), second = join(tuple(others)), programs[last].declared
        shared = below[last] & frozenset().union(*(below[file] for file in others))
        found: list[Conflict] = []
        both = _join(join(newest(sorted(shared)))[0], first, second, (), found)
        if clashes := [each for each in found if each.about == "name"] + _shared_names(both):
            return first, [*earlier, clashes[0]]
        return both, earlier + found

    files = newest(direct)
    declared, conflicts = join(files)
    parts = asdict(programs[files[0]], recurse=False)
    parts["declared"] = declared
    return Joined(
        **parts,
        programs=tuple(programs[file] for file in files),
        conflicts=tuple({(c.path, c.about): c for c in reversed(conflicts)}.values())[::-1],
    )


def _join(old: Any, first: Any, second: Any, path: Path, conflicts: list[Conflict]) -> Any:
    """Where they conflict it keeps the first that exists, for the top file to change or remove."""
    if _is_untouched(old, second):
        return first
    if _is_untouched(old, first):
        return second
    if path == ("sources",):
        return first + tuple(credit for credit in second if credit not in first)
    if path == ("kept_types",):
        return second | first
    if isinstance(first, str) or path in (("about",), ("examples",)):  # these alter no figure
        return first
    if isinstance(first, dict) and isinstance(second, dict):
        old = old or {}
        parts = {
            key: _join(old.get(key), first.get(key), second.get(key), (*path, key), conflicts)
            for key in first | second
        }
        left = {key for key, part in parts.items() if part is not None}
        was, ours, theirs = ({k: s[k] for k in s if k in left} for s in (old, first, second))
        order = merged_order(was, ours, theirs)
        if path[::2] == ("procedures", "steps"):
            conflicts += _misplaced(order, was, ours, theirs, path)
        return {key: parts[key] for key in order}
    if not path or (_is_changed_from(old, first) and _is_changed_from(old, second)):
        was, ours, theirs = _parts(old), _parts(first), _parts(second)
        parts = {k: _join(was[k], ours[k], theirs[k], (*path, k), conflicts) for k in was}
        if isinstance(first, merged.Procedure):
            parts |= {name: tuple(parts[name].values()) for name in ("steps", "untils")}
        return evolve(first, **parts)
    if first is None or second is None:
        is_unrelated = False
    else:
        is_whole = isinstance(first, merged.Kind | merged.Procedure)
        is_new = not (_is_changed_from(old, first) or _is_changed_from(old, second))
        is_unrelated = (is_whole and is_new) or _role(first) != _role(second)
    # A combatant's fields are made anew from its procedure, where any conflict is told.
    if first != second and (is_unrelated or not _is_derived(first or second)):
        conflicts.append(Conflict(path, first, second, "name" if is_unrelated else "value"))
    return second if first is None else first


def _is_changed_from(old: Any, new: Any) -> bool:
    """One that was removed and declared again has nothing in common with the old but its name."""
    return isinstance(old, _COMPOUND) and isinstance(new, _COMPOUND) and new.name is old.name


def _is_derived(node: Any) -> bool:
    return isinstance(node, tree.Slot) and node.role == "field" and bool(node.combatant)


def _is_untouched(old: Any, new: Any) -> bool:
    """To restate a thing is to touch it, even with the value that it had."""
    if isinstance(old, tree.Step) and isinstance(new, tree.Step):  # one is copied when it moves
        return old.body is new.body and old.description == new.description
    return old is new or (isinstance(old, str | tuple) and old == new)


def _misplaced(
    order: list[str],
    old: Mapping[str, tree.Step],
    first: Mapping[str, tree.Step],
    second: Mapping[str, tree.Step],
    path: Path,
) -> list[Conflict]:
    """The steps that a side put before or after another, where they no longer are."""
    now, was = ({key: at for at, key in enumerate(keys)} for keys in (order, old))
    found = []
    for side in first, second:
        for before, after in pairwise(side):
            is_inherited = before in was and after in was and was[before] < was[after]
            if now[before] > now[after] and not is_inherited:
                key = after if before in old and side[before].name is old[before].name else before
                found.append(Conflict((*path, key), side[key], None, "place"))
    return found


def _shared_names(declared: merged.Declarations) -> list[Conflict]:
    return [
        Conflict((one, key), first[key], second[key], "name")
        for one, other in _NAMESPACES
        for first, second in [(getattr(declared, one), getattr(declared, other))]
        for key in first
        if key in second
    ]


def _role(node: Any) -> Any:
    return type(node), getattr(node, "role", None), _is_derived(node)


def _parts(node: Any) -> dict[Any, Any]:
    if not isinstance(node, (merged.Declarations, *_COMPOUND)):
        return node or {}
    parts = asdict(node, recurse=False)
    if isinstance(node, merged.Procedure):
        parts["steps"] = {step.name.key: step for step in node.steps}
        parts["untils"] = {merged.ending_label(until): until for until in node.untils}
    return parts


def _at(node: Any, path: Path) -> Any:
    for key in path:
        node = _parts(node).get(key)
    return node
