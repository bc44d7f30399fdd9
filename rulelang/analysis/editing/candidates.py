"""What may stand at a cursor. Completion offers it, and hover falls back on it."""

from collections.abc import Mapping
from itertools import pairwise, takewhile

from attrs import Factory, define

from rulelang.analysis.editing.cursor import CellPlace, Cursor
from rulelang.analysis.editing.symbols import PORTS, Symbol
from rulelang.check.expressions.functions import BUILT_IN
from rulelang.program.types import FLAG, Type
from rulelang.syntax import glossary
from rulelang.syntax.tokens import ASSIGNMENTS, COMPARISONS, RESERVED, open_brackets

_LOCALS = (*PORTS, "value")
_MEMBERS = ("member", "entry")
_COMPARING = COMPARISONS | ASSIGNMENTS | {"is", "not", "in", "["}
_OPENERS = (
    glossary.STATEMENTS.keys()
    | glossary.EXAMPLE_LINES.keys()
    | {"until", "each", "from", "usually"}
)
_LEADING = RESERVED - {"yes", "no", "true", "false"}
_BLOCKS = ("step", "modifier", "if", "else", "for", "repeat")
#: What each of these lines of an example can name.
_FIXES = {"rolled": ("value", "output", "input", "track"), "chosen": ("decision",)}
_ROLES_OF = {"define": ("define", "formula")}


@define
class Candidates:
    #: The likeliest come first.
    symbols: list[Symbol] = Factory(list)
    #: Words that no file declares, with what each means.
    words: Mapping[str, str] = Factory(dict)
    built_in_functions: bool = False


def candidates_at(cursor: Cursor, symbols: list[Symbol]) -> Candidates:
    if cursor.quoted:
        return Candidates()
    finder = _Finder(cursor, symbols)
    return finder.in_cell(cursor.cell) if cursor.cell else finder.in_line()


def _unchanged(words: list[str]) -> list[str]:
    return words[words[:1] == ["change"] :]


def _unmarked(words: list[str]) -> list[str]:
    """A line of a procedure, from its `input`, `track` or other keyword on."""
    words = _unchanged(words)
    return words[1:] if words[:1] and words[0] in glossary.ROLES else words


class _Finder:
    def __init__(self, cursor: Cursor, symbols: list[Symbol]) -> None:
        self.cursor, self.symbols = cursor, symbols
        self.headers = [_unchanged(header) for header in cursor.headers]
        self.before = cursor.before
        top = self.headers[0] if self.headers else _unchanged(cursor.line)
        self.top, self.top_name = [*top, "", ""][:2]
        #: The procedure whose values are in reach.
        self.procedure = self.top_name if self.top == "procedure" else ""
        if self.top == "example":
            first = [symbol.name.key for symbol in self.having("procedure")[:1]]
            self.procedure = "".join(top[3:4] if top[2:3] == ["of"] else first)
        self.is_fight = self.top == "example" and "as" in top
        #: The battle that the line is in or about. Its procedure is the one that its blows run.
        self.battle = ""
        battles = {battle.name.key: battle.procedure for battle in self.having("battle")}
        if self.top == "battle" and not self.having("field", owner="battle"):
            self.battle = "_".join(takewhile(str.isidentifier, top[1:]))
        elif self.top == "example" and self.procedure in battles:
            self.battle = self.procedure
        if self.battle:
            fought = (kind.procedure for kind in self.having("kind") if kind.procedure)
            self.procedure = battles.get(self.battle) or next(fought, "")

    def having(self, *roles: str, owner: str | None = None) -> list[Symbol]:
        return [s for s in self.symbols if s.role in roles and owner in (None, s.owner)]

    def in_cell(self, cell: CellPlace) -> Candidates:
        kind = [*_unchanged(cell.heading), ""][0]
        fields = self.having("field", owner=kind)
        if not fields:
            return self._formula()
        if cell.title is None:
            extra = {"description": "What an entry is."} if cell.column else {"name": "Its name."}
            return Candidates(fields if cell.column else [], extra)
        if not cell.column:
            return Candidates(self.having("entry", owner=kind) * (cell.heading[0] == "change"))
        wanted = next((field.type for field in fields if field.name.key == cell.title), None)
        names = [word for word in self.before if word not in (",", "then")]
        is_plain = all(word[:1].isalpha() and word not in RESERVED for word in names)
        if wanted and is_plain:
            if wanted.leaf.is_named:
                return Candidates(self.having(*_MEMBERS, owner=wanted.leaf.name))
            if wanted == FLAG:
                return Candidates(words={word: glossary.VALUES[word] for word in ("yes", "no")})
        return self._formula()

    def in_line(self) -> Candidates:
        """A block of one line may follow its colon, so that colon starts a line afresh."""
        while ":" in self.before and self._opens_block(words := _unchanged(self.before)):
            self.headers.append(words)
            self.before = self.before[self.before.index(":") + 1 :]
        if self.before[-1:] == ["."]:
            return self._field()
        if not self.headers:
            return self._declaration()
        if self.top == "example":
            return self._example_line()
        if self.battle:
            return self._battle_line()
        if self.top == "procedure":
            return self._part() if len(self.headers) == 1 else self._statement()
        if self.top == "kind":
            return self._slot(_unchanged(self.before))
        if self.top == "choice":
            return Candidates()
        return self._formula() if self.before else Candidates(self.having("field", owner=self.top))

    def _opens_block(self, words: list[str]) -> bool:
        if not self.headers:
            return words[0] not in ("option", "define")
        return self.top == "procedure" and words[0] in _BLOCKS

    def _declaration(self) -> Candidates:
        kinds = self.having("kind")
        match self.before:
            case []:
                return Candidates(kinds, glossary.STARTERS["file"])
            case ["change"]:
                return Candidates(kinds, glossary.DEFINITIONS)
            case ["remove"]:
                return Candidates(kinds, {"battle": glossary.DEFINITIONS["battle"]})
            case ["change" | "remove", "battle"]:
                return Candidates(self.having("battle") + self.having("entry", owner="battle"))
            case ["kind", _]:
                return Candidates(words=glossary.KIND_FOR)
            case ["kind", _, "for"]:
                return Candidates(self.having("procedure"))
            case ["change", word] if word in glossary.DEFINITIONS:
                return Candidates(self.having(*_ROLES_OF.get(word, (word,))))
            case ["change" | "remove", kind]:
                return Candidates(self.having("entry", owner=kind))
            case ["example", _, "of"]:
                return Candidates(self.having("procedure", "battle"))
            case [*_, "like"]:
                return Candidates(self.having("entry", owner=self.top))
        if self.top in ("option", "define"):
            return self._slot(_unchanged(self.before)[1:])
        is_entry = any(kind.name.key == self.top for kind in kinds)
        return Candidates(words=glossary.LIKE if is_entry and len(self.before) > 1 else {})

    def _part(self) -> Candidates:
        match self.before:
            case []:
                return Candidates(words=glossary.PARTS | glossary.ROLES | glossary.AMENDMENTS)
            case ["change"]:
                words = {w: t for w, t in glossary.PARTS.items() if w != "until"}
                return Candidates(words=words | glossary.ROLES)
            case ["attacker" | "defender"] | ["change", "attacker" | "defender"]:
                return Candidates(words={word: glossary.PARTS[word] for word in ("input", "track")})
            case ["remove"]:
                return Candidates(words={w: t for w, t in glossary.PARTS.items() if w not in PORTS})
            case ["change" | "remove", role] | ["change", "attacker" | "defender", role]:
                return Candidates(self.having(role, owner=self.procedure))
        match _unmarked(self.before):
            case ["step" | "modifier", _, *_, "before" | "after"]:
                return Candidates(self.having("step", owner=self.procedure))
            case ["step" | "modifier", _]:
                return Candidates(words=glossary.PLACES)
            case ["until", *_]:
                return self._formula()
            case [role, *rest] if role in PORTS:
                return self._slot(rest)
        return Candidates()

    def _slot(self, words: list[str]) -> Candidates:
        """`words` begin with the name that is being declared."""
        if "=" in words or words[-1:] in (["from"], ["to"]):
            return self._formula()
        if len(words) > 1 and words[-1] in (":", "of", "per"):
            built_in = {} if words[-1] == "per" else glossary.TYPES
            return Candidates(self.having("choice", "kind"), built_in)
        return Candidates(words=glossary.QUALIFIERS if ":" in words else {})

    def _statement(self) -> Candidates:
        if not self.before:
            own = self.having(*_LOCALS, "chooser", owner=self.procedure)
            choosers = dict.fromkeys(glossary.ROLES, glossary.CHOOSES["chooses"])
            return Candidates(own, glossary.STATEMENTS | choosers)
        match self.before:
            case ["for"] | ["for", "each"] | [_, "chooses"]:
                return Candidates()
            case [word] if word not in glossary.STATEMENTS:
                return Candidates(words=glossary.CHOOSES)
            case [_, "chooses", _]:
                return Candidates(words=glossary.DECISION_PARTS)
        return self._slot(self.before) if self.before[1:2] == [":"] else self._formula()

    def _example_line(self) -> Candidates:
        if not self.before:
            return Candidates(words=glossary.EXAMPLE_LINES)
        word = self.before[0]
        if word == "expect":
            found = self._formula()
            if found.built_in_functions:
                fight = glossary.FIGHT if self.is_fight else {}
                found.words = {**found.words, **glossary.PROBES, **fight}
            return found
        return self._playing() if word == "playing" else self._setting()

    def _setting(self) -> Candidates:
        """After `given`, `every`, `rolled` or `chosen`."""
        owner = self._type_ending_at(len(self.before) - 2) if self.before[-1] == "[" else None
        if owner and owner.keys:
            return Candidates(self.having(*_MEMBERS, owner=owner.keys.name))
        if len(self.before) > 1 and (self.before[-1] != "," or open_brackets(self.before)):
            return self._formula()
        combatants = self.having("combatant", owner=self.battle)
        if roles := _FIXES.get(self.before[0]):
            return Candidates(self.having(*roles, owner=self.procedure) + combatants)
        inputs = self.having("input", "track", owner=self.procedure)
        shared = [each for each in inputs if not (self.battle and each.is_personal)]
        return Candidates(shared + combatants + self.having("option"))

    def _playing(self) -> Candidates:
        sides = self.having("side", owner=self.battle)
        match self.before[1:]:
            case []:
                return Candidates(words={"for": glossary.EXAMPLE_LINES["playing"]})
            case ["for"]:
                return Candidates(words=glossary.AIMS)
            case ["for", _]:
                goals = self.having("output", "track", owner=self.procedure)
                if self.battle:
                    goals = self.having("combatant", "side", owner=self.battle)
                return Candidates(goals, glossary.FIGHT if self.is_fight else {})
            case [*_, "ending", "="]:
                return Candidates(sides)
            case [*_, "as" | "against"]:
                return Candidates(sides or self.having("chooser", owner=self.procedure))
        left = glossary.PLAYERS.items()
        return Candidates(words={word: text for word, text in left if word not in self.before})

    def _combatant_kinds(self) -> list[str]:
        return [kind.name.key for kind in self.having("kind") if kind.procedure]

    def _battle_line(self) -> Candidates:
        kinds = self._combatant_kinds()
        match self.before:
            case []:
                return Candidates(words=glossary.BATTLE_LINES)
            case ["order"]:
                return Candidates(words=glossary.ORDERS)
            case ["given", *_]:
                return self._setting()
            case ["side"]:
                return Candidates(self.having("side", owner=self.battle))
            case ["side", *rest] if ":" in rest:
                return Candidates([each for each in self.having("entry") if each.owner in kinds])
            case ["side", _]:
                return Candidates(words=glossary.TARGETING)
            case ["side", _, "targets"]:
                return Candidates(words=glossary.TARGETS)
            case ["side", _, "targets", "lowest" | "highest"]:
                return Candidates([each for each in self.having("field") if each.owner in kinds])
        return Candidates()

    def _field(self) -> Candidates:
        owner, key = self._type_ending_at(len(self.before) - 2), [*self.before[-2:-1], ""][0]
        roles = _FIXES.get(self.before[0])
        seats = self.having("side", "combatant", owner=self.battle)
        if seat := next((each for each in seats if each.name.key == key), None):
            if roles:
                return Candidates(self.having(*roles, owner=self.procedure))
            is_set = self.before[0] in ("given", "every")
            kinds = [seat.type.name] if seat.type else self._combatant_kinds() * is_set
            fields = [field for kind in kinds for field in self.having("field", owner=kind)]
            return Candidates(fields, {} if is_set else glossary.STANDING)
        if owner and owner.form == "procedure":
            return Candidates(self.having(*roles or ("output", "track"), owner=owner.name))
        if not owner and (entries := self.having("entry", owner=key)):
            return Candidates(entries)
        return Candidates(self.having("field", owner=owner.leaf.name if owner else None))

    def _formula(self) -> Candidates:
        last = self.before[-1] if self.before else ""
        is_leading = last in _LEADING or (last in _OPENERS and not self._named(last))
        if last in ("for", "each") and (endings := self._endings()):
            return Candidates(words=endings)
        if last and not is_leading and (last[-1].isalnum() or last[-1] in '_)]"”%'):
            return Candidates(words=self._endings() or glossary.CONNECTIVES)
        bracket = max(open_brackets(self.before), default=None)
        named: dict[str, str] = {}
        if bracket and last in ("(", ","):
            called = self.before[bracket - 1]
            if ports := self.having("input", "track", owner=called):
                return Candidates(ports)
            if last == "," and called in BUILT_IN and "on =" in BUILT_IN[called].shape:
                named = glossary.FACES
        wanted = self._wanted_type(bracket)
        likely = self.having(*_MEMBERS, owner=wanted.leaf.name) if wanted else []
        rest = self._values() + self.having("formula", "table")
        rest += self.having("procedure") * (self.top == "procedure")
        rest += self.having("choice", "kind") * (last == "in")
        return Candidates(
            likely + rest + ([] if likely else self.having(*_MEMBERS)),
            named | glossary.VALUES | dict.fromkeys(self._bound_names(), "Named on this line."),
            built_in_functions=True,
        )

    def _endings(self) -> dict[str, str]:
        """What may follow a whole value, on a line that can end in a phrase."""
        words = _unmarked(self.before)
        if self.top != "procedure" or open_brackets(self.before):
            return {}
        if self.before[1:2] == ["chooses"] and "usually" not in self.before[3:]:
            return {"usually": glossary.DECISION_PARTS["usually"], "to": glossary.CONNECTIVES["to"]}
        if ASSIGNMENTS.isdisjoint(words):
            return {}
        phrases = glossary.CLAUSES
        if len(self.headers) == 1:
            phrases = glossary.TIMINGS if words[0] == "input" else {}
        rests = {
            phrase.removeprefix(start): meaning
            for phrase, meaning in phrases.items()
            for start in (f"{' '.join(words[-length:])} " for length in (1, 2))
            if phrase.startswith(start)
        }
        return rests or glossary.CONNECTIVES | phrases

    def _values(self) -> list[Symbol]:
        own = self.having(*_LOCALS, owner=self.procedure)
        if self.top == "kind":
            own = self.having("field", owner=self.top_name)
        elif self.battle:
            own = [each for each in own if each.role == "input" and not each.is_personal]
            own += self.having("combatant", "side", owner=self.battle)
        return own + self.having("option", "define")

    def _named(self, key: str) -> Symbol | None:
        fields = self.having("field", owner=self.top)
        known = (*self._values(), *fields, *self.having(*_MEMBERS, "formula", "table"))
        return next((symbol for symbol in known if symbol.name.key == key), None)

    def _bound_names(self) -> list[str]:
        """A formula's parameters, and the names that `for` gives in a list."""
        line = _unchanged(self.cursor.line)
        names = [name for name, following in pairwise(line) if following == "in" and "for" in line]
        if line[:1] == ["define"] and "=" in line:
            heading = line[: line.index("=")]
            names += [name for sign, name in pairwise(heading) if sign in ("(", ",")]
        return [name for name in names if name.isidentifier() and name not in RESERVED]

    def _wanted_type(self, bracket: int | None) -> Type | None:
        """The type of what stands on the other side of the `=`, `is` or `in` before the cursor."""
        end = len(self.before) - 1
        if end > 0 and self.before[end] == "to":
            start = self._type_ending_at(end - 1)
            return start if start and start.is_named else None
        if end > 0 and self.before[end] == "[" and (owner := self._type_ending_at(end - 1)):
            return owner.keys
        if bracket is not None and self.before[bracket] == "[" and self.before[end] == ",":
            end = bracket
        if end < 0 or self.before[end] not in _COMPARING:
            return None
        while end > 0 and self.before[end] in _COMPARING:
            end -= 1
        found = self._type_ending_at(end)
        if not found or self.before[end - 1 : end] in ([":"], ["of"]):
            types = self.having("choice", "kind")
            found = next((s.type for s in types if s.name.key == self.before[end]), None)
        return found if found and found.leaf.is_named else None

    def _type_ending_at(self, end: int) -> Type | None:
        """The type of a path such as `weapon.type`."""
        start = end
        while start >= 2 and self.before[start - 1] == ".":
            start -= 2
        symbol = self._named(self.before[start]) if start >= 0 else None
        if end > start and any(kind.name.key == self.before[start] for kind in self.having("kind")):
            entries = self.having("entry", owner=self.before[start])
            if entry := next((e for e in entries if e.name.key == self.before[start + 2]), None):
                symbol, start = entry, start + 2  # as in `armor.hide.ac`
        for key in self.before[start + 2 : end + 1 : 2]:
            owner = symbol.type.name if symbol and symbol.type else ""
            fields = self.having("field", *PORTS, owner=owner)
            symbol = next((field for field in fields if field.name.key == key), None)
        return symbol.type if symbol else None
