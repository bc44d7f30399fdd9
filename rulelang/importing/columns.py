"""Judges a column as a whole, and makes one field of it, or a field for each of its parts."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction

from attrs import evolve

from rulelang.importing.fields import Column, Field, as_text, is_blank, text_cell, unmarked
from rulelang.importing.figures import DATE, Figure, Range, Reading, dice_spanning, read_figures
from rulelang.importing.job import Job, option, some
from rulelang.importing.units import rates_for, rates_in_words, unit_in
from rulelang.names import name_key
from rulelang.syntax.fixes import is_free_name
from rulelang.syntax.literals import spelled_number

_YES = {"yes", "y", "true", "x", "✓", "✔", "✅", "ja", "oui", "sí", "sì", "sim", "wahr", "vrai"}
_NO = {"no", "n", "false", "✗", "✘", "❌", "nein", "non", "não", "falsch", "faux"}
_NOT_ROLLED = re.compile("range|rng|reach|crit|threat|level|lvl|roll|tier|cost|price|^age|^d[0-9]")
_PROSE = re.compile("note|description|special|effect|comment|propert|trait|qualit|ammo|calib")
_ITEM_END = re.compile(r" ?[,;/\n] ?(?![^()]{0,99}\))")
#: After an item of a list, as in `thrown (20/60)` and `Blast 3`.
_REMARK = re.compile(r"(?s)(?<=\w)(?: ?[(\[{]| [-+]?[0-9]).*|\.$")
_WORDS = re.compile(r"[^\W\d][\w'’]{0,30}(?:[ -]\(?[^\W\d][\w'’]{0,30}\)?){0,2}")
#: A choice has an order, and these words have one whatever the order of the rows.
_SCALE = ["none", "fine", "diminutive", "tiny", "small", "light", "medium", "heavy", "large"]
_SCALE += ["huge", "gargantuan", "colossal"]
_MOST_MEMBERS, _LONGEST_RUN = 30, 100
_Values = list[Fraction | str | Range | None]


def fields_of(job: Job, column: Column) -> list[Field]:
    """A `_note` field has each cell of which the others don't keep all."""
    is_asked = name_key(column.heading) in map(name_key, job.options.as_text)
    if is_asked or column.key in ("description", "full_name"):
        return [as_text(column)]
    reader, cells = _Reader(job, column), list(map(unmarked, column.cells))
    fields = reader.wholes(cells) or reader.figures(cells) or reader.words(cells)
    if not fields:
        return [as_text(column)]
    noted = [
        "" if is_blank(cell) or (bare == cell and bare not in reader.partial) else cell
        for cell, bare in zip(column.cells, cells, strict=True)
    ]
    if fields[1:]:
        keys = ", ".join(f"`{field.key}`" for field in fields)
        reader.say(f"is split into {keys}. {option('text', column.heading)} keeps it whole.")
    if any(noted):
        gap = f"is left empty for {some(reader.odd)}" if reader.odd else ""
        more = gap or f"says more than its fields hold, as in {some(filter(None, noted))}"
        reader.say(f"{more}. `{column.key}_note` has such cells as written.")
        fields.append(reader.field("_note", "text", list(map(text_cell, noted)), "as written"))
    return fields


class _Reader:
    """Each method gives no fields where the cells aren't of its sort."""

    def __init__(self, job: Job, column: Column) -> None:
        self.job, self.column = job, column
        #: The cells that say more than the fields do, and those of which they say nothing.
        self.partial, self.odd = set[str](), list[str]()

    def say(self, guess: str) -> None:
        self.job.say(f"{some([self.column.heading])} {guess}")

    def field(self, suffix: str, type: str, cells: list[str], *details: str) -> Field:
        description = ", ".join(filter(None, [self.column.heading, *details]))
        return Field(self.column.key + suffix, type, cells, description, self.column)

    def choice(self, suffix: str, rows: list[list[str]]) -> Field:
        is_list = any(row[1:] for row in rows)
        order = ["none"] * (not is_list and not all(rows)) + [each for row in rows for each in row]
        order = list(dict.fromkeys(order))
        if set(order) <= set(_SCALE):
            order.sort(key=_SCALE.index)
        made = self.field(suffix, "list of " * is_list + "choice", list(map(", ".join, rows)))
        return evolve(made, members=tuple(order))

    def words(self, cells: list[str]) -> list[Field]:
        """A flag, or a choice or a list of one where a few words repeat."""
        said = {cell.lower() for cell in cells if cell}
        if said and said <= _YES | _NO and (said & _YES or said != {"n"}):
            flags = [cell and ("yes" if cell.lower() in _YES else "no") for cell in cells]
            return [self.field("", "flag", flags)]
        lists = [list(filter(None, _ITEM_END.split(cell))) for cell in cells]
        bare = lists
        if any(items[1:] for items in lists):
            bare = [[_REMARK.sub("", i) for i in items if i.lower() != "none"] for items in lists]
        rows = [[_member(item.rstrip(".")) for item in items] for items in bare]
        uses = Counter(member for row in rows for member in row)
        need_not_repeat = self.column.key == "group" or (
            self.job.options.lookup and all(map(str.isalpha, said))
        )
        most = _MOST_MEMBERS if need_not_repeat else min(_MOST_MEMBERS, uses.total() * 0.75)
        if "" in uses or not 0 < len(uses) <= most:
            return []
        self.partial = {cell for cell, a, b in zip(cells, lists, bare, strict=True) if b and a != b}
        return [self.choice("", rows)]

    def wholes(self, cells: list[str]) -> list[Field]:
        """As in `1, 2, 3`. With no space, or three digits, a comma may be a number's own."""
        listed = (re.fullmatch(r"(?:[1-9]?[0-9](?:, [1-9]?[0-9])*)?", cell) for cell in cells)
        are_lists = all(listed) and any("," in cell for cell in cells)
        return [self.field("", "list of whole", cells)] if are_lists else []

    def figures(self, cells: list[str]) -> list[Field]:
        """Up to a third of the cells may be odd ones, such as `varies`, which are left empty."""
        cells = ["" if cell.lower() in ("none", "nil") else cell for cell in cells]
        filled = list(filter(None, cells))
        leads = {re.sub(r"(?s)(?<= )[0-9].*", "", cell) for cell in filled}  # as in `Str 13`
        lead = "".join(leads) if re.fullmatch(r"[^\W\d]{2,}\.? ", "|".join(leads)) else ""
        read = self._readings(list(dict.fromkeys(filled)), lead)
        rests = {reading.rest for reading in read.values()} - {""}
        if dates := list(filter(DATE.fullmatch, filled)):
            cause = (
                "A spreadsheet makes dates of `1-6` and `5/11`, unless it is told they are text."
            )
            self.say(f"has dates: {some(dates)}. {cause}")
        if _PROSE.search(self.column.key) and (rests or read.keys() != set(filled)):
            return []
        if any(re.match(r"[dD]F?\b", rest) for rest in rests) and not rests & set("ABCE"):
            self.say("is text, since its dice don't say how many sides they have, as `3d6` does.")
            return []
        # Where the sorts of figure don't go together, the rarest that will mend it is odd too.
        sorts = Counter(read[cell].sort for cell in filled if cell in read)
        for dropped in (None, *sorted(sorts, key=lambda sort: (sorts[sort], sort[0] is str))):
            kept = {cell: reading for cell, reading in read.items() if reading.sort != dropped}
            odd, told = [cell for cell in filled if cell not in kept], len(self.job.guesses)
            if kept and len(odd) * 3 <= len(filled) and (made := self._parts(cells, kept, lead)):
                self.partial, self.odd = self.partial | set(odd), odd
                return made
            del self.job.guesses[told:]
        if len(read) * 2 >= len(set(filled)) > 0:
            odd = [cell for cell in filled if cell not in read]
            self.say(f"is text, because of {some(odd) if odd else 'its unlike sorts of figure'}.")
        return []

    def _readings(self, cells: list[str], lead: str) -> dict[str, Reading]:
        def read_all(has_fractions: bool) -> dict[str, Reading]:
            mark = self.job.decimal
            found = (read_figures(cell.removeprefix(lead), mark, has_fractions) for cell in cells)
            return {c: r for c, r in zip(cells, found, strict=True) if r and r.stands_alone}

        read = read_all(True)
        if {reading.rest for reading in read.values()} == {"", "M"}:  # millions
            read = {cell: reading for cell, reading in read.items() if not reading.rest}
        paired = read_all(False) if any("/" in cell for cell in read) else read
        if halves := [cell for cell in read if paired.get(cell) != read[cell]]:
            found = [figure for reading in read.values() for figure in reading.figures]
            is_amount = any(figure.unit for figure in found) or any("/" not in c for c in read)
            # Beside `5/11`, or with nothing plainer beside it, `1/2` is two figures.
            if any(figure.mark == "/" for figure in found) or not is_amount:
                return paired
            self.say(f"has fractions: {some(halves)}.")
        return read

    def _parts(self, cells: list[str], read: dict[str, Reading], lead: str) -> list[Field]:
        slots: dict[tuple[str, int], list[Figure | None]]
        slots = defaultdict(lambda: [None] * len(cells))
        for row, cell in enumerate(cells):
            marks = []
            for figure in self._summed(read[cell].figures) if cell in read else ():
                marks.append(figure.mark)
                slots[figure.mark, marks.count(figure.mark)][row] = figure
        words = {cell: reading.words for cell, reading in read.items()}
        members = {cell: _member(each) for cell, each in words.items() if _member(each)}
        # A word after every number is its unit, but after dice it is a type of damage.
        are_types = members and any(reading.sort[0] is str for reading in read.values())
        said = set(words.values())
        shared = said.pop() if len(said) == 1 and not are_types else ""
        example = f"as in {lead}N {shared}".replace("N +", "N+").strip() * bool(lead or shared)
        fields: list[Field] = []
        for place, (mark, count) in enumerate(sorted(slots, key=lambda slot: slot[0] != ""), 1):
            suffix = {"x": "_times", "+": "_bonus"}.get(mark, f"_{place}") * (place > 1)
            details = f"part {place}" * (len(slots) > 1), "times" * (mark == "x"), example
            made = self._slot(suffix, slots[mark, count], *details)
            if not made or (mark == "+" and fields and fields[0].type.startswith("list")):
                return []
            fields += made
        if shared or len(set(members.values())) > _MOST_MEMBERS:
            members = {}
        kept = {cell: shared or words[cell] * (cell in members) for cell in read}
        self.partial = {cell for cell in read if read[cell].rest != kept[cell]}
        rows = [[members[cell]] if cell in members else [] for cell in cells]
        return fields + [self.choice("_type", rows)] * bool(members)

    def _summed(self, figures: Sequence[Figure]) -> Iterator[Figure]:
        """`1 gp 5 sp` is one amount."""
        last = figures[0]
        for figure in figures[1:]:
            rates = figure.mark == "+" and rates_for(self.job, [last.unit, figure.unit])
            if rates and isinstance(last.value, Fraction) and isinstance(figure.value, Fraction):
                extra = figure.value * rates[figure.unit] / rates[last.unit]
                last = last._replace(value=last.value + extra)
                self.say(f"adds up coins at {rates_in_words(rates, last.unit, {figure.unit})}.")
            else:
                yield last
                last = figure
        yield last

    def _slot(self, suffix: str, figures: list[Figure | None], *details: str) -> list[Field]:
        """The fields for one part of each cell."""
        values: _Values = [figure and figure.value for figure in figures]
        stated = "" if suffix else unit_in(self.column.heading)
        units = {figure.unit or stated for figure in figures if figure and figure.value}
        units -= {""} if len(units) == 2 and "%" not in units else set()
        sorts = {type(value) for value in values if value is not None}
        # `2-12 gp` among prices is no roll, and `1-3 sp` no list.
        is_mixed = any(units) and sorts >= {Range, Fraction}
        if is_mixed or ("%" in units and (len(units) > 1 or sorts != {Fraction})):
            return []
        unit, others = min(units, default=""), []
        detail = f"in {unit}" * (unit not in ("", "%", stated))
        rates = sorts == {Fraction} and rates_for(self.job, units | {stated} - {""})
        if len(units) > 1 and rates:
            unit = stated or next(each for each in rates if each in units)
            for row, figure in enumerate(figures):
                if figure and isinstance(figure.value, Fraction) and figure.value:
                    values[row] = figure.value * rates[figure.unit or unit] / rates[unit]
            detail = f"in {unit}, at {rates_in_words(rates, unit, units)}"
            advice = " If this game differs, give each coin's worth: `--rates gp=200,sp=10,cp=1`."
            is_guess = unit.endswith("p") and not self.job.options.rates
            self.say(f"is put {detail}.{advice * is_guess}")
        elif len(units) > 1:
            named = [text_cell(figure.unit or stated) if figure else "" for figure in figures]
            others, detail = [self.field(f"{suffix}_unit", "text", named)], ""
        sort, cells = _numbers(values, unit) if sorts == {Fraction} else self._spreads(values)
        return [self.field(suffix, sort, cells, detail, *details), *others] if sort else []

    def _spreads(self, values: _Values) -> tuple[str, list[str]]:
        """The type and the cells, where there are dice or ranges."""
        if any(isinstance(value, Fraction) and value.denominator > 1 for value in values):
            return "", []
        ranges = {value: dice_spanning(value) for value in values if isinstance(value, Range)}
        has_dice = any(isinstance(value, str) for value in values)
        are_rolled = any(high > 3 for _, high in ranges) and not _NOT_ROLLED.search(self.column.key)
        if (has_dice or are_rolled) and all(ranges.values()):
            sort, shown = (
                "dice",
                [f"{low}-{high} is {dice}" for (low, high), dice in ranges.items()],
            )
        elif not has_dice and all(high - low < _LONGEST_RUN for low, high in ranges):
            sort, shown = "list of whole", ["each is a list of the numbers in it"]
            ranges = {span: f"{span.low} to {span.high}" for span in ranges}
        else:
            return "", []
        if shown:
            self.say(f"has ranges: {', '.join(shown[:12])}{'...' * bool(shown[12:])}.")
        cells = (ranges[each] if isinstance(each, Range) else each for each in values)
        return sort, ["" if cell is None else str(cell) for cell in cells]


def _member(words: str) -> str:
    """The key of up to three words, if it can be a member's."""
    key = name_key(unicodedata.normalize("NFKC", words))
    return key if _WORDS.fullmatch(words) and is_free_name(key) else ""


def _numbers(values: _Values, unit: str) -> tuple[str, list[str]]:
    def spelled(value: Fraction) -> str:
        text = spelled_number(value)
        return text if unit != "%" else spelled_number(value / 100) if "(" in text else f"{text}%"

    cells = [spelled(value) if isinstance(value, Fraction) else "" for value in values]
    return "whole" if all(re.fullmatch("-?[0-9]*", cell) for cell in cells) else "number", cells
