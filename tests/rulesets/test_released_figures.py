"""House rules stand on the bundled systems, so these give what the last release gave.

To change a figure on purpose, say so in the changelog, and write the record again.
"""

import json
from pathlib import Path

import pytest
from released_figures import digests

import rulelang
from rulelang.loader import bundled_source

RECORDS = json.loads(Path(__file__).with_name("released_figures.json").read_text("utf-8"))


def moved(rules, procedure, record):
    pairs = zip(digests(rules, procedure, record), record["digests"].split(), strict=True)
    return (question for (now, question), released in pairs if now != released)


@pytest.mark.parametrize("key", RECORDS)
def test_the_figures_are_the_released_ones(key):
    name, procedure = key.split()
    assert list(moved(rulelang.load(name), procedure, RECORDS[key])) == []


@pytest.mark.parametrize("key", RECORDS)
def test_what_a_house_rule_can_name_is_still_there(key):
    name, procedure = key.split()
    record, declared = RECORDS[key], rulelang.load(name).program.declared.procedures[procedure]
    steps = [step.name.spelling for step in declared.steps]
    assert [step for step in steps if step in record["steps"]] == record["steps"]
    assert set(record["modifiers"]) <= set(declared.modifiers)


def test_one_changed_modifier_is_noticed():
    text = bundled_source("armor-value").text
    rules = rulelang.loads(text.replace("needed += 8 when", "needed += 7 when"))
    assert next(moved(rules, "attack", RECORDS["armor-value attack"]))["aim"] == "head"
