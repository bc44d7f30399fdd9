"""What `load` says of a name that leads nowhere."""

import pytest

import rulelang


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
