"""Finding rules and their bases by name."""

import pytest

import rulelang
from rulelang.loader import bundled_source


@pytest.mark.parametrize(
    ("asked", "offered"),
    [
        ("armor_die", ["`armor-die`", "`armor-dice.rules`"]),
        ("armor-die.rules", ["`armor-die`"]),
        ("armor-dice", ["`armor-dice.rules`"]),
    ],
)
def test_bundled_rules_and_files_nearby_are_offered_together(tmp_path, monkeypatch, asked, offered):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "armor-dice.rules").touch()
    with pytest.raises(rulelang.RuleError) as raised:
        rulelang.load(asked)
    assert raised.value.diagnostics[0].hint == f"Did you mean {' or '.join(offered)}?"


def test_a_bundled_base_is_parsed_once_but_counts_in_every_load():
    house = 'extends "armor-die"\n'
    assert rulelang.loads(house).documents[0] is rulelang.loads(house).documents[0]
    size = len(bundled_source("armor-die").text) + len(house)
    limits = rulelang.Limits(file_size=size, tokens=5000)
    for _ in range(2):
        rulelang.loads(house, limits=limits)
        with pytest.raises(rulelang.LimitError, match="file_size"):
            rulelang.loads(house + "\n", limits=limits)


def test_the_tokens_of_a_bundled_base_count_with_those_of_the_file():
    limits, notes = rulelang.Limits(tokens=5000), "#\n" * 2400
    rulelang.loads(notes, limits=limits)
    for _ in range(2):
        rulelang.loads('extends "armor-die"\n', limits=limits)
        with pytest.raises(rulelang.LimitError, match="tokens"):
            rulelang.loads('extends "armor-die"\n' + notes, limits=limits)
