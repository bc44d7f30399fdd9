"""What the figures leave out: the settings that show a change, or might."""

import shlex
from collections.abc import Iterable, Iterator

from rulelang.analysis.diff.compare import Diff
from rulelang.analysis.diff.effects import Effects
from rulelang.analysis.diff.witnesses import Overrides
from rulelang.names import counted
from rulelang.report.document.blocks import Block, Paragraph, Run, Words, say, series

_MOST_NAMES = 12


def typed(settings: Overrides) -> str:
    """As words to add to the command."""
    return " ".join(f"{key}={shlex.quote(value)}" for key, value in settings.items())


def hidden_effects(effects: Effects) -> Iterator[Block]:
    found = effects.findings
    if found.witnesses:
        settings = series([Run(typed(each), "code") for each in found.witnesses], "or")
        hint = "Results move with {}. Add that to the command to see how."
        yield Paragraph(say(hint, settings))
    elif found.tried:
        tried, names = counted(found.tried, "other setting"), _names(found.varied)
        told = "Nothing moved at the defaults, or in {} of {}. No others were tried."
        yield Paragraph(say(told, tried, names))
    named = {key for each in found.witnesses for key in each}
    if gates := [key for key in effects.at_default if key not in named]:
        hint = "What changed depends on {}, which the figures leave at the default."
        yield Paragraph(say(hint + " Set {} to see more.", _names(gates), f"{gates[0]}=..."))


def summary(diff: Diff) -> Iterator[Block]:
    """It claims no more than was compared."""
    if not diff.effects:
        return
    fixed = series([Run(f"{key}={value}", "code") for key, value in diff.settings.items()])
    basis = say("other inputs and options at their defaults")
    basis = say("{}, and {}", fixed, basis) if fixed else basis
    if any(each.cases for each in diff.effects):
        yield Paragraph(say("Figures are exact, then rounded, with {}.", basis), is_note=True)
    elif all(each.is_same and not each.not_compared for each in diff.effects):
        names = _names(each.procedure for each in diff.effects)
        yield Paragraph(say("None of this reaches {}, whatever is set.", names))
    elif any(each.findings.witnesses for each in diff.effects):
        yield Paragraph(say("The change doesn't show with {}.", basis), is_note=True)
    else:
        yield Paragraph(say("Of what was compared, nothing moved, with {}.", basis))


def _names(keys: Iterable[str]) -> Words:
    names: list[Run | str] = [Run(key, "code") for key in keys]
    if len(names) > _MOST_NAMES:
        names[_MOST_NAMES:] = [f"{len(names) - _MOST_NAMES:,} more"]
    return series(names)
