"""Asks the bundled systems a wide spread of questions, and keeps a digest of each exact answer.

A release writes the record, with its own Python and from outside any clone:

    python CLONE/tests/released_figures.py > CLONE/tests/rulesets/released_figures.json
"""

import hashlib
import json
import random
import re

import rulelang
from rulelang.loader import bundled_source

#: For `attack`, and for each other procedure. Every eighth question is also asked as a fight.
QUESTIONS, FEWER_QUESTIONS = 240, 40
NUMBERS = [-3, -1, 0, 1, 2, 3, 4, 5, 7, 10, 13, 18, 25]
BY_TYPE = {
    "flag": [False, True],
    "number": ["0", "1/4", "1/2", "1", "12", "45", "130"],
    "dice": ["1", "5", "7", "d4", "d6", "d12", "d20", "2d6", "d8 + 3"],
    "list of whole": [[], [1], [2, 1], [1, 3], [6, 4, 3], [1, 1, 5]],
}


def values_of(field):
    if field["x-type"] == "whole":
        return [n for n in NUMBERS if field.get("minimum", n) <= n <= field.get("maximum", n)]
    if field["x-type"] in BY_TYPE:
        return BY_TYPE[field["x-type"]]
    if "items" in field:
        names = values_of({"x-type": ""} | field["items"])
        return [names[start::5] for start in range(5)]
    return next(each["enum"] for each in (field, *field.get("anyOf", ())) if "enum" in each)


def questions(record):
    """Options, inputs and whether to fight. The more inputs there are, the fewer are set."""
    rng = random.Random(0)

    def some(values, share):
        drawn = ((name, rng.random(), rng.random()) for name in values)
        return {
            name: values[name][int(which * len(values[name]))]
            for name, whether, which in drawn
            if whether < share or name in ("armor", "weapon")
        }

    for number in range(record["count"]):
        share = min(0.5, 5 / len(record["inputs"])) * (number % 3) / 2 + 0.05
        inputs = some(record["inputs"], share)
        # Steps are refused at any other size.
        inputs |= {k.replace("steps", "size"): "gargantuan" for k in inputs if "_steps" in k}
        yield some(record["options"], 0.5), inputs, number % 8 == 0


def digest(pipeline, inputs, of, is_fight):
    try:
        odds = pipeline.odds(inputs, of=of)
        figures = [dict(odds[name]) for name in of]
        if is_fight:
            fight = pipeline.fight(inputs | {"hp": min(inputs.get("hp", 6), 7)}, rounds=5)
            figures += [{"mean": fight.mean}, dict(fight.endings), dict(fight.ends_on)]
        text = repr([sorted(f"{k}: {v}" for k, v in each.items() if v) for each in figures])
    except rulelang.LimitError:
        raise
    except rulelang.RuleError as error:
        text = type(error).__name__
    return hashlib.sha256(text.encode()).hexdigest()[:6]


def digests(rules, procedure, record):
    for options, inputs, is_fight in questions(record):
        pipeline = rules.with_options(options)[procedure]
        found = digest(pipeline, inputs, record["of"], is_fight and procedure == "attack")
        yield found, options | inputs


def modifiers_of(name, procedure):
    block = re.search(rf"(?ms)^procedure {procedure}\b.*?(?=^\w|\Z)", bundled_source(name).text)
    return re.findall(r"(?m)^ +modifier (\w+)", block[0])


def record_of(rules, procedure):
    pipeline = rules[procedure]
    options = {name: slot.type for name, slot in rules.program.options.items()}
    record = {
        "count": QUESTIONS if procedure == "attack" else FEWER_QUESTIONS,
        "options": {
            name: [member.key for member in found.members] or BY_TYPE.get(found.form, [0, 1, 3])
            for name, found in options.items()
        },
        "inputs": {k: values_of(field) for k, field in pipeline.schema()["properties"].items()},
        "of": list(pipeline.outputs),
        "steps": [step.name for step in pipeline.steps],
        "modifiers": modifiers_of(rules.name, procedure),
    }
    return record | {"digests": " ".join(found for found, _ in digests(rules, procedure, record))}


if __name__ == "__main__":
    lines = [
        f'"{name} {procedure}": {json.dumps(record_of(rules, procedure), separators=",:")}'
        for name in rulelang.bundled()
        for rules in [rulelang.load(name)]
        for procedure in rules
    ]
    print("{\n" + ",\n".join(lines) + "\n}")
