"""Writes entries as a house rule, with their columns fitted to a kind that exists."""

import re
from collections.abc import Collection

from attrs import evolve

from rulelang.importing.columns import MARKS, Field, as_text, is_blank
from rulelang.importing.headings import unused
from rulelang.importing.job import Job, option, refuse, some
from rulelang.importing.kinds import with_choices, with_description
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
#: The members that each choice lacks, in order.
_Grown = dict[Type, dict[str, None]]


def write_house_rule(job: Job, out: Writer, base: Program, name: str, found: Listing) -> None:
    kind = base.kinds[name]
    fields, fitted = with_description(found.fields), dict[str, Field]()
    grown: _Grown = {}
    for key, field in _pairs(job, kind, fields).items():
        if field.key != key:
            job.say(f"{some([field.description])} fills `{key}`. See `--column`.")
        fitted[key] = evolve(_fit(job, field, kind.fields[key], found, grown), key=key)
        is_whole = fitted[key].type == "text" and field.key == field.column.key
        fields = [
            f for f in fields if f is not field and not (is_whole and f.column is field.column)
        ]
    for choice, members in grown.items():
        job.say(f"The choice `{choice}` gains {listing(members)}. See that the rules handle them.")
        spellings = [typed_name(member.spelling) for member in choice.members]
        out.choice(choice.name, [*spellings, *members], "change ")
    known = [name_key(entry) in kind.type.positions for entry in found.names]
    if missing := [key for key in kind.fields if key not in fitted]:
        needed = [key for key in missing if not kind.fields[key].default]
        if needed and not all(known):
            message = f"Each `{name}` needs {listing(needed)}, but I can't tell from which column."
            refuse(
                "column-missing",
                message,
                None,
                f"Say which with `--column HEADING={needed[0]}`, or give another `--kind`.",
            )
        job.say(f"No column fills {listing(missing, 'or', most=12)}. See `--column`.")
    taken = {
        *kind.fields,
        *(port.key for each in base.procedures.values() for port in each.ports.values()),
    }
    for at, field in enumerate(fields):
        others = taken | {each.key for each in fields if each is not field}
        fields[at] = evolve(field, key=unused(field.key, others))
    fields = with_choices(out, name, map(_optional, fields), set(base.vocabulary.types))
    if added := [field for field in fields if field.key != "description"]:
        job.say(f"No rule reads the new fields yet: {listing((f.key for f in added), most=12)}.")
        out.fields(f"change kind {name}:", added, all_optional=True)
    if any(known):
        changed = (entry for entry, is_known in zip(found.names, known, strict=True) if is_known)
        job.say(f"The rules already have {some(changed)}, so those entries are changed.")
    for opening, wanted in ((f"change {name}:", True), (f"{name}:", False)):
        positions = [at for at, is_known in enumerate(known) if is_known is wanted]
        out.entries(opening, found, [*fitted.values(), *fields], positions)


def _optional(field: Field) -> Field:
    """The entries that the rules already have need a default."""
    if field.type != "choice" or "none" in field.members:
        return field
    return evolve(field, members=("none", *field.members))


def _alike(word: str) -> Collection[str]:
    return next((words for words in _SYNONYMS if word in words), (word,))


def _pairs(job: Job, kind: Kind, fields: list[Field]) -> dict[str, Field]:
    """The column or part for each of the kind's fields: by name, and then by looser likeness."""

    def is_synonym(slot: Slot, field: Field) -> bool:
        is_named_so = field.key in (*_alike(slot.key), name_key(slot.description))
        needs_rolling = field.type == "dice" and slot.type.is_numeric and slot.key != "hp"
        return is_named_so and not needs_rolling and _could_hold(slot.type, field)

    def has_its_members(slot: Slot, field: Field) -> bool:
        are_words = field.key != "description" and max(map(len, _written(field))) > 2
        return slot.type.leaf.is_named and are_words and _could_hold(slot.type, field)

    def is_same(slot: Slot, field: Field) -> bool:
        return field.key == slot.key

    def is_sound(slot: Slot, field: Field) -> bool:
        return is_same(slot, field) and (field.key in stated or _could_hold(slot.type, field))

    stated = set(map(name_key, job.options.rename.values()))
    pairs: dict[str, Field] = {}
    free = list(fields)
    for test in (is_sound, is_synonym, is_same, has_its_members):
        for key, slot in kind.fields.items():
            match = None if key in pairs else next((f for f in free if test(slot, f)), None)
            if match:
                pairs[key] = match
                free.remove(match)
    return {key: pairs[key] for key in kind.fields if key in pairs}


def _could_hold(wanted: Type, field: Field) -> bool:
    if wanted.leaf.is_named:
        cells = filter(None, set(_written(field)))
        words = {word for cell in cells for word in _named(wanted.leaf, cell)[::2]}
        return all(_member(wanted.leaf, word) for word in words)
    own = types.BUILT_IN.get(field.type.removeprefix("list of " * wanted.is_sequence))
    are_figures = {wanted.leaf.form, own and own.form} <= {"whole", "number", "dice"}
    return wanted.leaf in (types.TEXT, own) or are_figures


def _written(field: Field) -> list[str]:
    """Each cell's words, as near as can be to how the source has them."""
    is_whole = field.key == field.column.key
    cells = field.column.cells if is_whole else [cell.strip('"') for cell in field.cells]
    return ["" if is_blank(cell) else MARKS.sub("", cell) for cell in cells]


def _named(owner: Type, cell: str) -> list[str]:
    """The names in a cell, with the commas and `then` between them at the odd positions."""
    if name_key(cell) in owner.positions:
        return [name_key(cell)]
    pieces = re.split(r"( then |[,;/\n])", cell)
    return [
        (piece if piece == " then " else ", ") if at % 2 else name_key(piece)
        for at, piece in enumerate(pieces)
    ]


def _member(owner: Type, word: str) -> str:
    """The member that a word is, stands for, or for a choice, is short for."""
    found = [each for each in (word, *_alike(word)) if each in owner.positions][:1]
    if not found and owner.form == "choice":
        # `P` and `pierce` are `piercing`, but `light` isn't `lightning`.
        start = word if len(word) <= 3 else f"{word.removesuffix('e')}ing"
        found = [member for member in owner.positions if member.startswith(start)]
    return found[0] if len(found) == 1 else ""


def _fit(job: Job, field: Field, slot: Slot, found: Listing, grown: _Grown) -> Field:
    """The cells as the kind's field wants them. Loading the result checks all the rest."""
    wanted = slot.type.leaf
    if wanted == types.TEXT:
        return as_text(field.column) if field.key == field.column.key else field
    if wanted.is_named:
        return _fit_names(job, field, wanted, found, grown)
    if not _could_hold(slot.type, field):
        cells = zip(found.rows, field.column.cells, strict=True)
        filled = [(row, cell) for row, cell in cells if not is_blank(cell)]
        row, cell = next((each for each in filled if not each[1][-1].isdigit()), filled[0])
        message = f"`{slot.key}` must be {slot.type.in_words()}, but its column has {some([cell])}."
        apart = option("column", f"{field.column.heading}={slot.key}_text")
        emptied = option("empty", cell, "TEXT")
        hint = f"{emptied} takes it for an empty cell, and {apart} sets the column apart."
        refuse("wrong-type", message, row.span, hint)
    return field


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
                apart = option("column", f"{field.column.heading}={field.key}_text")
                hint = (
                    f"{choices(word, owner.positions, 'There are')} {apart} sets the column apart."
                )
                message = f"There is no {owner.name} called {some([word or cell])}."
                refuse("unknown-name", message, found.rows[written.index(cell)].span, hint.strip())
            pieces[at] = member or word
        cells[cell] = "".join(pieces)
    if guessed:
        job.say(f"In {some([field.column.heading])}, I take {', '.join(guessed.values())}.")
    return evolve(field, type="choice", cells=[cells[cell] for cell in written])
