"""One run as text: what was asked, what happened, and the result."""

from collections.abc import Iterator, Mapping

from rulelang.analysis.resolution import Resolution
from rulelang.engine.trace import wrap_parts
from rulelang.engine.values import display
from rulelang.names import printable, shorten


def explanation_lines(
    run: Resolution, given: Mapping[str, object], width: int
) -> Iterator[tuple[str, str, str]]:
    """Lines as `Trace.lines` has them. `given` holds the inputs and options that were set."""
    pipeline, explanation, ruleset = run.pipeline, run.explanation, run.pipeline.ruleset
    yield "title", printable(f"{shorten(ruleset.title)}: {pipeline.procedure.name.spelling}"), ""
    slots = {**ruleset.program.options, **pipeline.inputs}
    read = ruleset.instance.reader.read
    settings = [
        f"{slots[key].name.spelling} = {display(read(slots[key], value), slots[key].type)}"
        for key, value in given.items()
    ]
    yield from (("", line, "") for line in wrap_parts("", settings, "", width))
    yield "", "", ""
    yield from explanation.trace.lines(width)
    yield "", "", ""
    yield "title", "Result", ""
    yield from (("", line, "") for line in wrap_parts("", explanation.results, "  ", width))
    if any(event.kind == "roll" and not event.fixed for event in explanation.trace):
        yield "", "", ""
        yield "", "", f"To roll the same dice again, add --seed {run.seed}"
