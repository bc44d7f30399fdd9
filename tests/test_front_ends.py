"""The commands, `serve`, the workbench and `diff` give the same answer to the same question."""

import json
import re
from fractions import Fraction
from pathlib import Path

import pytest
from balance_rules import BLOW, GAMBLE
from click.testing import CliRunner

import rulelang
from rulelang.cli.group import cli
from rulelang.play.cards import CARDS
from rulelang.service import Service
from rulelang.service.methods import METHODS

SOURCE = Path(rulelang.__file__).parent
#: Its outputs have twenty million combinations.
APART = """
procedure attack:
  output a = 0
  output b = 0
  output c = 0
  output e = 0
  step throw:
    a = roll(d100)
    b = roll(d100)
    c = roll(d100)
    e = roll(d20)
"""
HIT_LOCATIONS = (SOURCE.parent / "docs/cookbook/hit-locations.rules").read_text("utf-8")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def serve(text, method, limits=None, **request):
    request |= {"method": method, "text": text, "name": "a.rules"}
    service = Service(limits, methods=METHODS | CARDS)
    reply = json.loads(service.answer(json.dumps(request).encode()))
    return reply.get("result") or reply["error"]


def run(text, name, *words):
    Path("a.rules").write_text(text, "utf-8")
    return CliRunner().invoke(cli, [name, "a.rules", *words], catch_exceptions=False)


def command(text, name, *words):
    return json.loads(run(text, name, *words, "--format", "json").stdout)


def words_for(request):
    settings = request.get("inputs", {}) | request.get("options", {})
    return [
        *(f"{name}={value}" for name, value in settings.items()),
        *(f"--rolled={name}={value}" for name, value in request.get("rolled", {}).items()),
        *(f"--of={name}" for name in request.get("of", ())),
        *([f"--rounds={request['rounds']}"] if "rounds" in request else []),
    ]


@pytest.mark.parametrize(
    ("text", "method", "asked"),
    [
        (APART, "odds", {}),
        (APART, "odds", {"of": ["E", "a", "b", "c"]}),
        (BLOW, "odds", {"inputs": {"Armor": "bare"}, "options": {"least": 2}}),
        (BLOW, "odds", {"rolled": {"blow": "3"}, "of": ["felt"]}),
        (HIT_LOCATIONS, "odds", {"of": ["hp", "place"]}),
        (BLOW, "fight", {"inputs": {"hp": 7}}),
        (BLOW, "fight", {"rolled": {"blow": "3"}, "rounds": 1}),
        (GAMBLE, "fight", {"inputs": {"trap": "yes"}, "rounds": 3}),
    ],
    ids=lambda value: str(value).strip()[:30],
)
def test_serve_gives_what_the_command_gives(text, method, asked):
    assert serve(text, method, **asked) == command(text, method, *words_for(asked))


def test_a_roll_is_the_same_everywhere():
    found = serve(BLOW, "resolve", inputs={"armor": "bare"}, seed=7)
    assert found.pop("short")
    assert found == command(BLOW, "resolve", "armor=bare", "--seed=7")


def test_independent_outputs_are_answered_everywhere():
    (found,) = serve(APART, "odds")["results"]
    assert [each["mean"] for each in found["outputs"].values()] == ["101/2"] * 3 + ["21/2"]
    Path("b.rules").write_text(APART.replace("d20", "d12"))
    (effects,) = command(APART, "diff", "b.rules")["effects"]
    (figure,) = effects["moved"][0]["figures"]
    assert (figure["of"], figure["old"], figure["new"]) == ("e", "21/2", "13/2")


def test_a_grid_has_the_same_figures_everywhere():
    armors = ["bare", "chain_mail", "plate"]
    # A d4 less 0, 2 and 4, and then the same with 1 more damage.
    means = [[str(Fraction(n, 4)) for n in side] for side in ((10, 3, 0), (14, 6, 1))]
    stronger = BLOW.replace("+ bonus", "+ 1 + bonus")
    for text, right in zip((BLOW, stronger), means, strict=True):
        results = command(text, "odds", "--by=armor", "--of=taken", "--stat=mean")["results"]
        assert [each["stats"][0]["value"] for each in results] == right
        asked = {"by": {"armor": None}, "of": ["taken"]}
        assert [cell["figure"] for cell in serve(text, "sweep", **asked)["cells"]] == right
        drawn = [cell["figure"]["size"] for cell in serve(text, "grid_card", **asked)["cells"]]
        assert drawn == [Fraction(mean) for mean in right]

    Path("b.rules").write_text(stronger)
    cases = command(BLOW, "diff", "b.rules")["effects"][0]["moved"]
    moved = {(c["inputs"]["armor"], f["of"]): f for c in cases for f in c["figures"]}
    for side, text, right in zip(("old", "new"), (BLOW, stronger), means, strict=True):
        assert [moved[armor, "taken"][side] for armor in armors] == right
        rounds = serve(text, "sweep", by={"armor": None}, figure="rounds")["cells"]
        assert [moved[a, "fight length"][side] for a in armors] == [c["figure"] for c in rounds]


@pytest.mark.parametrize("damage", ["d4", "3d6", "5d6 - d20"])
def test_the_page_shows_the_figures_that_the_command_prints(damage):
    asked = {"inputs": {"damage": damage, "hp": 30}}
    card = serve(BLOW, "odds_card", of=["taken"], **asked)
    mean, spread = (each["figures"][0]["text"] for each in card["headlines"][:2])
    printed = run(BLOW, "odds", *words_for(asked), "--of=taken").stdout
    assert f"mean {mean}, spread {spread.removeprefix('±')}," in printed
    (found,) = command(BLOW, "odds", *words_for(asked), "--of=taken")["results"]
    rows = [[int(row["label"]), row["chances"][0]["exact"]] for row in card["bars"]["exactly"]]
    assert rows == found["outputs"]["taken"]["distribution"]

    card = serve(BLOW, "fight_card", **asked)
    (found,) = command(BLOW, "fight", *words_for(asked), "--rounds=4")["results"]
    assert (card["mean"]["size"], card["median"]["size"]) == (
        float(Fraction(found["mean"])),
        found["median"],
    )
    assert card["going"][4]["size"] == pytest.approx(float(Fraction(found["unfinished"])))


def test_a_limit_on_the_rounds_loses_only_the_rounds_unless_they_were_asked_for():
    limits, words = rulelang.Limits(work=600), ["--limit=work=600"]
    found = serve(GAMBLE, "fight", limits, inputs={"pace": "1/100"})
    assert found == command(GAMBLE, "fight", "pace=1/100", *words)
    assert (found["results"][0]["mean"], found["results"][0]["ends_on"]) == ("400/3", None)
    card = serve(GAMBLE, "fight_card", limits, inputs={"pace": "1/100"})
    assert (card["mean"]["text"], card["median"]["text"], card["going"]) == ("133.33", "?", [])
    assert serve(GAMBLE, "fight", limits, inputs={"pace": "1/100"}, rounds=50)["kind"] == "limit"
    assert run(GAMBLE, "fight", "pace=1/100", "--rounds=50", *words).exit_code == 1


@pytest.mark.parametrize("method", ["odds", "fight"])
def test_a_refusal_is_an_error_unless_it_is_one_cell_of_a_sweep(method):
    inputs = {"armor": "plate", "charge": True}
    assert serve(BLOW, method, inputs=inputs)["kind"] == "refused"
    assert "No charging" in run(BLOW, method, "armor=plate", "charge=yes").stderr
    figure = {"of": ["taken"]} if method == "odds" else {"figure": "rounds"}
    cells = serve(BLOW, "sweep", inputs=inputs, by={"bonus": "0..1"}, **figure)["cells"]
    assert [cell["refused"] for cell in cells] == ["No charging in plate."] * 2


@pytest.mark.parametrize("method", ["odds", "fight"])
def test_the_inputs_that_are_reported_give_the_same_answer(method):
    found = serve(HIT_LOCATIONS, method, inputs={"damage": "2d6", "armor": 0, "hp": 2})
    assert serve(HIT_LOCATIONS, method, inputs=found["results"][0]["inputs"]) == found


def test_the_page_knows_no_name_from_the_bundled_rules():
    names = {
        key
        for rules in map(rulelang.load, rulelang.bundled())
        for key in (rules.name, rules.default.name, *rules.default.inputs, *rules.default.outputs)
    }
    for script in (SOURCE / "play" / "page").glob("*.js"):
        assert not names & set(re.findall(r'"([\w-]+)"', script.read_text("utf-8"))), script.name
