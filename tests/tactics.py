"""Does with a printed tactic what a reader would: follows its rows, or pastes its formula."""

import re

import rulelang
from rulelang.program.decisions import decisions_of

_SIGNS = {
    ", or ": " or ",
    " is at least ": " >= ",
    " is at most ": " <= ",
    " is more than ": " > ",
    " is less than ": " < ",
    " isn't ": " != ",
    " equals ": " == ",
    " differs from ": " != ",
}


def _formula_of(plan, usually, options):
    def spelled(words):
        for phrase, sign in _SIGNS.items():
            words = words.replace(phrase, sign)
        words = words.replace(" is an option", f" in ({options})")
        words = words.replace("the first option", f"({options})[1]")
        words = words.replace("the highest option", f"max({options})")
        words = words.replace("the lowest option", f"min({options})")
        return words.replace("as usual", f"({usually})")

    rows = (f"if {spelled(when)} then {spelled(choice)} else " for when, choice in plan.rules[:-1])
    return "".join(rows) + spelled(plan.rules[-1].choice)


def rewritten(pipeline, tactic, from_rows=False):
    """The same procedure, with the tactic as what is usually done."""
    notes = {each.op.span.line: each.note for each in decisions_of(pipeline.procedure)}
    text = pipeline.procedure.name.span.source.text
    for line, plan in sorted({plan.line: plan for plan in tactic.plans}.items(), reverse=True):
        usually, *options = notes[line].formulas
        name = plan.name.rpartition(".")[2]
        formula = tactic.formulas.get(name) or tactic.formulas[f"{name}:{line}"]
        if from_rows:
            formula = _formula_of(plan, usually.text, options and options[0].text)
        text = text[: usually.start] + formula + text[usually.end :]
    # Its own examples may be of the old tactic.
    text = re.sub(r'(?m)^example (?!"Reads every value").*\n(?: .*\n|\n)*', "", text)
    return rulelang.loads(text)[pipeline.name]
