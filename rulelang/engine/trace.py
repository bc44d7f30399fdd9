"""Why a run did what it did: as events, as text, and as text short enough for a chat message."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

from attrs import asdict, frozen

from rulelang.engine.values import to_json
from rulelang.names import printable

_GLUE = "\u00a0"


@frozen
class Event:
    """One thing that happened. `before` and `after` are JSON data, or None."""

    #: "step", "roll", "choice", "set", "modifier", "outranked", "if", "pass", "stop", "call", "cut"
    #: or, in a battle, "order", "blow", "effect", "down"
    kind: str
    #: How many calls deep it is.
    depth: int
    #: The step that it happened in.
    step: str
    file: str
    line: int
    #: What happened, in a few words.
    text: str
    #: The formula, with the value of each name in brackets after it.
    why: str = ""
    description: str = ""
    #: The value that was set.
    name: str = ""
    #: The modifier that acted, the procedure that was called, or who chose.
    rule: str = ""
    before: Any = None
    after: Any = None
    dice: str = ""
    #: Each die as it fell. There are none if the roll was fixed.
    faces: tuple[str, ...] = ()
    fixed: bool = False
    #: What there was to choose from.
    options: tuple[Any, ...] = ()


class Trace(tuple[Event, ...]):
    __slots__ = ()

    def to_data(self) -> list[dict[str, Any]]:
        return [to_json(asdict(event)) for event in self]

    def lines(self, width: int = 80) -> Iterator[tuple[str, str, str]]:
        """Each line in two columns, what happened and why, after its event's kind."""
        column = min(34, width * 2 // 5)
        described = ""
        for event in self._worth_showing():
            # A modifier with several lines is described once.
            description = "" if event.description == described else event.description
            described = event.description
            indent = "    " * event.depth + "  " * (event.kind != "step")
            if event.kind == "step":
                heading = ": ".join(filter(None, (event.text, event.description)))
                yield from ((event.kind, line, "") for line in _wrap(heading, indent, width))
                continue
            *above, last = _wrap(event.text, indent, width)
            reasons = [
                line
                for reason in (description, event.why)
                for line in _wrap(reason.replace(" (", f"{_GLUE}("), "", width - column)
            ]
            if reasons and len(last) < column - 1:
                lefts = [last]
            else:
                above, lefts = [*above, last], []
            yield from ((event.kind, line, "") for line in above)
            for left, reason in zip_longest(lefts, reasons, fillvalue=""):
                yield event.kind, left.ljust(column), reason.replace(_GLUE, " ")

    def __str__(self) -> str:
        return "\n".join(what + why for _, what, why in self.lines())

    def __repr__(self) -> str:
        return f"<Trace of {len(self)} events>"

    def short(self, most: int = 2000) -> str:
        """A step or a blow to a line, in at most `most` characters."""
        is_battle = any(event.kind == "blow" for event in self)
        lines = self._blows() if is_battle else self._steps()
        text = "\n".join(printable(f"{lead}: {'; '.join(parts)}") for lead, parts in lines if parts)
        if len(text) <= most:
            return text
        # The end holds the outcome, so it is the middle that goes.
        half = max(0, most - 5) // 2
        return (text[:half] + "\n...\n" + text[len(text) - half :])[:most]

    def _steps(self) -> list[tuple[str, list[str]]]:
        steps: list[tuple[str, list[str]]] = [("", [])]
        for event in self:
            if event.kind == "step" or event.step != steps[-1][0]:
                steps.append((event.step, []))
            changed = event.kind == "set" and event.before != event.after
            if changed or event.kind in ("roll", "choice", "modifier", "stop", "call", "cut"):
                steps[-1][1].append(event.text)
        return steps

    def _blows(self) -> list[tuple[str, list[str]]]:
        blows: list[tuple[str, list[str]]] = []
        for event in self:
            is_choice = event.kind == "choice" and event.depth > 0
            if event.kind == "blow":
                blows.append((event.text, []))
            elif blows and (is_choice or event.kind in ("roll", "effect", "down", "cut")):
                blows[-1][1].append(event.text)
        return blows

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
    room = width - len(indent) - 3
    joined = ", ".join(part.replace(" ", _GLUE) if len(part) < room else part for part in parts)
    return (
        [line.replace(_GLUE, " ") for line in _wrap(lead + joined, indent, width)] if parts else []
    )
