"""Sorting a comparison, showing fields beside it, and where its rows change places."""

import pytest
from commands import ask

SHOP = """
kind armor:
  soak: whole
  share: number = 1
  cost: whole

armor:
  | name    | soak | share | cost |
  | Padding | 0    | 1/2   | 5    |
  | Bare    | 0    |       | 0    |
  | Mail    | 3    |       | 75   |

procedure blow:
  input armor = bare
  input damage = 8
  track hp = 8
  output taken: number = 0
  until hp <= 0
  step strike:
    require damage < 100 or armor is not bare else "Too much."
    taken = max(0, damage * armor.share - armor.soak)
    hp -= round_down(taken)
"""
FILES = {"shop": SHOP, "dear": SHOP.replace("| 75 ", "| 90 ").replace("| 3 ", "| 1 ")}
pytestmark = pytest.mark.usefixtures("files")


def test_one_axis_is_sorted_with_its_fields():
    found = ask("odds shop.rules --by armor --stat mean --sort --show armor.cost").table()
    assert found == [
        ["armor", "armor.cost", "mean taken"],
        *(["Bare", "0", "8"], ["Mail", "75", "5"], ["Padding", "5", "4"]),
    ]


def test_a_number_across_keeps_its_order():
    found = ask("odds shop.rules --by armor --by damage=4,12 --sort").table()
    assert found == [
        ["armor", "4", "12"],
        *(["Bare", "4", "12"], ["Mail", "1", "9"], ["Padding", "2", "6"]),
    ]


def test_endless_is_highest_and_a_gap_is_lowest():
    found = ask("fight shop.rules damage=2 --by armor --stat mean --sort").table()
    assert found[1:] == [["Mail", "endless"], ["Padding", "8"], ["Bare", "4"]]
    found = ask("odds shop.rules damage=100 --by armor --stat mean --sort").table()
    assert [row[1] for row in found[1:]] == ["97", "50", "refused"]


def test_sorted_json_keeps_each_answer_with_its_labels():
    found = ask("odds shop.rules dear.rules --by armor --sort --show armor.cost").data()
    rulesets, armors = (axis["labels"] for axis in found["axes"])
    assert (rulesets, armors) == (["dear.rules", "shop.rules"], ["Bare", "Mail", "Padding"])
    for result in found["results"]:
        assert result["ruleset"] == rulesets[result["at"][0]]
        assert result["inputs"]["armor"] == armors[result["at"][1]].lower()
    assert [each["shown"]["armor.cost"] for each in found["results"]] == [0, 90, 5, 0, 75, 5]


def test_a_field_goes_where_it_varies():
    across = ask("odds shop.rules --by damage=4,6 --by armor --show armor.cost").rows()
    assert "armor.cost 5 0 75" in across
    both = ask("odds shop.rules dear.rules --by armor --show armor.cost").rows()
    assert {"shop.rules 5 0 75", "dear.rules 5 0 90"} <= set(both)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        # Half of the damage, and 3 less than it, are equal at 6.
        ("--by armor --by damage=4..8", "Mail rises above Padding between damage 5 and 7."),
        ("--by damage=8,4 --by armor", "Mail rises above Padding between damage 4 and 8."),
        ("--by armor --by damage=1..6", None),
    ],
)
def test_it_says_where_rows_change_places(line, said):
    found = [row for row in ask(f"odds shop.rules {line}").rows() if "rises" in row]
    assert found == [said] * bool(said)


def test_luck_is_not_taken_for_a_change_of_places():
    line = "odds armor-value --of hit --by armor=leather,padded,cord,ring_mail --by hp=1..9"
    assert "rises" not in ask(f"{line} --trials 20 --seed 1").text()


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("--by armor --show armor.cots", 1, "Did you mean `cost`?"),
        ("--by armor --show armr.cost", 1, "Did you mean `armor`?"),
        ("--by armor --show damage.cost", 1, "has no such field"),
        ("--sort", 2, "go with --by"),
    ],
)
def test_mistakes(line, status, message):
    assert message in ask(f"odds shop.rules {line}").error(status)
