"""Judges a column as a whole, and makes one field of it, or a field for each of its parts."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction

from attrs import evolve, frozen

from rulelang.importing.figures import (
    DATE,
    Dice,
    Figure,
    Range,
    Reading,
    dice_spanning,
    read_figures,
)
from rulelang.importing.job import Decimal, Job, option, some
from rulelang.importing.units import Rates, rates_for, unit_in
from rulelang.names import name_key, printable
from rulelang.syntax.fixes import is_free_name, quoted
from rulelang.syntax.literals import spelled_number

#: Footnote marks, but not the star of `2d6*10`.
MARKS = re.compile(r"(?<=[^\s*])(?:\*++(?!\w| ?[0-9(])|[†‡¹²³⁴⁵⁶⁷⁸⁹]+| ?\[\^[^\[\]]{1,12}\])")
_BLANK = re.compile(r"[-−–—‐‑]*|n/a|(?-i:NA)", re.IGNORECASE)
_YES = {"yes", "y", "true", "x", "✓", "✔", "✅", "ja", "oui", "sí", "sì", "sim", "wahr", "vrai"}
_NO = {"no", "n", "false", "✗", "✘", "❌", "nein", "non", "não", "falsch", "faux"}
_NOT_ROLLED = re.compile("range|rng|reach|crit|threat|level|lvl|roll|tier|^age|^d[0-9]")
_PROSE = re.compile("note|description|special|effect|comment|propert|trait|qualit|ammo|calib")
_REMARK = re.compile(r" \([^()]*\)$")
_WORDS = re.compile(r"[^\W\d][\w'’]{0,30}(?:[ -]\(?[^\W\d][\w'’]{0,30}\)?){0,2}")
#: After a number, these change its size. `16/-` is in shillings, and `2 × claw` no bonus.
_SCALING = re.compile(
    r"(k|dozen|hundred|thousand|[mb]illion|mil|mio|bn)\b|/\W|[x×] ", re.IGNORECASE
)
_SUFFIXES = {"x": "times", "+": "bonus"}
#: A choice has an order, and these words have one whatever the order of the rows.
_SCALE = ["none", "fine", "diminutive", "tiny", "small", "light", "medium", "heavy", "large"]
_SCALE += ["huge", "gargantuan", "colossal"]
_MOST_MEMBERS, _LONGEST_RUN = 30, 100


@frozen
class Column:
    heading: str
    key: str
    cells: list[str]


@frozen
class Field:
    key: str
    #: As the language writes it, with `choice` standing for the choice of `members`.
    type: str
    #: As rules text. An empty one takes the default.
    cells: list[str]
    description: str
    #: The column that it is, or is a part of.
    column: Column
    members: tuple[str, ...] = ()
    #: The name of that choice, once it has one.
    choice: str = ""

    @property
    def declared_type(self) -> str:
        return self.type.replace("choice", self.choice)

    @property
    def default(self) -> str:
        empty = {"text": '""', "flag": "no", "choice": "none"}
        return "[]" if self.type.startswith("list") else empty.get(self.type, "0")


def is_blank(cell: str) -> bool:
    return bool(_BLANK.fullmatch(cell))


def text_cell(cell: str) -> str:
    """Always quoted, so that no word of it is taken for a name or a formula."""
    return "" if is_blank(cell) else quoted(printable(cell.replace("\n", " / ")))


def as_text(column: Column) -> Field:
    return Field(column.key, "text", list(map(text_cell, column.cells)), column.heading, column)


def fields_of(job: Job, column: Column, decimal: Decimal) -> list[Field]:
    if name_key(column.heading) in map(name_key, job.options.as_text):
        return [as_text(column)]
    cells = ["" if is_blank(cell) else cell for cell in (MARKS.sub("", c) for c in column.cells)]
    reader = _ColumnReader(job, column)
    fields = (
        reader.wholes(cells) or reader.figures(cells, decimal) or reader.words(column.key, cells)
    )
    if not fields:
        return [as_text(column)]
    if len(fields) > 1:
        keys = ", ".join(f"`{field.key}`" for field in fields)
        reader.say(f"is split into {keys}. {option('text', column.heading)} keeps it whole.")
    return fields


class _ColumnReader:
    def __init__(self, job: Job, column: Column) -> None:
        self.job, self.column = job, column

    def say(self, guess: str) -> None:
        self.job.say(f"{some([self.column.heading])} {guess}")

    def field(self, key: str, type: str, cells: list[str], detail: str = "") -> Field:
        heading = self.column.heading
        return Field(key, type, cells, f"{heading}, {detail}" if detail else heading, self.column)

    # Words

    def words(self, key: str, cells: list[str]) -> list[Field]:
        """A flag, a choice or a list of one. Nothing, if the words are too many or don't repeat."""
        said = {cell.lower() for cell in cells if cell}
        if said and said <= _YES | _NO and (said & _YES or said != {"n"}):
            flags = [cell and ("yes" if cell.lower() in _YES else "no") for cell in cells]
            return [self.field(key, "flag", flags)]
        lists = [re.split(r" ?[,;/\n] ?(?![^()]{0,99}\))", cell) if cell else [] for cell in cells]
        is_list = any(len(items) > 1 for items in lists)
        # In a list, what stands in brackets is a remark, as in `Light, thrown (20/60)`.
        bare = [[_REMARK.sub("", item) if is_list else item for item in items] for items in lists]
        members = [[_member(item.rstrip(".")) for item in items] for items in bare]
        uses = Counter(member for row in members for member in row)
        most = _MOST_MEMBERS if key == "group" else min(_MOST_MEMBERS, uses.total() * 0.75)
        if "" in uses or not 0 < len(uses) <= most:
            return []
        remarks = [", ".join(item for item in items if is_list and "(" in item) for items in lists]
        noted = [self.field(f"{key}_note", "text", list(map(text_cell, remarks)))] * any(remarks)
        if len(uses) == 1 and uses.total() * 3 <= len(cells) * 2 and key == self.column.key:
            word = next(filter(None, bare))[0]
            self.say(f"is a flag, which is yes for `{word}`.")
            return [self.field(key, "flag", [cell and "yes" for cell in cells], word), *noted]
        order = list(dict.fromkeys(["none"] * (not is_list and not all(cells)) + list(uses)))
        if set(order) <= set(_SCALE):
            order.sort(key=_SCALE.index)
        made = self.field(key, "list of " * is_list + "choice", [", ".join(m) for m in members])
        return [evolve(made, members=tuple(order)), *noted]

    # Figures

    def wholes(self, cells: list[str]) -> list[Field]:
        """As in `1, 2, 3`. With no space, or three digits, a comma may be a number's own."""
        are_listed = all(
            re.fullmatch(r"(?:[1-9]?[0-9](?:, [1-9]?[0-9])*)?", cell) for cell in cells
        )
        if not (are_listed and any("," in cell for cell in cells)):
            return []
        return [self.field(self.column.key, "list of whole", cells)]

    def figures(self, cells: list[str], decimal: Decimal) -> list[Field]:
        """Nothing, unless every cell that says anything is made of figures."""
        nothing = {"none", "nil", *map(str.lower, self.job.options.empty)}
        cells = ["" if cell.lower() in nothing else cell for cell in cells]
        # As in `Str 13`.
        leads = {re.sub(r"(?s)(?<= )[0-9].*", "", cell) for cell in cells if cell}
        lead = leads.pop() if len(leads) == 1 else ""
        lead = lead if re.fullmatch(r"[^\W\d]{2,}\.? ", lead) else ""
        readings = self._readings([cell.removeprefix(lead) for cell in cells], decimal)
        if not readings:
            return []
        rests = [reading.rest if reading else "" for reading in readings]
        said = {reading.rest for reading in readings if reading}
        if self._are_no_figures(said):
            return []
        slots: dict[tuple[str, int], list[Figure | None]] = {}
        for row, reading in enumerate(readings):
            seen: Counter[str] = Counter()
            for figure in self._summed(reading.figures) if reading else ():
                seen[figure.mark] += 1
                if (slot := (figure.mark, seen[figure.mark])) not in slots:
                    slots[slot] = [None] * len(cells)
                slots[slot][row] = figure
        shared = said.pop() if len(said) == 1 else ""
        key, fields, told = self.column.key, list[Field](), len(self.job.guesses)
        for place, slot in enumerate(sorted(slots, key=lambda slot: slot[0] != ""), 1):
            part = key if place == 1 else f"{key}_{_SUFFIXES.get(slot[0], place)}"
            made = self._slot(part, slots[slot], place == 1)
            if not made or (slot[0] == "+" and fields and fields[0].type.startswith("list")):
                del self.job.guesses[told:]
                self.say("is text, since it mixes figures of different sorts.")
                return []
            details = [
                f"part {place}" * (len(slots) > 1),
                "times" * (slot[0] == "x"),
                f"as in {lead}N {shared}".replace("N +", "N+").strip() * bool(lead or shared),
            ]
            fields += [
                evolve(each, description=", ".join(filter(None, [each.description, *details])))
                for each in made
            ]
        if any(rests) and not shared:
            rests = [re.sub(r"^\(([^()]*)\)$", r"\1", rest) for rest in rests]
            note = self.field(f"{key}_note", "text", list(map(text_cell, rests)))
            fields += self.words(f"{key}_type", rests) or [note]
        return fields

    def _readings(self, cells: list[str], decimal: Decimal) -> list[Reading | None]:
        distinct = [cell for cell in dict.fromkeys(cells) if cell]
        read = {cell: read_figures(cell, decimal) for cell in distinct}
        if halves := [cell for cell in distinct if "/" in cell and read[cell]]:
            paired = {cell: read_figures(cell, decimal, has_fractions=False) for cell in distinct}
            halves = [cell for cell in halves if paired[cell] != read[cell]]
            found = [figure for cell in read.values() if cell for figure in cell.figures]
            is_amount = any(figure.unit for figure in found) or any("/" not in c for c in distinct)
            # Beside `5/11`, or with nothing plainer beside it, `1/2` is two figures.
            if halves and (any(figure.mark == "/" for figure in found) or not is_amount):
                read = paired
            elif halves:
                self.say(f"has fractions: {some(halves)}.")
        odd = [cell for cell, reading in read.items() if not reading]
        if dates := [cell for cell in odd if DATE.fullmatch(cell)]:
            self.say(
                f"is text, since it has dates: {some(dates)}. A spreadsheet makes dates of `1-6` "
                "and `5/11`, unless the column is formatted as text before they are typed."
            )
        elif odd and len(odd) * 2 <= len(read) and not _PROSE.search(self.column.key):
            advice = option("empty", odd[0], "TEXT")
            self.say(f"is text, because of {some(odd)}. {advice} takes that for an empty cell.")
        return [] if odd or not read else [read.get(cell) for cell in cells]

    def _are_no_figures(self, rests: set[str]) -> bool:
        """Whether the words after the numbers would make them misleading on their own."""
        said = rests - {""}
        if said and _PROSE.search(self.column.key):
            return True
        if any(re.match(r"[dD]F?\b", rest) for rest in said) and not said & set("ABCE"):
            self.say("is text, since its dice don't say how many sides they have, as `3d6` does.")
            return True
        are_scaled = rests == {"", "M"} or any(map(_SCALING.match, said))
        return are_scaled or any(len(rest.partition("(")[0].split()) > 3 for rest in said)

    def _summed(self, figures: Sequence[Figure]) -> Iterator[Figure]:
        """`1 gp 5 sp` is one amount."""
        last = figures[0]
        for figure in figures[1:]:
            rates = figure.mark == "+" and rates_for(
                [last.unit, figure.unit], self.job.options.rates
            )
            if rates and isinstance(last.value, Fraction) and isinstance(figure.value, Fraction):
                extra = figure.value * rates[figure.unit] / rates[last.unit]
                last = last._replace(value=last.value + extra)
                self.say(f"adds each {figure.unit} at {_rate(rates, last.unit, figure.unit)}.")
            else:
                yield last
                last = figure
        yield last

    def _slot(self, key: str, figures: list[Figure | None], is_first: bool) -> list[Field]:
        """The fields for one part of each cell. Nothing, if those parts are too unlike."""
        values = [figure.value if figure else None for figure in figures]
        units = {figure.unit for figure in figures if figure and figure.value}
        stated = unit_in(self.column.heading) if is_first else ""
        units = {unit or stated for unit in units}
        units -= {""} if len(units) == 2 and "%" not in units else set()
        unit = min(units, default="")
        are_numbers = all(isinstance(value, Fraction | None) for value in values)
        if "%" in units and (len(units) > 1 or not are_numbers):
            return []
        others = []
        if len(units) > 1:
            unit = ""
            if are_numbers and (
                rates := rates_for(units | {stated} - {""}, self.job.options.rates)
            ):
                unit = stated or next(each for each in rates if each in units)
                values = [
                    each and _amount(each) * rates[each.unit or unit] / rates[unit]
                    for each in figures
                ]
                used = ", ".join(
                    _rate(rates, unit, each) for each in rates if each in units - {unit}
                )
                self.say(f"is put in {unit}, at {used}. See `--rates`.")
            else:
                named = [(each.unit or stated) if each else "" for each in figures]
                text = self.field(f"{key}_unit", "text", list(map(text_cell, named)))
                others = self.words(f"{key}_unit", named) or [text]
        detail = f"in {unit}" if unit not in ("", "%", stated) else ""
        if are_numbers:
            cells = [
                _number(value, unit) if isinstance(value, Fraction) else "" for value in values
            ]
            is_whole = all(re.fullmatch("-?[0-9]*", cell) for cell in cells)
            return [self.field(key, "whole" if is_whole else "number", cells, detail), *others]
        if any(isinstance(value, Fraction) and value.denominator > 1 for value in values):
            return []
        made = self._dice(key, values, detail) or self._ranges(key, values, detail)
        return made and made + others

    def _dice(
        self, key: str, values: list[Fraction | Dice | Range | None], detail: str
    ) -> list[Field]:
        ranges = {value: dice_spanning(value) for value in values if isinstance(value, Range)}
        if ranges:
            are_rolled = any(isinstance(value, Dice) for value in values) or (
                any(high > 3 for _, high in ranges) and not _NOT_ROLLED.search(self.column.key)
            )
            if not (are_rolled and all(ranges.values())):
                return []
            shown = [f"{low}-{high} is {dice.text}" for (low, high), dice in ranges.items() if dice]
            self.say(
                f"has ranges, taken for dice: {', '.join(shown[:12])}{'...' * (len(shown) > 12)}."
            )
        dice = [ranges[value] if isinstance(value, Range) else value for value in values]
        cells = [
            each.text if isinstance(each, Dice) else "" if each is None else str(each)
            for each in dice
        ]
        return [self.field(key, "dice", cells, detail)]

    def _ranges(
        self, key: str, values: list[Fraction | Dice | Range | None], detail: str
    ) -> list[Field]:
        if any(isinstance(value, Dice) for value in values):
            return []
        ends = [Range(int(v), int(v)) if isinstance(v, Fraction) else v for v in values]
        spans = [each if isinstance(each, Range) else None for each in ends]
        if all(high - low < _LONGEST_RUN for low, high in filter(None, spans)):
            self.say("has ranges, each taken for a list of the numbers in it.")
            cells = [" to ".join(map(str, dict.fromkeys(each or ()))) for each in spans]
            return [self.field(key, "list of whole", cells, detail)]
        return [
            self.field(f"{key}_{end}", "whole", [str(s[at]) if s else "" for s in spans], detail)
            for at, end in enumerate(("low", "high"))
        ]


def _member(words: str) -> str:
    """The key of up to three words, if it can be a member's."""
    return name_key(words) if _WORDS.fullmatch(words) and is_free_name(name_key(words)) else ""


def _amount(figure: Figure) -> Fraction:
    assert isinstance(figure.value, Fraction)
    return figure.value


def _number(value: Fraction, unit: str) -> str:
    text = spelled_number(value)
    if unit != "%":
        return text
    return spelled_number(value / 100) if "(" in text else f"{text}%"


def _rate(rates: Rates, one: str, other: str) -> str:
    small, large = sorted((one, other), key=rates.__getitem__)
    return f"1 {large} = {spelled_number(Fraction(rates[large], rates[small]))} {small}"
