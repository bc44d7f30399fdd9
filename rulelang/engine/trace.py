"""Why a run did what it did: as events, as text, and as text short enough for a chat message."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any, overload

from attrs import asdict, frozen

from rulelang.check.checked import Note
from rulelang.check.types import Type
from rulelang.engine.telling import Told, shown_reads
from rulelang.engine.values import display, export, to_json
from rulelang.names import printable, shorten

_MOST_FACES = 30
_LONG_LIST = 100
_GLUE = "\u00a0"


@frozen
class Event:
    """One thing that happened. `before` and `after` are JSON data, or None."""

    #: "step", "roll", "set", "modifier", "outranked", "if", "pass", "stop", "call" or "cut"
    kind: str
    #: How many calls deep it is.
    depth: int
    #: The step that it happened in.
    step: str
    file: str
    line: int
    #: What happened, in a few words.
    text: str
    #: The statement as written, or other words on why it happened.
    why: str = ""
    #: The values that went into it, each as `name = value`.
    reads: tuple[str, ...] = ()
    description: str = ""
    #: The value that was set.
    name: str = ""
    #: The modifier that acted, or the procedure that was called.
    rule: str = ""
    before: Any = None
    after: Any = None
    dice: str = ""
    #: Each die as it fell. There are none if the roll was fixed.
    faces: tuple[str, ...] = ()
    fixed: bool = False


class Trace(Sequence[Event]):
    def __init__(self, events: Sequence[Event]) -> None:
        self._events = tuple(events)

    @overload
    def __getitem__(self, index: int) -> Event: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Event]: ...
    def __getitem__(self, index: int | slice) -> Event | Sequence[Event]:
        return self._events[index]

    def __len__(self) -> int:
        return len(self._events)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Trace) and self._events == other._events

    def to_data(self) -> list[dict[str, Any]]:
        return [to_json(asdict(event)) for event in self]

    def lines(self, width: int = 80) -> Iterator[tuple[str, str]]:
        """Each line, after its sort for styling: an event's kind, or "why"."""
        for event in self._worth_showing():
            indent = "    " * event.depth + "  " * (event.kind != "step")
            heading = event.text
            details = [event.description, event.why]
            if event.kind == "step" and event.description:
                heading, details = f"{heading}: {event.description}", []
            yield from ((event.kind, line) for line in _wrap(heading, indent, width))
            for detail in filter(None, details):
                yield from (("why", line) for line in _wrap(detail, indent + "    ", width))
            yield from (
                ("why", line) for line in wrap_parts("with ", event.reads, indent + "    ", width)
            )

    def __str__(self) -> str:
        return "\n".join(line for _, line in self.lines())

    def __repr__(self) -> str:
        return f"<Trace of {len(self)} events>"

    def short(self, most: int = 2000) -> str:
        """Rolls, modifiers and changes, a step to a line, in at most `most` characters."""
        steps: list[tuple[str, list[str]]] = [("", [])]
        for event in self:
            if event.kind == "step" or event.step != steps[-1][0]:
                steps.append((event.step, []))
            changed = event.kind == "set" and event.before != event.after
            if changed or event.kind in ("roll", "modifier", "stop", "call", "cut"):
                steps[-1][1].append(event.text)
        text = "\n".join(printable(f"{step}: {'; '.join(parts)}") for step, parts in steps if parts)
        if len(text) <= most:
            return text
        # The end holds the outcome, so it is the middle that goes.
        half = max(0, most - 5) // 2
        return (text[:half] + "\n...\n" + text[len(text) - half :])[:most]

    def _worth_showing(self) -> Iterator[Event]:
        for event, following in zip(self, (*self[1:], None), strict=False):
            is_empty = not following or following.depth < event.depth or following.kind == "step"
            if not (event.kind == "step" and is_empty):
                yield event


def _wrap(text: str, indent: str, width: int) -> list[str]:
    return textwrap.wrap(
        printable(text),
        max(width, len(indent) + 30),
        initial_indent=indent,
        subsequent_indent=indent + "  ",
        break_on_hyphens=False,
    )


def wrap_parts(lead: str, parts: Sequence[str], indent: str, width: int) -> list[str]:
    """A comma-separated list that breaks between its parts, and not inside them."""
    joined = ", ".join(printable(part).replace(" ", _GLUE) for part in parts)
    return (
        [line.replace(_GLUE, " ") for line in _wrap(lead + joined, indent, width)] if parts else []
    )


def build_trace(told: Sequence[Told], is_cut_short: bool) -> Trace:
    events: list[Event] = []
    steps = [""]
    for note, values, faces in told:
        if note.kind == "return":
            steps.pop()
            continue
        if note.kind == "step":
            steps[-1] = note.name
        for source, parts in _describe(note, values, faces):
            span = source.span
            parts = {"kind": source.kind, "description": shorten(source.description, 400)} | parts
            events.append(
                Event(
                    depth=len(steps) - 1,
                    step=steps[-1],
                    file=span.source.name,
                    line=span.line,
                    **parts,
                )
            )
        if note.kind == "call":
            steps.append("")
    if is_cut_short:
        last = events[-1]
        events.append(
            Event("cut", 0, last.step, last.file, last.line, "... and more, too long to tell")
        )
    return Trace(events)


def _shown(value: Any, found: Type) -> str:
    if found.form == "list" and len(value) > _LONG_LIST:
        return f"a list of {len(value):,}"
    return shorten(display(value, found), 120)


def _data(value: Any, found: Type) -> Any:
    is_long = found.is_sequence and len(value) > _LONG_LIST
    return _shown(value, found) if is_long else to_json(export(value, found))


def _describe(
    note: Note, values: tuple[Any, ...], faces: tuple[str, ...]
) -> Iterator[tuple[Note, dict[str, Any]]]:
    read = shown_reads(note)
    known = tuple(
        f"{label} = {_shown(value, expr.type)}"
        for (label, expr), value in zip(read, values, strict=False)
    )
    rest = values[len(read) :]
    source = shorten(" ".join(note.span.text[:600].split()), 200)
    if note.kind == "step":
        yield note, {"text": note.name, "name": note.name}
    elif note.kind == "call":
        called = f"{note.name} = {note.rule}(...)" if note.name else f"{note.rule}(...)"
        yield note, {"text": called, "name": note.name, "rule": note.rule}
    elif note.kind == "if":
        yield (
            note,
            {
                "text": f"if {source}: {'yes' if rest[0] else 'no'}",
                "reads": known,
                "after": rest[0],
            },
        )
    elif note.kind == "stop":
        yield note, {"text": _without_description(source, note), "reads": known}
    elif note.kind == "pass":
        item = note.subject and f"for {note.name} = {_shown(rest[0], note.subject.type)}"
        yield note, {"text": item or "repeat", "name": note.name}
    elif note.kind == "roll":
        yield note, _roll(note, *rest, faces)
    elif note.kind == "group":
        yield from _group(note, rest[0], rest[2:])
    else:
        assert note.subject
        before, after, *positions = rest
        name = note.name + "".join(
            f"[{_shown(value, position.type)}]"
            for value, position in zip(positions, note.positions, strict=True)
        )
        change = _change(note, name, before, after, note.subject.type)
        formula = _without_description(source, note)
        is_plain = formula == f"{name} = {_shown(after, note.subject.type)}"
        yield note, change | {"why": "" if is_plain else formula, "reads": known}


def _without_description(source: str, note: Note) -> str:
    start = source.rfind(note.description[:20]) if note.description else -1
    return source[: start - 1].rstrip() if start > 1 and source[start - 1] in '"“„' else source


def _change(note: Note, name: str, before: Any, after: Any, found: Type) -> dict[str, Any]:
    text = f"{name} = {_shown(after, found)}"
    if before is not None and (before != after or note.rule):
        text = f"{name}: {_shown(before, found)} -> {_shown(after, found)}"
    return {
        "text": f"{text} by {note.rule}" if note.rule else text,
        "name": name,
        "rule": note.rule,
        "before": None if before is None else _data(before, found),
        "after": _data(after, found),
    }


def _roll(note: Note, operand: Any, result: Any, faces: tuple[str, ...]) -> dict[str, Any]:
    assert note.subject
    shown = _shown(result, note.subject.type)
    dice = shorten(f"a chance of {operand}" if note.rule == "chance" else str(operand), 120)
    text = f"{note.name} = {shown} on {dice}" if note.name else f"rolled {shown} on {dice}"
    if note.was_set:
        text += " (fixed)"
    elif faces and faces != (shown,) and f"[{', '.join(faces)}]" != shown:
        text += f" ({', '.join(faces[:_MOST_FACES])}{', ...' * (len(faces) > _MOST_FACES)})"
    after = _data(result, note.subject.type)
    return {
        "text": text,
        "name": note.name,
        "after": after,
        "dice": dice,
        "faces": faces,
        "fixed": note.was_set,
    }


def _group(note: Note, value: Any, amounts: Sequence[Any]) -> Iterator[tuple[Note, dict[str, Any]]]:
    assert note.subject
    counting = {
        amounts.index(extreme) for extreme in (max(0, *amounts), min(0, *amounts)) if extreme
    }
    for position, (member, amount) in enumerate(zip(note.members, amounts, strict=True)):
        if position in counting:
            change = _change(member, note.name, value, value + amount, note.subject.type)
            sort = "bonus" if amount > 0 else "penalty"
            yield member, change | {"why": f"the largest {sort} in the group {note.rule}"}
            value += amount
        elif amount:
            text = f"{member.rule} ({'+' * (amount > 0)}{amount} {note.name}) doesn't stack in the group {note.rule}"
            yield (
                member,
                {"kind": "outranked", "text": text, "name": note.name, "rule": member.rule},
            )
