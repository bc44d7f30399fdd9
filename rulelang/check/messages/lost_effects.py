"""Rules that would run, and then count for nothing."""

import re
from collections.abc import Collection, Sequence

from rulelang.check.messages.base import where
from rulelang.diagnostics import Diagnostic, Edit, Fix, Span, write
from rulelang.names import listing
from rulelang.program.info import Line, ProcedureInfo
from rulelang.syntax import tree
from rulelang.syntax.fixes import (
    after_formula,
    called,
    error,
    keeping,
    line_end,
    new_line,
    start_of,
    take_out,
)

_MODIFIED = re.compile(r"[^\S\r\n]*with(?:out)?\s+modifiers", re.IGNORECASE)


def no_effect(line: Line, is_overwritten: bool, info: ProcedureInfo) -> Diagnostic:
    node, name = line.node, line.node.target.spelling
    why = f"a later line always replaces `{name}`" if is_overwritten else f"nothing reads `{name}`"
    end = after_formula((node.when or node.value).span)
    if marked := _MODIFIED.match(end.source.text, end.start):
        end = Span(end.source, marked.end(), marked.end())
    message = f"This has no effect, since {why} {'first' if is_overwritten else 'afterwards'}."
    fix = _where_it_would_count(line, is_overwritten, info)
    kept = keeping(write(end, " for the record", "To have it only in traces, end it with {}"))
    return error("no-effect", message, node.span, fix, kept)


def _where_it_would_count(line: Line, is_overwritten: bool, info: ProcedureInfo) -> Fix | str:
    node, modifier = line.node, line.modifier
    name, port = node.target.spelling, info.node.ports.get(node.target.key)
    setters = info.placement.setters.get(node.target.key, [])
    is_input = bool(port and port.role == "input")
    if modifier and modifier.place and len(modifier.body) == 1 and not modifier.group:
        place = modifier.place.span
        if len(setters) == (0 if is_input else 1) and not (port and port.role == "track"):
            at = f"after {where(setters[0].statement.span, place)}" if setters else "at the start"
            return take_out(place, f"Take out `{place.brief}`, so that it applies {at}")
        if is_overwritten and setters and port and not is_input:
            return write(place, f"after {setters[-1].step.name.spelling}", "Place it {}")
    if is_overwritten:
        other = "Move it below the line that replaces it, or change that line's `=` to `+=`."
        return "Place the modifier after the step that replaces it." if modifier else other
    if port and is_input and info.node.untils and not modifier:
        if port.span.source is node.span.source and not port.timing:
            title = f"To carry `{name}` to the next round, declare it with {{}}"
            return write(port.span.part(0, len("input")), "track", title)
        return f"Only a `track` carries over to the next round, and `{name}` is an input."
    if modifier:
        return f"Place the modifier before whatever reads `{name}`."
    return f"Move it above whatever reads `{name}`. A modifier can do that from another step."


def modifiers_bypassed(node: tree.Assignment, modifiers: Collection[tree.Name]) -> Diagnostic:
    names, end = listing((m.spelling for m in modifiers), most=6), after_formula(node.value.span)
    they, it = f"modifiers {names} change", "them"
    if len(modifiers) == 1:
        they, it = f"modifier {names} changes", "it"
    return error(
        "modifiers-bypassed",
        f"The base's {they} `{node.target.spelling}`, but wouldn't apply to what this line sets "
        "it to.",
        node.span,
        write(end, " with modifiers", f"To apply {it}, add {{}}"),
        keeping(write(end, " without modifiers", "Otherwise add {}")),
        "Or give the modifier a place of its own, with `change modifier`.",
    )


def modifier_stranded(line: Line, block: tree.Procedure) -> Diagnostic:
    assert line.modifier and line.modifier.place
    name, first = line.modifier.name.spelling, block.parts[0].span
    is_inline = first.line == block.span.line
    gap = new_line(first, deeper=is_inline)
    return error(
        "modifier-stranded",
        f"The base's modifier `{name}` applies {line.modifier.place.span.brief}, but with these "
        f"steps nothing reads `{line.node.target.spelling}` afterwards.",
        block.name.span,
        "Give it an earlier place, with `change modifier`.",
        keeping(
            write(start_of(first), f"{gap * is_inline}remove modifier {name}{gap}", "Or write {}")
        ),
    )


def tracks_lost(call: tree.Call, lost: Sequence[tree.Binding], line: Line | None) -> Diagnostic:
    passed = [each.value.span for each in lost]
    names, it = listing((span.brief for span in passed), most=6), "it" if len(lost) == 1 else "them"
    copies = Fix(
        f"To drop the changes on purpose, pass `copy_of({passed[0].brief})`",
        tuple(Edit(span, f"copy_of({span.text})") for span in passed),
    )
    message = (
        f"`{call.name.spelling}` changes what it is given as {names}, but nothing here updates "
        f"{it} from its result."
    )
    return error("track-lost", message, passed[0], _copying_back(call, lost, line), keeping(copies))


def _copying_back(call: tree.Call, lost: Sequence[tree.Binding], line: Line | None) -> Fix | str:
    result = line.node.target.spelling if line else "blow"
    lines = [f"{each.value.span.text} = {result}.{each.name.spelling}" for each in lost]
    span = line.node.span if line else call.span
    starts_line = not span.source.line(span.line)[: span.column - 1].strip()
    if not line or line.modifier or line.node.when or not starts_line:
        return f"Name the call's result and copy the track back, as in `{lines[0]}`."
    edit = Edit(line_end(span), "".join(new_line(span) + each for each in lines))
    return Fix(f"After the call, add {listing(lines, most=6)}", (edit,))


def only_the_default(name: tree.Name, first_set: Span) -> Diagnostic:
    return error(
        "only-the-default",
        f"This modifier applies before {where(first_set, name.span)} sets `{name.spelling}`, so it "
        "reads only the default.",
        name.span,
        "Give the modifier a later place, as in `modifier NAME after STEP:`, or read a value that "
        "is set by then.",
        keeping(called("copy_of", name.span, "If you do mean the default, write {}")),
    )
