"""The schema and the pipeline agree at the edges of what they allow."""

import json
import math

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rulelang

TYPES = """
choice place: head, body
kind armor:
  soak: number from 1/3 = 1
armor hide like plain
armor plain:
  soak = 2
"""


def verdicts(declaration, values, limits=None):
    """For each value, whether the schema allows it and whether the pipeline takes it."""
    text = f"{TYPES}procedure p:\n  track x{declaration}"
    pipeline = rulelang.loads(text, limits=limits).default
    schema = json.loads(json.dumps(pipeline.schema(), allow_nan=False))
    found = []
    for value in values(schema["properties"]["x"]) if callable(values) else values:
        try:
            is_taken = bool(pipeline.resolve({"x": value}))
        except rulelang.RuleError:
            is_taken = False
        found.append((jsonschema.Draft202012Validator(schema).is_valid({"x": value}), is_taken))
    return found


YES, NO = (True, True), (False, False)


@settings(max_examples=60)
@given(st.fractions(-(10**9), 10**9, max_denominator=10**6), st.sampled_from(["from", "to"]))
def test_a_bound_is_allowed_and_the_next_number_is_not(bound, word):
    key, outward = ("minimum", -1) if word == "from" else ("maximum", 1)

    def numbers(schema):
        return [schema[key], math.nextafter(schema[key], outward * math.inf)]

    def wholes(schema):
        return [schema[key], schema[key] + outward]

    assert verdicts(f": number {word} {bound}", numbers) == [YES, NO]
    assert verdicts(f": whole {word} {bound}", wholes) == [YES, NO]


@pytest.mark.parametrize(
    ("declaration", "allowed", "refused"),
    [
        (": number from 1/3", 0.33333333333333337, 0.3333333333333333),
        (": number to 10%", 0.1, 0.10000000000000002),
        (": list of number from 1/3", [0.33333333333333337], [0.3333333333333333]),
        (": armor", {"soak": 0.33333333333333337}, {"soak": 0.3333333333333333}),
        (": armor per place", {"soak": 1}, {"soak": 0}),
        (": whole per place per place", 1, 0.5),
        (": list of flag", [True] * 20, [True] * 21),
        (": text", "a" * 20, "a" * 21),
        (" = die(place)", "die(place)", 1),
        (f": number from {10**400}/3", 10**400 // 3 + 1, 10**400 // 3),
    ],
    ids=lambda value: str(value)[:30],
)
def test_edges(declaration, allowed, refused):
    limits = rulelang.Limits(list_length=20, digits=500)
    assert verdicts(declaration, [allowed, refused], limits) == [YES, NO]
