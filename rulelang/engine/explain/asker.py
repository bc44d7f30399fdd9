"""The driver that takes each die and decision from a host's answers, and stops where they end."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, Literal

from attrs import asdict, frozen

from rulelang.diagnostics import Diagnostic, LimitError, RuleError, Span
from rulelang.dice.values import Dice, Die, Random, Tray
from rulelang.engine.explain.tracer import Picked, Tracer
from rulelang.engine.instance.inputs import Reader
from rulelang.engine.values import brief, bulk, export, to_json
from rulelang.limits import Cost, OverLimit
from rulelang.names import counted, listing, name_key, shorten
from rulelang.program.decisions import Decision
from rulelang.program.nodes import Note

_Faces = tuple[str, ...] | None
_FATE = {"-": "-1", "+": "1"}
_WHOLE = re.compile(r"\+?[0-9]{1,400}")


@frozen
class Need:
    """What a run is waiting for: some dice, or a decision."""

    kind: Literal["roll", "choice"]
    #: With the names of the calls that lead to it, as in `blow.attack_roll`.
    name: str
    description: str = ""
    #: How many sides each die has that is to be thrown now, out of the whole roll's `dice`.
    sides: tuple[int, ...] = ()
    dice: str = ""
    #: For each die, None if it counts from 1, or else what each of its sides shows.
    faces: tuple[_Faces, ...] = ()
    #: Whether it begins with an explosion or a reroll.
    again: bool = False
    chooser: str = ""
    options: tuple[Any, ...] = ()
    usually: Any = None

    def to_data(self) -> dict[str, Any]:
        data: dict[str, Any] = to_json(asdict(self))
        return data


class Waiting(Exception):
    def __init__(self, need: Need) -> None:
        self.need = need


class _Throws(Tray):
    """Rolling goes on past the last known side, to gather the dice that are sure to be needed."""

    def begin(self, known: Sequence[int]) -> None:
        self._known, self.missing, self.again = deque(known), list[Die](), False

    def throw(self, die: Die, random: Random) -> int:
        if self._known:
            self.again = False
            return self._known.popleft()
        self.missing.append(die)
        return 0

    def examine(self, again: bool) -> None:
        if self.missing:
            raise _Unthrown
        self.again = again


class _Unthrown(Exception):
    """What is rolled next depends on a die that hasn't been thrown."""


class Asker(Tracer):
    """A named answer is for the next need that it fits. A bare one is for any that has none."""

    __slots__ = ("_bare", "_calls", "_named", "_reader", "used")
    shown: _Throws

    def __init__(self, reader: Reader, answers: Sequence[Any]) -> None:
        super().__init__(reader.limits, None)
        self.shown, self._reader, self._calls = _Throws(), reader, list[str]()
        self.used: list[dict[str, Any]] = []
        self._named: dict[str, deque[Any]] = defaultdict(deque)
        self._bare: deque[Any] = deque()
        for answer in answers:
            if _is_named(answer):
                self._named[answer["name"]].append(answer)
            else:
                self._bare.append(answer)

    def unused(self) -> list[Any]:
        if self._bare:
            message = f"The run is over, so it has no use for {counted(len(self._bare), 'answer')}."
            raise RuleError(Diagnostic("too-many-answers", message))
        return [answer for queue in self._named.values() for answer in queue]

    def tell(self, note: Note | None, values: tuple[Any, ...]) -> None:
        if note and note.kind in ("call", "enter"):
            self._calls.append(note.name)
        elif note and note.kind == "return":
            self._calls.pop()
        super().tell(note, values)

    def roll(self, dice: Dice) -> Any:
        return self._thrown(dice, False)

    def rolls(self, pool: Dice) -> Any:
        return self._thrown(pool, True)

    def chance(self, chance: int | Fraction) -> Any:
        top, bottom = chance.as_integer_ratio()
        (side,) = self._sides(f"{top} or less on d{bottom}", (bottom,), (None,), False)
        self.drawn.append(side < top)
        return self.drawn[-1]

    def choose(self, decision: Decision, options: tuple[Any, ...], usual: Any) -> Any:
        name, found, span = decision.name, decision.op.type, decision.op.span
        self.limits.check("list_length", len(options[: self.limits.list_length + 1]))
        options = tuple(options)

        def read(value: Any) -> Any:
            self.spend(len(options))
            try:
                picked = self._reader.read_as(found, value, name, span)
                if picked in options:
                    return picked
                problem = f"can't be {brief(picked, found)}"
            except LimitError:
                raise
            except RuleError:
                problem = f"can't be {_shown(value)}"
            some = listing([brief(option, found) for option in options[:100]], "or")
            raise _bad(name, problem, span, f"It can be {some}.")

        if not (taken := self._take(name, None, read)):
            if bulk(options, self.limits.file_size) > self.limits.file_size:
                raise OverLimit(self.limits, "file_size")
            about = shorten(decision.note.description, 400) if decision.note else ""
            *offered, usually = (export(each, found) for each in (*options, usual))
            choice: dict[str, Any] = {"options": tuple(offered), "usually": usually}
            raise Waiting(Need("choice", name, about, chooser=decision.chooser, **choice))
        self.used.append({"name": name, "value": to_json(export(taken[0], found))})
        self.drawn.append(Picked(taken[0]))
        return taken[0]

    def _thrown(self, dice: Dice, each: bool) -> Any:
        """It rolls from the start after each answer, so that dice have one meaning for all runs."""
        tray, known, start = self.shown, list[int](), len(self.shown)
        while True:
            self.spend(dice.cost if not known else 3 * len(known))
            tray.begin(known)
            del tray[start:]
            with suppress(_Unthrown):
                result = (dice.sample_each if each else dice.sample)(self.random, tray)
            if not tray.missing:
                self.drawn.append(result)
                return result
            sides = tuple(len(die.faces) for die in tray.missing)
            written = {die: _faces(die) for die in dict.fromkeys(tray.missing)}
            faces = tuple(written[die] for die in tray.missing)
            self.spend(sum(len(each or ()) for each in faces))
            known += self._sides(shorten(str(dice), 120), sides, faces, tray.again)

    def _sides(
        self, dice: str, sides: tuple[int, ...], faces: tuple[_Faces, ...], again: bool
    ) -> list[int]:
        """Counted from 0."""
        note = self.rolling
        name = name_key(".".join(filter(None, (*self._calls, note.name or "roll"))))

        def read(value: Any) -> list[int]:
            given = value if isinstance(value, list | tuple) else [value]
            if len(given) != len(sides):
                wanted = counted(len(sides), "face")
                hint = "Give what each die shows, and not their total."
                raise _bad(name, f"needs {wanted}, but was given {len(given):,}", note.span, hint)
            return [_side(*each, name, note.span) for each in zip(given, sides, faces, strict=True)]

        if not (taken := self._take(name, list(sides), read)):
            about = shorten(note.description, 400)
            raise Waiting(Need("roll", name, about, sides, dice, faces, again))
        found: list[int] = taken[0]
        self.used.append({"name": name, "sides": list(sides), "value": [n + 1 for n in found]})
        return found

    def _take(self, name: str, sides: list[int] | None, read: Callable[[Any], Any]) -> list[Any]:
        """The answer as it is read, if there is one."""
        self.spend(Cost.ANSWER)
        queue = self._named[name]
        for position, answer in enumerate(queue):
            self.spend(10 * position.bit_length())
            if answer.get("sides") != sides:
                continue
            try:
                found = read(answer["value"])
            except RuleError as error:
                if sides or type(error) is not RuleError:
                    raise
                self.spend(Cost.ANSWER)
                continue  # the rules no longer offer it
            del queue[position]
            return [found]
        return [read(self._bare.popleft())] if self._bare else []


def _is_named(answer: Any) -> bool:
    is_record = isinstance(answer, Mapping) and answer.keys() - {"sides"} == {"name", "value"}
    return is_record and isinstance(answer["name"], str)


def _faces(die: Die) -> _Faces:
    is_plain = isinstance(die.faces, range) and die.faces.start == 1
    return None if is_plain else die.labels or tuple(map(str, die.faces))


def _side(given: Any, sides: int, faces: _Faces, name: str, span: Span) -> int:
    """A number is a position, and text is what the die shows."""
    hint = f"Give a whole number from 1 to {sides}."
    if isinstance(given, str) and faces:
        hint = f"Its faces are {listing(dict.fromkeys(faces))}."
        for spell in (str, lambda text: name_key(text.strip('"')), lambda t: _FATE.get(t, t)):
            if spell(given) in (spelled := list(map(spell, faces))):
                return spelled.index(spell(given))
    elif isinstance(given, str) and _WHOLE.fullmatch(given):
        given = sides if (given, sides) in (("0", 10), ("00", 100)) else int(given)
    if type(given) is int and 1 <= given <= sides:
        return given - 1
    raise _bad(name, f"has a die that can't show {_shown(given)}", span, hint)


def _shown(given: Any) -> str:
    is_brief = isinstance(given, str) or (type(given) is int and given.bit_length() < 99)
    return f"`{shorten(str(given))}`" if is_brief else "that"


def _bad(name: str, problem: str, span: Span, hint: str) -> RuleError:
    return RuleError(Diagnostic("bad-answer", f"`{name}` {problem}.", span, hint, name=name))
