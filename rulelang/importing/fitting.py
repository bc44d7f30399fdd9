"""Writes entries as a house rule, with their columns fitted to a kind that exists."""

import re
from collections.abc import Iterable
from fractions import Fraction

from attrs import evolve

from rulelang.importing.columns import fields_of
from rulelang.importing.fields import Column, Field, as_text, unmarked
from rulelang.importing.figures import read_figures
from rulelang.importing.headings import key_for, unused
from rulelang.importing.job import Job, option, refuse, some
from rulelang.importing.listing import Listing
from rulelang.importing.writing import Writer
from rulelang.names import choices, listing, name_key
from rulelang.program import types
from rulelang.program.declarations import Kind, Program
from rulelang.program.nodes import Slot
from rulelang.program.types import Type
from rulelang.syntax.fixes import is_free_name, typed_name

#: Each line has words that rulebooks use for one thing.
_SYNONYMS = (
    ("damage", "dmg", "dam", "damage_dice", "damage_die", "bite"),
    ("hp", "hit_points", "hitpoints", "health", "hits"),
    ("ac", "armor_class", "armour_class"),
    ("armor", "armour"),
    ("attack_bonus", "to_hit", "attack", "atk", "ab"),
    ("type", "damage_type", "dmg_type", "dam_type"),
    ("weight", "wt", "wgt"),
    ("cost", "price"),
    ("blunt", "bludgeoning", "crushing"),
)
_HIT_DICE = ("hd", "hit_dice")
#: The members that each choice lacks, in order.
_Grown = dict[Type, dict[str, None]]


def meanings(headings: Iterable[str]) -> set[str]:
    """One word for each thing that these name."""
    return {"hp" if key in _HIT_DICE else _alike(key)[0] for key in map(key_for, headings)}


def write_house_rule(job: Job, out: Writer, base: Program, opening: str, found: Listing) -> None:
    """`opening` is the line above the new fields."""
    kind, fields, fitted = base.kinds[name := found.kind], found.fields, dict[str, Field]()
    procedure = base.declared.kinds[name].procedure
    if procedure and "hp" in meanings(kind.fields):
        fields = fields + _hit_points(job, fields)
    known = [name_key(entry) in kind.type.positions for entry in found.names]
    grown: _Grown = {}
    for key, field in _pairs(job, kind, fields).items():
        if field.key != key:
            job.say(f"{some([field.description])} fills `{key}`. See `--column`.")
        fitted[key] = evolve(_fit(job, field, kind.fields[key], found, known, grown), key=key)
        whole = fitted[key].type == "text" and not field.is_part and field.column
        fields = [each for each in fields if each is not field and each.column is not whole]
    for choice, members in grown.items():
        job.say(f"The choice `{choice}` gains {listing(members)}. See that the rules handle them.")
        spellings = [typed_name(member.spelling) for member in choice.members]
        out.choice(f"change choice {choice.name}:", [*spellings, *members])
    if missing := [key for key in kind.fields if key not in fitted]:
        needed = [key for key in missing if not kind.fields[key].default]
        if needed and not all(known):
            message = f"Each `{name}` needs {listing(needed)}, but I can't tell from which column."
            hint = f"Say which with `--column HEADING={needed[0]}`, or give another `--kind`."
            refuse("column-missing", message, None, hint)
        job.say(f"No column fills {listing(missing, 'or', most=12)}. See `--column`.")
    taken = {*kind.fields, *(base.procedures[procedure.key].ports if procedure else ())}
    keys = taken | {field.key for field in fields}
    fields = [evolve(f, key=unused(f.key, keys)) if f.key in taken else f for f in fields]
    if added := [field for field in fields if field.key != "description"]:
        job.say(f"No rule reads the new fields yet: {listing((f.key for f in added), most=12)}.")
    if added or not opening.startswith("change"):
        out.kind(opening, name, added, are_optional=True)
    if changed := [entry for entry, is_known in zip(found.names, known, strict=True) if is_known]:
        job.say(f"The rules already have {some(changed)}, so those entries are changed.")
    found = evolve(found, fields=[*fitted.values(), *fields])
    out.entries(f"change {name}:", found, [at for at, is_known in enumerate(known) if is_known])
    out.entries(f"{name}:", found, [at for at, is_known in enumerate(known) if not is_known])


def _hit_points(job: Job, fields: list[Field]) -> list[Field]:
    """Where there are only hit dice, the roll that `2d8+2`, `3`, `2+1` or `½` stands for."""
    column = next((field.column for field in fields if field.key in _HIT_DICE), None)
    if not column or any(field.key in _alike("hp") for field in fields):
        return []
    sides = int(found[1]) if (found := re.search(r"\bd([0-9]{1,3})\b", column.heading)) else 8

    def roll(cell: str) -> str:
        reading = read_figures(unmarked(cell), job.decimal)
        if not reading or reading.words or reading.sort[0] is str:
            return cell
        (_, count, _), *more = reading.figures
        if not isinstance(count, Fraction) or (count > 1 and count % 1):
            return f"HD {cell}"
        job.say(f"Each hit die is a d{sides}. For another, head the column as in `HD (d6)`.")
        bonus = (f"+{each.value}".replace("+-", "-") for each in more if each.mark == "+")
        return (f"d{int(count * sides)}" if count < 1 else f"{count}d{sides}") + "".join(bonus)

    rolled = Column(column.heading, "hit_points", list(map(roll, column.cells)))
    return [each for each in fields_of(job, rolled)[:1] if each.type == "dice"]


def _alike(word: str) -> tuple[str, ...]:
    return next((words for words in _SYNONYMS if word in words), (word,))


def _pairs(job: Job, kind: Kind, fields: list[Field]) -> dict[str, Field]:
    """The column or part for each of the kind's fields: by name, and then by looser likeness."""

    stated = set(map(name_key, job.options.rename.values()))

    def likeness(slot: Slot, field: Field) -> int:
        if field.key == slot.key:
            return 4 if field.key in stated or _could_hold(slot.type, field) else 2
        if field.key in (*_alike(slot.key), name_key(slot.description)):
            can_roll = not slot.type.is_numeric or slot.key in _alike("hp")
            fits = (can_roll or field.type != "dice") and _could_hold(slot.type, field)
            return 3 if fits else slot.type.form == "choice" and not slot.default
        may_be = slot.type.leaf.is_named and field.key != "description"
        return may_be and max(map(len, _written(field))) > 2 and _could_hold(slot.type, field)

    ranked = [(likeness(s, f), key, f) for key, s in kind.fields.items() for f in fields]
    pairs: dict[str, Field] = {}
    for rank, key, field in sorted(ranked, key=lambda each: -each[0]):
        if rank and key not in pairs and all(field is not each for each in pairs.values()):
            pairs[key] = field
    return {key: pairs[key] for key in kind.fields if key in pairs}


def _could_hold(wanted: Type, field: Field) -> bool:
    if wanted.leaf.is_named:
        cells = filter(None, set(_written(field)))
        words = (word for cell in cells for word in _named(wanted.leaf, cell)[::2])
        return all(_member(wanted.leaf, word) for word in words)
    own = types.BUILT_IN.get(field.type.removeprefix("list of " * wanted.is_sequence))
    are_figures = {wanted.leaf.form, own and own.form} <= {"whole", "number", "dice"}
    return wanted.leaf in (types.TEXT, own) or are_figures


def _written(field: Field) -> list[str]:
    """Each cell's words, as near as can be to how the source has them."""
    cells = [cell.strip('"') for cell in field.cells] if field.is_part else field.column.cells
    return list(map(unmarked, cells))


def _named(owner: Type, cell: str) -> list[str]:
    """The names in a cell, with the commas and `then` between them at the odd positions."""
    if name_key(cell) in owner.positions:
        return [name_key(cell)]
    pieces = re.split(r"( then |[,;/\n])", cell)
    pieces[::2] = map(name_key, pieces[::2])
    return [", " if piece in (",", ";", "/", "\n") else piece for piece in pieces]


def _member(owner: Type, word: str) -> str:
    """The member that a word is, stands for, or for a choice, is short for."""
    found = [each for each in (word, *_alike(word)) if each in owner.positions][:1]
    if not found and owner.form == "choice":
        # `P` and `pierce` are `piercing`, but `light` isn't `lightning`.
        start = word if len(word) <= 3 else f"{word.removesuffix('e')}ing"
        found = [member for member in owner.positions if member.startswith(start)]
    return found[0] if len(found) == 1 else ""


def _fit(
    job: Job, field: Field, slot: Slot, found: Listing, known: list[bool], grown: _Grown
) -> Field:
    """The cells as the kind's field wants them. Loading the result checks all the rest."""
    wanted = slot.type.leaf
    if wanted == types.TEXT:
        return field if field.is_part else as_text(field.column)
    if wanted.is_named:
        field = _fit_names(job, field, wanted, found, grown)
    elif not _could_hold(slot.type, field):
        filled = [each for each in zip(found.rows, _written(field), strict=True) if each[1]]
        row, cell = next((each for each in filled if not each[1][-1].isdigit()), filled[0])
        message = f"`{slot.key}` must be {slot.type.in_words()}, but its column has {some([cell])}."
        refuse("wrong-type", message, row.span, _setting_apart(field))
    # A net has no damage, and no type of damage. An entry that exists keeps what it has.
    empty = {at for at, cell in enumerate(field.cells) if not cell and not known[at]}
    if slot.default or wanted.form == "kind" or not empty:
        return field
    names = some(found.names[at] for at in sorted(empty))
    job.say(f"With nothing for `{slot.key}`, it is `{field.default}` in {names}.")
    if wanted.is_named and "none" not in wanted.positions:
        grown.setdefault(wanted, {})["none"] = None
    return evolve(
        field, cells=[c or field.default * (n in empty) for n, c in enumerate(field.cells)]
    )


def _setting_apart(field: Field) -> str:
    return f"{option('column', f'{field.column.heading}={field.key}_text')} sets the column apart."


def _fit_names(job: Job, field: Field, owner: Type, found: Listing, grown: _Grown) -> Field:
    cells, guessed = {"": ""}, {}
    for cell in filter(None, dict.fromkeys(written := _written(field))):
        pieces = _named(owner, cell)
        for at in range(0, len(pieces), 2):
            word, member = pieces[at], _member(owner, pieces[at])
            if member and member != word:
                guessed[word] = f"`{word}` for `{member}`"
            elif not member and owner.form == "choice" and is_free_name(word):
                grown.setdefault(owner, {})[word] = None
            elif not member:
                hint = f"{choices(word, owner.positions, 'There are')} {_setting_apart(field)}"
                message = f"There is no {owner.name} called {some([word or cell])}."
                refuse("unknown-name", message, found.rows[written.index(cell)].span, hint.strip())
            pieces[at] = member or word
        cells[cell] = "".join(pieces)
    if guessed:
        job.say(f"In {some([field.column.heading])}, I take {', '.join(guessed.values())}.")
    return evolve(field, type="choice", cells=[cells[cell] for cell in written])
