"""Mistakes in formulas."""

import re
from collections.abc import Collection, Sequence

from attrs import evolve

from rulelang.check.messages.base import MissingRoll, absent, unknown
from rulelang.check.messages.missing_roll import with_roll
from rulelang.diagnostics import Diagnostic, Fix, Span, write
from rulelang.names import listing, name_key
from rulelang.program.declarations import Vocabulary
from rulelang.program.merged import Declarations
from rulelang.program.types import FLAG, NUMBER, TEXT, WHOLE, Type
from rulelang.syntax import tree
from rulelang.syntax.errors.dice import foreign_dice
from rulelang.syntax.fixes import Advice, advised, called, error, operand, quoted, typed_name

_FLAG_WORDS = dict.fromkeys(("y", "on", "x", "ja", "1"), "yes")
_FLAG_WORDS |= dict.fromkeys(("n", "off", "nein", "0"), "no")
_LITERAL = re.compile(r"[-+]?[0-9.]+ ?%?")
_CHANGE_SIGN = re.compile(r"\s*[-−–+*×]=")
_SQUARE_BRACKETS = re.compile(r"\[([^\[\]\r\n]+)\]")


def unknown_name(
    name: tree.Name,
    wanted: Type | None,
    declared: Declarations,
    vocabulary: Vocabulary,
    values: list[str],
    place: str,
) -> Diagnostic:
    """`place` is "procedure", "constant", or "formula" for a constant's with names of its own."""
    key, span, shown = name.key, name.span, name.span.brief
    if wanted and wanted.is_named and key not in vocabulary.types:
        problem = absent("unknown-name", f"There is no {wanted.name} called `{shown}`.", span)
        problem = problem.suggesting([*wanted.positions, *values])
        members = f"The choices are {listing(wanted.positions)}." if wanted.members else ""
        return evolve(problem, hint=f"{problem.hint} {members}".strip())
    if dice := foreign_dice(span):
        return dice
    problem = absent("unknown-name", f"There is nothing called `{shown}`.", span)
    kinds = [kind for kind, node in declared.kinds.items() if key in node.fields]
    if key in declared.functions or key in declared.procedures:
        return _needs_brackets(name, f"`{shown}` needs round brackets after it.", "...")
    if key in ("roll", "rolls"):
        return _needs_brackets(name, f"`{shown}` needs dice, in brackets.", "d6")
    if re.fullmatch("[wtkд][0-9]+", key):
        return advised(problem, write(span, f"d{key[1:]}", "Dice are written with a `d`: {}"))
    if (pool := re.fullmatch("(.+?)_?(d[0-9]+)", key)) and (len(pool[1]) == 1 or pool[1] in values):
        count, lead = pool[1], "For a number of dice that varies, write"
        if count in values:
            return advised(problem, write(span, f"dice({count}, {pool[2]})", f"{lead} {{}}"))
        return advised(problem, f"{lead} its name in `dice`, as in `dice(level, {pool[2]})`.")
    if kinds:
        lead = f"It is a field of `{kinds[0]}`, so say whose"
        if kinds[0] in values:
            return advised(problem, write(span, f"{kinds[0]}.{key}", f"{lead}: {{}}"))
        return advised(problem, f"{lead}, as in `{kinds[0]}.{shown}`.")
    if key in vocabulary.types:
        message = f"`{shown}` is the name of a type, and there is no value called that."
        hint = f"To let the caller pick one, give the procedure an input, as in `input {key}`."
        return absent("type-for-value", message, span, hint)
    if wanted == FLAG and key in _FLAG_WORDS:
        return advised(problem, write(span, _FLAG_WORDS[key]))
    advice: Advice = "Check its spelling, or declare it as an `input`, `option` or `define`."
    if wanted == TEXT:
        advice = write(span, quoted(span.text), "Text goes in double quotes: {}")
    elif wanted and place == "constant" and wanted != NUMBER:
        advice = f"Write {wanted.in_words()} here, or the name of an `option` or `define`."
    elif place != "procedure":
        advice = "Check its spelling, or declare it as an `option` or with `define`."
    return advised(problem, advice).suggesting([*values, *vocabulary.owners])


def _needs_brackets(name: tree.Name, message: str, sample: str) -> Diagnostic:
    span = name.span
    advice: Advice = f"Call it, as in `{span.brief}({sample})`."
    if square := _SQUARE_BRACKETS.match(span.source.text, span.end):
        advice = write(Span(span.source, span.start, square.end()), f"{span.text}({square[1]})")
    return absent("call-needs-brackets", message, span, advice)


def ambiguous(name: tree.Name, owners: Sequence[Type]) -> Diagnostic:
    return error(
        "ambiguous-name",
        f"`{name.spelling}` could belong to {listing((owner.name for owner in owners), 'or')}.",
        name.span,
        f"Say which, by giving a type to the name that it is for, as in `NAME: {owners[0].name} = "
        f"{name.key}`.",
    )


def value_or_member(name: tree.Name, owner: Type) -> Diagnostic:
    message = f"`{name.spelling}` is both a member of `{owner.name}` and a value that holds one."
    return error("value-or-member", message, name.span, "Give the value another name.")


def wrong_type(
    span: Span, found: Type, wanted: Type, what: str = "", may_roll: bool = True
) -> Diagnostic:
    text = span.brief
    need = "a number" if wanted == NUMBER else wanted.in_words()
    verb = "are" if wanted.form == "dice" else "is"
    is_fraction = found == NUMBER and _LITERAL.fullmatch(text)
    message = f"`{text}` is {'a fraction' if is_fraction else found.in_words()}, but "
    message += (
        f"{what[0].lower()}{what[1:]} must be {need}." if what else f"{need} {verb} needed here."
    )
    name = what if what.startswith("`") else ""
    if found.leaf == NUMBER and wanted.leaf.form in ("whole", "dice"):
        kept = str(wanted).replace("whole", "number", 1)
        retyped = f"To keep fractions, give {name} the type `{kept}` where it first appears."
        also = retyped if name and wanted.leaf == WHOLE else None
        return error("needs-rounding", message, span, *_rounding(span, found), also)
    if found.form == "dice" and wanted.form != "dice":
        if may_roll:
            rolling = called("roll", span, "To get a result from them, write {}")
            problem = MissingRoll("unrolled-dice", message, span)
            return advised(problem, "Dice are only a recipe.", rolling)
        hint = f"Only a step can roll. Write {need} here."
        if name:
            hint = f"Only a step can roll. To keep dice here, give {name} the type `{found}` "
            hint += f"where it is declared, and roll it in a step. Otherwise write {need}."
        return error("unrolled-dice", message, span, hint)
    advice = _conversion(span, found, wanted, name) or [f"Write {need} here."]
    if _CHANGE_SIGN.match(span.source.text, span.end):  # no formula can stand left of `+=`
        advice = [f"Only numbers, dice and lists can be changed so. Set `{text}` with `=`."]
        if found.form == "choice":
            advice.append(f"Step along it by rank, as in `{found.name}[rank({text}) - 1]`.")
    return error("wrong-type", message, span, *advice)


def _rounding(span: Span, found: Type) -> list[Advice]:
    text = span.text
    if found.is_sequence:
        return ["Round each value with `round_down`, `round_up` or `round_nearest`."]
    if re.fullmatch("[-+]?[0-9]+ ?%", text):
        title = "For a number to roll percentile dice against, write {}"
        return [write(span, text.rstrip("% "), title)]
    if _LITERAL.fullmatch(text):
        return ["Write a whole number."]
    return [
        called("round_down", span, "Say how to round it, as in {}"),
        "There are also `round_up` and `round_nearest`.",
    ]


def _conversion(span: Span, found: Type, wanted: Type, name: str) -> list[Advice]:
    """How to get the wanted type from this value. `name` is what it is for, in backticks."""
    text, whole = span.text, operand(span)
    is_literal = _LITERAL.fullmatch(text) or text.lower() in ("yes", "no", "true", "false")
    if wanted == FLAG and found.is_numeric:
        if text in _FLAG_WORDS:
            return [write(span, _FLAG_WORDS[text])]
        return [] if is_literal else [write(span, f"{whole} > 0", "Compare it: {}")]
    if wanted == FLAG and found.is_named:
        return ["Compare two of them with `is`, as in `place is head`."]
    if found == FLAG and text.lower() in wanted.leaf.positions:
        return [write(span, typed_name(text), "For the one with that name, write {}")]
    if found == FLAG and wanted.is_numeric:
        counted = write(span, f"(if {text} then 1 else 0)", "To count it as a number, write {}")
        retyped = f"If {name} should be a yes or no, make it a `flag` where it first appears."
        return ["Write a number." if is_literal else counted, retyped if name else None]
    if found == TEXT and not wanted.is_sequence:
        if unquoted := _unquoted(span, wanted):
            return [unquoted]
        if wanted.is_numeric:
            return ["Text can't be added up or joined. Keep numbers in values of their own."]
    elif wanted == TEXT:
        return [write(span, quoted(text), "For text, write {}")] if is_literal else []
    elif found.form == "per" and wanted.is_numeric and found.keys and found.keys.members:
        return [f"Pick one, as in `{whole}[{found.keys.members[0].key}]`, or use `sum` or `min`."]
    elif found.form == "list" and not wanted.is_sequence:
        picking = f"Pick one item, as in `{whole}[1]`."
        if found.inner.is_numeric and wanted.is_numeric:
            return [called("sum", span, "For its total, write {}"), picking]
        return [picking]
    elif wanted.form == "list" and not found.is_sequence and found == wanted.inner:
        return [write(span, f"[{text}]", "For a list of one, write {}")]
    elif wanted.keys:
        return [_naming(span, wanted.keys)]
    elif found.form == "kind" and not wanted.is_named:
        return [f"Read one of its fields, as in `{whole}.NAME`."]
    elif found.form == "choice" and wanted.is_numeric:
        rank = called("rank", span, "For its place in the order, write {}")
        return [rank, "For other numbers, use a table."]
    elif found == WHOLE and wanted.form == "choice" and not is_literal:
        return [write(span, f"{wanted.name}[{text}]", "For the member at that place, write {}")]
    members = wanted.leaf.positions
    return [f"The choices are {listing(members)}."] if members else []


def _unquoted(span: Span, wanted: Type) -> Fix | None:
    """If what is inside the quotes is a value of the wanted type."""
    inside = span.text[1:-1]
    shapes = {
        "whole": "-?[0-9]+",
        "number": r"-?[0-9]+(\.[0-9]+)?%?",
        "flag": "yes|no|true|false",
        "dice": r"[0-9]*d[0-9]+( ?[-+] ?[0-9]+)?",
    }
    if span.text[0] not in '"“”„':
        return None
    if name_key(inside) in wanted.positions:
        return write(span, typed_name(name_key(inside)), "Leave out the quotes: {}")
    is_value = wanted.form in shapes and re.fullmatch(shapes[wanted.form], inside, re.IGNORECASE)
    return write(span, inside, "Leave out the quotes: {}") if is_value else None


def _naming(span: Span, keys: Type) -> Advice:
    """For `[4, 6, 5]` where each value needs the name of its member."""
    flat = re.fullmatch(r'\[([^\[\]()="#]+)\]', span.text)
    values = [value.strip() for value in flat[1].split(",")] if flat else []
    if values and len(values) == len(keys.members):
        pairs = [f"{m.key} = {value}" for m, value in zip(keys.members, values, strict=True)]
        return write(span, f"[{', '.join(pairs)}]", f"Name each {keys.name}: {{}}")
    pairs = [f"{member.key} = 1" for member in keys.members[:3]] + ["..."] * bool(keys.members[3:])
    return f"Name each {keys.name}, as in `[{', '.join(pairs)}]`."


def fraction_of_dice(dice: Span, formula: Span, may_roll: bool) -> Diagnostic:
    message = f"`{dice.brief}` is dice, which can't be divided or mixed with a fraction."
    mended = with_roll(dice, formula)
    advice: Advice = "Keep the dice whole here. In a step, roll them and round the result."
    if may_roll and not _CHANGE_SIGN.search(formula.text):
        place = Span(formula.source, formula.start - len("roll("), formula.end + 1)
        if place.text.lower() != f"roll({formula.text})".lower():
            place = formula
        advice = write(place, f"round_down({mended})", "Roll them first, and round the result: {}")
    return error("fraction-of-dice", message, dice, advice)


def half_comparison(first: tree.Binary, both: tree.Binary) -> Diagnostic:
    members = f"[{first.right.span.text}, {both.right.span.text}]"
    test = "in" if first.operator == "==" else "not in"
    message = f"Each side of `{both.operator}` must be a whole comparison."
    fix = write(both.span, f"{first.left.span.text} {test} {members}")
    return error("half-comparison", message, both.right.span, fix)


def hyphenated_name(span: Span) -> Diagnostic:
    message = "In a formula, `-` always subtracts."
    return error("hyphenated-name", message, span, write(span, name_key(span.text)))


def unlike(span: Span, found: Type, other: Span, wanted: Type) -> Diagnostic:
    advice: Advice = "Both must be the same sort of value."
    if TEXT in (found, wanted) and (found.is_named or wanted.is_named):
        unquoted = _unquoted(span, wanted) or _unquoted(other, found)
        advice = unquoted or "The names of members and entries have no quotes."
    elif "dice" in (found.form, wanted.form):
        dice = span if found.form == "dice" else other
        advice = f"Dice are only a recipe, until a step rolls them, as in `roll({dice.brief})`."
    message = f"`{span.brief}` is {found.in_words()}, but `{other.brief}` is {wanted.in_words()}."
    return error("unlike-types", message, span, advice)


def unordered(span: Span, found: Type, may_roll: bool = True) -> Diagnostic:
    if found.form == "kind":
        message = f"The entries of `{found.name}` have no larger or smaller."
        hint = "Compare one of their fields, as in `armor.soak >= 4`, or test for one with `is`."
        return error("no-order", message, span, hint)
    if found.form in ("dice", "list", "per"):
        return wrong_type(span, found, NUMBER, may_roll=may_roll)
    message = f"`{span.brief}` is {found.in_words()}, which has no larger or smaller."
    hint = (
        "Only numbers and the members of a choice have an order. Anything can be tested with `is`."
    )
    return error("no-order", message, span, hint)


def not_a_value(node: tree.Node) -> Diagnostic:
    if isinstance(node, tree.Binding):
        name = node.name.span
        sign = name.source.text.index("=", name.end)
        compare = write(Span(name.source, sign, sign + 1), "==", "To compare, write {}")
        return error("single-equals", "A single `=` sets a value.", node.span, compare)
    advice: Advice = "Write a plain value here."
    if isinstance(node, tree.OpenKey) and node.start:
        advice = write(node.span, node.start.span.text, "For the least that will do, write {}")
    message = f"`{node.span.brief}` can only be the key of a row or column."
    return error("key-for-value", message, node.span, advice)


def division_by_zero(span: Span) -> Diagnostic:
    return error("division-by-zero", "This divides by zero.", span, "Divide by any other number.")


def no_fields(node: tree.FieldAccess, found: Type) -> Diagnostic:
    owner = node.owner.span
    if found.form == "kind":  # only a value that a caller types knows no fields
        message = "A value that is given from outside the rules can't read a field."
        return error("no-fields", message, node.span, "Write the value itself.")
    advice: Advice = "Only the entries of a `kind`, and the result of a procedure, have fields."
    if found.is_sequence and found.inner.form == "kind":
        each = f"[x.{node.name.key} for x in {owner.text}]"
        advice = write(node.span, each, "To read it from each entry, write {}")
    message = f"`{owner.brief}` is {found.in_words()}, which has no fields."
    return error("no-fields", message, node.name.span, advice)


def unknown_field(name: tree.Name, kind: str, fields: Collection[str]) -> Diagnostic:
    message = f"The kind `{kind}` has no field called `{name.spelling}`."
    hint = f"Add it under `kind {kind}:`."
    return unknown("unknown-field", message, name.span, fields, "Its fields are", hint)
