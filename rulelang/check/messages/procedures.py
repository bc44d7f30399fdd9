"""Mistakes in ports and steps."""

from collections.abc import Collection, Iterable

from attrs import evolve

from rulelang.check.messages.base import absent, where
from rulelang.diagnostics import Diagnostic, Edit, Fix, Span, write
from rulelang.names import listing
from rulelang.program.nodes import Slot
from rulelang.program.types import FLAG, Type
from rulelang.syntax import tree
from rulelang.syntax.fixes import after_formula, error, keeping

_PLACE_IT_LATER = "Give the modifier a later place, as in `modifier NAME after STEP:`."


def _starter(name: str, found: Type) -> str:
    return f"`{name} = {'no' if found == FLAG else '0' if found.is_numeric else '...'}`"


def port_named_like_option(node: tree.Slot) -> Diagnostic:
    message = f"There is already an option called `{node.name.spelling}`."
    hint = f"Give the {node.role} another name, so that `{node.name.key}=...` means only one thing."
    return error("port-named-like-option", message, node.name.span, hint)


def only_inputs_here(name: tree.Name) -> Diagnostic:
    message = f"`{name.spelling}` is an output, but only inputs and tracks can be read here."
    hint = "To keep it from one round to the next, declare it with `track`."
    return error("only-inputs-here", message, name.span, hint)


def maybe_unset(name: tree.Name, found: Type | None, in_modifier: bool) -> Diagnostic:
    """A call's result has no type."""
    message = f"`{name.spelling}` doesn't always have a value here."
    hint = "Read it in the same `if` or loop as the call, or make the call every time."
    if found:
        hint = f"Give it a starting value first, such as {_starter(name.spelling, found)}, outside "
        hint += "any `if`, `when` or loop."
    if in_modifier:
        hint = f"{_PLACE_IT_LATER} Or {hint[0].lower()}{hint[1:]}"
    return absent("maybe-unset", message, name.span, hint)


def not_set_yet(
    name: tree.Name, later: tree.Slot | tree.Assignment, in_modifier: bool
) -> Diagnostic:
    place = where(later.span, name.span)
    message = f"`{name.spelling}` has no value yet. It is set on {place}."
    hint = "Steps run from the top, so move that line up, or this one down."
    is_own = later.span.source is name.span.source and later.span.line == name.span.line
    if isinstance(later, tree.Slot) and not is_own:
        message = f"`{name.spelling}` isn't declared until {place}."
        hint = "A default can read only the inputs and tracks above it."
    elif is_own:
        message = f"`{name.spelling}` has no value yet."
        hint = f"Give it a starting value first, such as `{name.spelling} = 0`."
    return absent("not-set-yet", message, name.span, _PLACE_IT_LATER if in_modifier else hint)


def read_before_steps(name: tree.Name) -> Diagnostic:
    message = f"`{name.spelling}` is set by a step, so it can't be read in a default or an `until`."
    hint = "Those read only inputs and tracks. Have a step copy it to the output, or to a `track`."
    return absent("read-before-steps", message, name.span, hint)


def outside_its_loop(name: tree.Name, item: tree.Name) -> Diagnostic:
    message = f"`{name.spelling}` exists only inside the loop on {where(item.span, name.span)}."
    hint = "Indent this line under the loop, or keep what you need in another value."
    return absent("outside-its-loop", message, name.span, hint)


def output_unset(port: Slot, stop: Span | None, is_set_somewhere: bool) -> Diagnostic:
    name = port.name.spelling
    default = f"give it a default, as in `output {_starter(name, port.type)[1:]}."
    if stop:
        message = f"The output `{name}` may have no value when this stops."
        hint = f"Set it earlier, or {default}"
        return absent("output-unset", message, stop, hint, needs=port.key)
    message = f"The output `{name}` {'is not always' if is_set_somewhere else 'is never'} set."
    hint = f"Set it {'however the steps go' if is_set_somewhere else 'in a step'}, or {default}"
    return absent("output-unset", message, port.name.span, hint)


def hidden_output_unset(port: Slot, node: tree.Slot, stop: Span) -> Diagnostic:
    """A loop's item of the same name made it seem to be set."""
    assert node.type, "it has no default"
    default = Edit(after_formula(node.type.span), f" = {_blank(port.type)}")
    fix = Fix(f"Give `{port.name.spelling}` a default", (default,), keeps_figures=True)
    return evolve(output_unset(port, stop, True), fixes=(fix,))


def _blank(found: Type) -> str:
    if found.keys:
        return _blank(found.inner)
    if found.is_named and found.members:
        return found.members[0].key
    return {"flag": "no", "text": '""', "list": "[]"}.get(found.form, "0")


def never_read(name: tree.Name, known: Iterable[str]) -> Diagnostic:
    message = f"`{name.spelling}` is set, but nothing ever reads it."
    hint = "Use it in a later line, declare it as an `output`, or take it out."
    return absent("never-read", message, name.span, hint).suggesting(known)


def nothing_to_change(name: tree.Name, known: Iterable[str]) -> Diagnostic:
    message = f"There is nothing called `{name.spelling}` to change."
    hint = f"Give it a starting value first: `{name.spelling} = 0`."
    return absent("nothing-to-change", message, name.span, hint).suggesting(known)


def constant_set(name: tree.Name, constant: tree.Slot | tree.Define) -> Diagnostic:
    what = "an option" if isinstance(constant, tree.Slot) else "a define"
    message = f"`{name.spelling}` is {what}, so a step can't change it."
    hint = f"Copy it to a value of your own, as in `my_{name.key} = {name.key}`, and change that."
    return error("constant-set", message, name.span, hint)


def loop_item_set(name: tree.Name) -> Diagnostic:
    return error(
        "loop-item-set",
        f"`{name.spelling}` is the loop's current item, and setting it wouldn't change the list.",
        name.span,
        f"Use a value of your own, or build a new list: `[{name.key} + 1 for {name.key} in ...]`.",
    )


def hides_result(name: tree.Name, role: str) -> Diagnostic:
    message = f"A type makes a new value, which would hide the {role} `{name.spelling}`."
    return error("hides-result", message, name.span, f"To set the {role}, leave the type out.")


def type_on_change(span: Span) -> Diagnostic:
    message = "A type goes only where a value is first set, with `=`."
    return error("type-on-change", message, span, "Leave it out here.")


def change_needs_rounding(node: tree.Assignment) -> Diagnostic:
    name, amount = node.target.spelling, node.value.span.brief
    rounded = f"{name} {node.operator} round_down({amount})"
    if isinstance(node.value, tree.Literal) and amount.endswith("%"):
        rounded = f"{name} {node.operator} round_down({name} * {amount})"
    if node.operator == "*=":
        factor = f"({amount})" if isinstance(node.value, tree.Binary) else amount
        rounded = f"{name} = round_down({name} * {factor})"
    message = f"`{name}` must be a whole number, but this may make it a fraction."
    hint = (
        f"Say how to round, as in `{rounded}`. There are also `round_up` and `round_nearest`. To "
        f"keep fractions, give `{name}` the type `number` where it first appears."
    )
    return error("change-needs-rounding", message, node.value.span, hint)


def per_needs_member(node: tree.Assignment, found: Type) -> Diagnostic:
    assert found.keys
    member = found.keys.members[0].key if found.keys.members else "..."
    message = f"`{node.target.spelling}` has one value for each {found.keys.name}."
    hint = f"Say which one changes, as in `{node.target.spelling}[{member}] {node.operator} ...`."
    return error("per-needs-member", message, node.target.span, hint)


def result_used_whole(name: tree.Name, fields: Collection[str]) -> Diagnostic:
    message = f"`{name.spelling}` holds all the results of a call."
    hint = f"Read one of them: {listing((f'{name.spelling}.{key}' for key in fields), 'or', 6)}."
    return error("result-used-whole", message, name.span, hint)


def result_replaced(name: tree.Name, procedure: tree.Name) -> Diagnostic:
    message = (
        f"`{name.spelling}` holds the results of `{procedure.spelling}`, so it can't be reused."
    )
    return error("result-replaced", message, name.span, "Use another name.")


def timing_misplaced(node: tree.Slot) -> Diagnostic:
    message = f"Only the default of an input can say `{node.timing}`."
    hint = "A track is set once, at the start, and an output is set anew each round."
    return error("timing-misplaced", message, node.name.span, hint)


def timing_needed(node: tree.Slot, track: tree.Name, is_copy: bool) -> Diagnostic:
    assert node.default
    end = after_formula(node.default.span)
    start = write(end, " at start", "To work it out once, add {}")
    each_round = keeping(write(end, " each round", "To have it follow, add {}"))
    return error(
        "timing-needed",
        f"`{track.spelling}` changes during a fight, and I can't tell whether "
        f"`{node.name.spelling}` should follow it.",
        node.default.span,
        *((start, each_round) if is_copy else (each_round, start)),
    )
