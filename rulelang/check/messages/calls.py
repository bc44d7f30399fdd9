"""Mistakes in calling functions, tables and procedures."""

from collections.abc import Callable, Collection, Iterable, Sequence
from fractions import Fraction
from itertools import count

from rulelang.check.messages.base import absent, unknown
from rulelang.diagnostics import Diagnostic, Edit, Fix, Span, write
from rulelang.names import counted, listing, shorten
from rulelang.program import merged
from rulelang.program.nodes import Slot
from rulelang.program.types import FLAG, Type
from rulelang.syntax import tree
from rulelang.syntax.commas import SplitNumber, split_numbers
from rulelang.syntax.fixes import Advice, across, advised, end_of, error, operand

#: What spreadsheets and other languages call a function, to its names here.
_OTHER_NAMES = {
    **dict.fromkeys(("floor", "int", "trunc", "rounddown"), ("round_down",)),
    **dict.fromkeys(("ceil", "ceiling", "roundup"), ("round_up",)),
    **dict.fromkeys(("len", "size"), ("length",)),
    "avg": ("average",),
    **dict.fromkeys(("max_roll", "maximize", "maximise"), ("highest_roll",)),
    **dict.fromkeys(("min_roll", "minimize", "minimise"), ("lowest_roll",)),
    "round": ("round_nearest", "round_down", "round_up"),
}
_ILLUSTRATIONS = {
    **dict.fromkeys(("random", "rand", "randint", "randbetween"), "Roll dice, as in `roll(d6)`."),
    **dict.fromkeys(("mean", "odds"), "It belongs in an `expect`. For dice, there is `average`."),
    "range": "A range has `to` between its ends, as in `1 to 6`.",
}
TAKE_A_LIST = ("sum", "count", "any", "all", "length", "die")


def _brackets_of(node: tree.Call) -> Span:
    return across(end_of(node.name.span), node.span)


def _unused_name(*nodes: tree.Node) -> str:
    """A name for each item of a list, which hides none that these nodes read."""
    taken = {part.key for part in tree.walk(*nodes) if isinstance(part, tree.Name)}
    return next(name for n in count(1) if (name := "x" if n == 1 else f"x{n}") not in taken)


def unknown_function(
    name: tree.Name,
    known: Iterable[str],
    node: tree.Call | None,
    is_type: bool,
    value_type: Callable[[], Type] | None,
) -> Diagnostic:
    """`value_type` is there if the name is a value's."""
    key = name.key
    message = f"There is no function or table called `{name.spelling}`."
    problem = absent("unknown-function", message, name.span)
    only = _brackets_of(node) if node and len(node.arguments) == 1 else None
    inside = only.text.strip()[1:-1] if only else ""
    if only and is_type and not value_type:
        return advised(problem, write(only, f"[{inside}]", "For its member at a place, write {}"))
    if value_type:
        if not only:
            return advised(problem, "It is a value, which needs no brackets after it.")
        fix = write(only, f"[{inside}]", "To pick an item from it, write {}")
        if not value_type().is_sequence:
            fix = write(only, f" * ({inside})", "To multiply by it, write {}")
        return advised(problem, "It is a value.", fix)
    if key == "d" and node and only:
        sides = f"die(1 to {operand(node.arguments[0].span)})"
        return advised(problem, write(node.span, sides, "For a die with so many sides, write {}"))
    if key in _OTHER_NAMES or key in _ILLUSTRATIONS:
        others = enumerate(_OTHER_NAMES.get(key, ()))
        fixes = (write(name.span, other, "Or write {}" if n else "Write {}") for n, other in others)
        return advised(problem, *fixes, _ILLUSTRATIONS.get(key))
    problem = advised(problem, "Declare it as a `table` or with `define`.")
    return problem.suggesting(known)


def argument_count(node: tree.Call, shape: str, starts_with_list: bool = False) -> Diagnostic:
    key, given = node.name.key, [a for a in node.arguments if not isinstance(a, tree.Binding)]
    most = shape.count(",") + 1 - shape.count("=")
    advice: list[Advice] = []
    if key == "count" and len(given) == 2 and starts_with_list:
        item = _unused_name(node)
        test = f"count([{item} == {operand(given[1].span)} for {item} in {operand(given[0].span)}])"
        advice.append(write(node.span, test, "To count one value in a list, write {}"))
    elif key in TAKE_A_LIST and len(given) > most == 1 and not starts_with_list:
        if key == "die" and len(given) == 2:
            faces = f"die({' to '.join(operand(each.span) for each in given)})"
            advice.append(write(node.span, faces, "For every face between, write {}"))
        listed = f"{node.name.spelling}([{_brackets_of(node).text.strip()[1:-1]}])"
        advice.append(write(node.span, listed, "To put the values in a list, write {}"))
    else:
        fitting = (n for n in split_numbers(given) if len(given) - n.commas == most)
        advice += (fix for number in fitting for fix in _as_one_number(number))
    message = f"`{node.name.spelling}` can't take {counted(len(given), 'value')}."
    return error("argument-count", message, node.span, f"It is written `{shape}`.", *advice)


def _as_one_number(number: SplitNumber) -> list[Fix]:
    readings = number.readings.items()
    return [write(number.span, text, f"For {what}, write {{}}") for what, text in readings]


def comma_in_number(number: SplitNumber) -> Diagnostic:
    span = number.span
    apart = span.text.replace(",", ", ")
    title = f"For separate values, write `{shorten(apart)}`"
    message = f"`{span.brief}` looks like one number, but each comma starts another value."
    fix = Fix(title, (Edit(span, apart),), keeps_figures=True)
    return error("comma-in-number", message, span, *_as_one_number(number), fix)


def extreme_of_one(node: tree.Call) -> Diagnostic:
    (only,), key = node.arguments, node.name.key
    floor = write(
        node.span, f"{node.name.spelling}(0, {only.span.text})", "For at least 0, write {}"
    )
    message = f"`{key}` needs a list or several values, but `{only.span.brief}` is one number."
    advice = floor if key == "max" else f"Give it a limit, as in `min(10, {only.span.brief})`."
    return error("nothing-to-compare", message, only.span, advice)


def named_argument(
    argument: tree.Binding,
    node: tree.Call,
    in_order: Sequence[str],
    names: Sequence[str],
    is_value: bool,
) -> Diagnostic:
    name, values = argument.name, _unnamed(node, in_order, names)
    advice: Advice = f"Their order is {listing(in_order)}." if in_order[1:] else None
    if names and name.key not in in_order:
        advice = write(name.span, names[0], "For the faces that roll again, write {}")
    elif is_value and name.key not in in_order:
        comparison = f"{name.spelling} == {operand(argument.value.span)}"
        advice = f"Leave out the name. A comparison has two signs, as in `{shorten(comparison)}`."
    elif values:
        advice = write(node.span, f"{node.name.spelling}({', '.join(values)})")
    message = f"`{node.name.spelling}` takes its values in order, without names" + (
        f", apart from {listing(names)}." if names else "."
    )
    return error("named-argument", message, argument.span, advice or "Leave out the name.")


def _unnamed(node: tree.Call, in_order: Sequence[str], names: Sequence[str]) -> list[str]:
    """The arguments' texts, each at the place that its name says. Empty if two want one place."""
    placed = {}
    for position, part in enumerate(node.arguments):
        if isinstance(part, tree.Binding) and part.name.key not in names:
            position = in_order.index(part.name.key) if part.name.key in in_order else position
            part = part.value
        placed[position] = part.span.text
    is_whole = sorted(placed) == list(range(len(node.arguments)))
    return [text for _, text in sorted(placed.items())] if is_whole else []


def name_not_last(argument: tree.Binding, node: tree.Call) -> Diagnostic:
    others = [part for part in node.arguments if part is not argument]
    moved = ", ".join(part.span.text for part in (*others, argument))
    message = f"`{argument.name.spelling} =` is given once, after the other values."
    advice: Advice = write(node.span, f"{node.name.spelling}({moved})")
    if any(isinstance(part, tree.Binding) for part in others):
        advice = "Put all the faces in one list, as in `on = [1, 6]`."
    return error("name-not-last", message, argument.span, advice)


def unnamed_argument(node: tree.Call, inputs: Collection[str]) -> Diagnostic:
    bare = [part for part in node.arguments if not isinstance(part, tree.Binding)]
    named = {part.name.key for part in node.arguments if isinstance(part, tree.Binding)}
    # A value that is called what an input is called is for that input, wherever it stands.
    alike = {part.key for part in bare if isinstance(part, tree.Name)} & set(inputs) - named
    free = iter(key for key in inputs if key not in named | alike)
    keys = [p.key if isinstance(p, tree.Name) and p.key in alike else next(free, "") for p in bare]
    advice: list[Advice] = [f"Its inputs and tracks are {listing(inputs)}." if inputs else None]
    if numbers := split_numbers(node.arguments) if named else []:
        advice = [*_as_one_number(numbers[0])]
    elif all(keys):
        pairs = list(zip(keys, bare, strict=True))
        shown = shorten(", ".join(f"{key} = {part.span.brief}" for key, part in pairs))
        edits = tuple(Edit(_start_of_argument(part, node), f"{key} = ") for key, part in pairs)
        advice = [Fix(f"Write `{shown}`", edits)]
    message = f"Each value for the procedure `{node.name.spelling}` needs the name of its input."
    none = None if inputs else "It has none, so leave the brackets empty."
    return error("unnamed-argument", message, bare[0].span, *advice, none)


def _start_of_argument(argument: tree.Node, node: tree.Call) -> Span:
    """Before any brackets that are round it, which its span leaves out."""
    source, start = argument.span.source, argument.span.start
    first = source.text.index("(", node.name.span.end) + 1
    while start > first and source.text[start - 1] == "(":
        start -= 1
    return Span(source, start, start)


def unknown_port(
    name: tree.Name, procedure: tree.Name, role: str, known: Collection[str]
) -> Diagnostic:
    message = f"`{procedure.spelling}` has no {role} or track called `{name.spelling}`."
    hint = f"Declare it there with `{role}`."
    return unknown("unknown-port", message, name.span, known, "It has", hint)


def arguments_missing(
    node: tree.Call, ports: Sequence[Slot], has_value: Callable[[str], bool]
) -> Diagnostic:
    advice: Advice = f"Give each by name, as in `{ports[0].key} = ...`."
    if all(has_value(port.key) for port in ports):
        passed = ", ".join(f"{port.key} = {port.key}" for port in ports)
        after = end_of(node.arguments[-1].span) if node.arguments else None
        inside = Span(node.span.source, node.span.end - 1, node.span.end - 1)
        edit = Edit(after, f", {passed}") if after else Edit(inside, passed)
        advice = Fix(f"Add `{shorten(passed)}`", (edit,))
    message = f"This call to `{node.name.spelling}` leaves out {listing(p.key for p in ports)}."
    why = "A call passes every track, or the track would start afresh each time."
    has_track = any(port.role == "track" for port in ports)
    return error("arguments-missing", message, node.name.span, advice, why if has_track else None)


def call_used_whole(node: tree.Call, procedure: merged.Procedure) -> Diagnostic:
    name, ports = node.name.spelling, procedure.ports.values()
    results = sorted((p for p in ports if p.role != "input"), key=lambda p: p.role != "output")
    keys = [port.name.key for port in results[:3]]
    return error(
        "call-used-whole",
        f"The procedure `{name}` gives all its outputs at once, and not a single value.",
        node.name.span,
        *(
            write(end_of(node.span), f".{key}", "Or add {}" if n else "To say which, add {}")
            for n, key in enumerate(keys)
        ),
        f"For several, give the call a new name, as in `result = {name}(...)`, and read the "
        "fields of that.",
    )


def cannot_call_here(name: tree.Name) -> Diagnostic:
    message = f"`{name.spelling}` is a procedure, so only a step or a modifier can call it."
    return error("cannot-call-here", message, name.span, "Move the call into a step.")


def cannot_roll_here(name: tree.Name) -> Diagnostic:
    message = f"`{name.spelling}` can be used only in a step or a modifier."
    hint = "Keep the dice themselves here, such as `d6`, and roll them in a step."
    return error("cannot-roll-here", message, name.span, hint)


def cannot_sum(node: tree.Call, found: Type) -> Diagnostic:
    message = f"`sum` adds up numbers, but this is {found.in_words()}."
    advice: Advice = "Add up a number for each item, as in `sum([x.weight for x in gear])`."
    if found.inner == FLAG:
        advice = write(node.name.span, "count", "To find how many are yes, write {}")
    return error("cannot-sum", message, node.arguments[0].span, advice)


def flags_needed(node: tree.Call, found: Type) -> Diagnostic:
    name, items = node.name.key, node.arguments[0].span
    length = write(node.name.span, "length", "For the number of items, write {}")
    message = f"`{name}` needs a list of yes and no, but this is {found.in_words()}."
    hint = f"Test each item, as in `{name}([x >= 5 for x in {items.brief}])`."
    return error("flags-needed", message, items, hint, length if name == "count" else None)


def whole_list_compared(node: tree.Call, test: tree.Binary) -> Diagnostic:
    item, items = _unused_name(test), test.left.span.brief
    listed, limit = operand(test.left.span), operand(test.right.span)
    each = f"[{item} {test.operator} {limit} for {item} in {listed}]"
    message = (
        f"This compares all of `{items}` at once, but `{node.name.key}` needs a test of each item."
    )
    fix = write(node.span, f"{node.name.spelling}({each})")
    return error("whole-list-compared", message, test.span, fix)


def no_rank(span: Span, found: Type) -> Diagnostic:
    message = f"`{span.brief}` is {found.in_words()}, which has no rank."
    return error("no-rank", message, span, "`rank` gives the place of a member in its `choice`.")


def impossible_chance(span: Span, chance: int | Fraction) -> Diagnostic:
    message = "A chance runs from 0 to 1, which is 100%."
    advice: Advice = "Give a percentage or a fraction, such as `30%` or `1/3`."
    if chance <= 100 and span.text.replace(".", "").isdigit():
        advice = write(span, f"{span.text}%", "For a percentage, write {}")
    return error("impossible-chance", message, span, advice)
