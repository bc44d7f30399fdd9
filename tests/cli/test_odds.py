import os
import signal
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from balance_rules import BLOW, HOSTILE, VARIANT
from click.testing import CliRunner
from commands import ask
from markdown_it import MarkdownIt

from rulelang.cli.group import cli

COMMAND = [sys.executable, "-m", "rulelang", "odds"]
FILES = {"blow": BLOW, "variant": VARIANT, "hostile": HOSTILE}
pytestmark = pytest.mark.usefixtures("files")


def odds(line, status=0):
    return ask(f"odds {line}").run(status=status)


def rows(line):
    return ask(f"odds {line}").rows()


def table(line):
    return ask(f"odds {line}").table()


def results(line):
    return ask(f"odds {line}").data()["results"]


def test_a_distribution():
    # A d4 less 2 is 0, 0, 1 or 2. Its variance is 5/4 - 9/16 = 11/16.
    assert rows("blow.rules --of taken")[2:] == [
        "taken: What got through",
        "mean 0.75, spread 0.83, median 0",
        "value chance at least bars: chance",
        "0 50.00% 100%",
        "1 25.00% 50.00%",
        "2 25.00% 25.00%",
    ]
    assert "2 1/4 1/4" in rows("blow.rules --of taken --exact")
    assert "taken is always 2" in rows("blow.rules --rolled blow=4")
    assert {"yes 50.00%", "large 50.00%"} <= set(rows("blow.rules --of hurt,felt"))


def test_a_long_distribution_is_shortened_and_still_adds_up():
    line = "blow.rules armor=bare damage=100d6 --of taken"
    text = odds(f"{line} --exact --format markdown").stdout
    body = [row.replace("|", "").split() for row in text.splitlines() if "|" in row][2:]
    assert 10 < len(body) <= 45
    assert (body[0][0], body[-1][2]) == ("100", "600")
    assert sum(Fraction(row[-2]) for row in body) == 1
    assert "600 <0.01% <0.01%" in rows(f"{line} --all")


def test_a_long_thin_tail_is_one_row():
    # Five sixes in a row are 1 in 7,776, and six are 1 in 46,656.
    Path("tail.rules").write_text(
        "procedure p:\n  output sixes = 0\n  step s:\n"
        "    sixes = round_down(roll(explode(d6, 20)) / 6)"
    )
    assert [row.rsplit(" ", 2)[0] for row in rows("tail.rules")[-2:]] == ["5", "6 to 21"]
    assert rows("tail.rules --all")[-1] == "21 <0.01% <0.01%"


def test_json_has_exact_strings_and_the_whole_question():
    (found,) = results("blow.rules least=1 --of taken --of felt")
    assert (found["ruleset"], found["options"]) == ("blow.rules", {"least": 1})
    assert found["inputs"]["armor"] == "chain_mail"
    assert found["outputs"] == {
        "taken": {"mean": "5/4", "distribution": [[1, "3/4"], [2, "1/4"]]},
        "felt": {"mean": None, "distribution": [["large", "1"]]},
    }


@pytest.mark.parametrize(
    ("stat", "figure"),
    [
        *[("mean", "3/4"), ("median", "0"), ("p51", "1"), ("p75.5", "2"), ("min", "0")],
        *[("max", "2"), ("mode", "0"), ("zero", "1/2"), ("is=1", "1/4"), ("at-most=1", "3/4")],
        *[("at-least=2", "1/4"), ("at_least_2", "1/4"), (">=0.5", "1/2"), ("at-least=-1", "1")],
    ],
)
def test_statistics(stat, figure):
    assert table(f"blow.rules --of taken --stat {stat} --exact")[1] == [figure]
    (found,) = results(f"blow.rules --of taken --stat {stat}")[0]["stats"]
    assert (found["output"], str(found["value"])) == ("taken", figure)


def test_outputs_that_are_not_numbers_are_compared_by_their_chances():
    assert table("blow.rules --by armor=bare,plate --of hurt,felt") == [
        ["armor", "chance of hurt", "chance that felt is small", "chance that felt is large"],
        ["Bare", "1", "0", "1"],
        ["Plate", "0", "1", "0"],
    ]
    assert table("blow.rules --of felt --stat is=Large")[1] == ["0.5"]
    assert table("hostile.rules --stat zero")[0] == [
        f"chance that {name} is 0" for name in ("hp", "loss", "part")
    ]


def test_a_grid_with_refused_and_missing_cells():
    line = "blow.rules variant.rules --by armor charge=yes --of taken"
    assert rows(line)[4:] == [
        "ruleset Bare Chain Mail Plate Bark",
        "blow.rules 2.50 0.75 refused n/a",
        "variant.rules 2.50 0.75 refused 1.50",
        "",
        "refused: No charging in plate.",
        "n/a: blow.rules has no armor called bark.",
    ]
    assert table(line)[1] == ["blow.rules", "2.5", "0.75", "refused", "n/a"]
    found = results(line)
    assert (found[2]["refused"], found[2]["at"]) == ("No charging in plate.", [0, 2])
    assert (found[3]["inputs"]["armor"], "missing" in found[3]) == ("bark", True)


def test_outputs_that_only_some_have_are_left_out_with_a_note():
    assert rows("blow.rules variant.rules")[-1].endswith("have them: `lucky`.")
    # No track is compared unless it is named, so none is missed.
    Path("more.rules").write_text(BLOW.replace("  track hp", "  track mana = 1\n  track hp"))
    assert "Left out" not in odds("blow.rules more.rules").stdout


def test_a_wide_grid_fits_80_columns_and_loses_nothing():
    line = "blow.rules --by armor --by bonus=0..40 --of taken"
    assert max(map(len, odds(line).stdout.splitlines())) <= 80
    bare = [figure for row in rows(line) if row.startswith("Bare") for figure in row.split()[1:]]
    assert bare == [f"{bonus + 2.5:.2f}" for bonus in range(41)]


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("blow.rules --of takn --by armor", 1, "Did you mean `taken`"),
        ("blow.rules --of felt --stat mean", 1, "so it has no mean"),
        ("blow.rules --stat at-least=larg", 1, "Did you mean `large`"),
        ("blow.rules --of taken --stat at-least=large", 1, "Give a number"),
        ("blow.rules taken", 2, "Write `--of taken`"),
        ("blow.rules armor", 2, "`--by armor`"),
        ("blow.rules --armor plate", 2, "`armor=VALUE`"),
        ("blow.rules --of felt --stat is=tiny", 1, "no size called `tiny`"),
        ("blow.rules variant.rules --of lucky", 1, "Only `variant.rules` has the output"),
        ("blow.rules armor=plate charge=yes", 1, "No charging in plate"),
        ("blow.rules --by grade=4..5", 1, "Case 1 of 2: grade = 4"),
        ("blow.rules damage=9d9 --limit work=50", 1, "--trials"),
        ("blow.rules --plot nowhere/a.png", 1, "no folder"),
        ("blow.rules --plot a.bmp", 2, ".png, .svg or .pdf"),
        ("blow.rules --stat meen", 2, "Did you mean `mean`"),
        ("blow.rules --stat p101", 2, "p100"),
        ("blow.rules --stat at-least=1/0", 2, "needs a number"),
        ("blow.rules --by armor --by armor", 2, "twice"),
        ("blow.rules --by armor=", 2, "Expected --by"),
        ("blow.rules armor=chain mail", 2, "quote a value"),
        ("armor=bare", 2, "Name the rules"),
        ("blow.rules --seed 1", 2, "--trials"),
        ("blow.rules --trials 9 --exact", 2, "estimate"),
    ],
)
def test_mistakes(line, status, message):
    result = odds(line, status)
    assert message in " ".join(result.stderr.split())
    assert not result.stdout


@pytest.mark.parametrize("form", ["text", "markdown", "csv", "json"])
@pytest.mark.parametrize("by", ["", "--by note=@a,b|c", "--by note=@a,b|c --by sign=-1..0"])
def test_no_escape_reaches_the_terminal(form, by):
    result = CliRunner().invoke(cli, f"odds hostile.rules {by} --format {form}", color=True)
    assert "oops" in result.stdout
    assert "\x1b]" not in result.output
    assert "\x1b[2J" not in result.output


def test_csv_runs_no_formula_and_keeps_negative_numbers():
    found = table("hostile.rules")
    assert ["word", "'=1+1", "0.75", ""] in found
    assert ["loss", "-6", "0.5", "1"] in found
    assert ["part", "0.333333333333", "0.5", "1"] in found
    grid = table("hostile.rules --by sign=-1,1 --by note=@a,-b --of loss")
    assert grid == [["sign", "'@a", "'-b"], ["-1", "-1.5", "-1.5"], ["1", "1.5", "1.5"]]


def test_markdown_keeps_its_tables():
    text = odds("hostile.rules --of word --format markdown").stdout
    page = MarkdownIt().enable("table").render(text)
    assert page.count("<td") == 4
    assert "| $\\oops{$</td>" in page
    assert "<em>" not in page
    assert "<b>" not in page


def test_a_simulation_says_so_in_every_format_and_repeats_with_its_seed():
    line = "blow.rules --of taken --trials 500"
    (found,) = results(line)
    line += f" --seed {found['simulation']['seed']}"
    assert results(line) == [found]
    assert results(f"{line} --by armor")[1]["outputs"] == found["outputs"]
    line = "blow.rules --of taken --trials 500 --seed 7"
    # The spread is 0.83, so the margin is near 1.96 * 0.83 / sqrt(500).
    assert results(line)[0]["outputs"]["taken"]["margin"] == pytest.approx(0.073, abs=0.005)
    for form in ("text", "markdown"):
        text = odds(f"{line} --format {form}").stdout
        assert "Simulation, not exact: 500 trials, --seed 7." in text
        assert "±0.07" in text
    header, first, *_ = table(line)
    assert (header[3], first[-2:]) == ("chance margin", ["500", "7"])


@pytest.mark.parametrize("extra", ["", "--trials 50 --seed 1", "--by size --plot a.svg"])
def test_numbers_too_large_for_a_float(extra):
    line = f"blow.rules --limit digits=900 share=1{'0' * 400} --of taken {extra}"
    assert "e+400" in odds(line).stdout


def test_bars_in_a_locale_without_blocks():
    done = subprocess.run(
        [*COMMAND, "blow.rules", "--trials", "99"],
        env=os.environ | {"PYTHONIOENCODING": "iso8859-5"},
        capture_output=True,
        check=True,
    )
    text = done.stdout.decode("ascii")
    assert "####" in text
    assert "+/-" in text
    assert "\\" not in text
    assert not done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar_and_ctrl_c_ends_cleanly():
    screen, terminal = os.openpty()
    with subprocess.Popen(
        [*COMMAND, "blow.rules", "--trials", "1000000000"],
        env=os.environ | {"TERM": "xterm"},
        stdout=subprocess.PIPE,
        stderr=terminal,
        # A test run in the background would pass on its deafness to Ctrl-C.
    ) as process:
        os.close(terminal)
        seen = b""
        while b"Rolling" not in seen:
            seen += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        while b"Stopped." not in seen:
            seen += os.read(screen, 4096)
        assert (process.stdout.read(), process.wait()) == (b"", 130)
    os.close(screen)
    show_cursor, hide_cursor = b"\x1b[?25h", b"\x1b[?25l"
    assert seen.rindex(show_cursor) > seen.rindex(hide_cursor)
    assert b"Traceback" not in seen


SHIELDED = """extends "./blow.rules"
option spikes = 0
change procedure blow:
  input shield = yes
  step block after strike:
    parry = roll(d2)
    taken = spikes when shield and parry == 2
"""


@pytest.mark.parametrize(
    ("words", "means"),
    [
        # The base takes 3/4, and a shield puts `spikes` in place of that half of the time.
        ("shield=no", ["3/4", "3/4"]),
        ("spikes=2", ["3/4", "11/8"]),
        ("--rolled parry=2", ["3/4", "0"]),
        ("--by shield", ["3/4", "3/4", "3/4", "3/8"]),
    ],
)
def test_a_name_that_only_a_house_rule_has_applies_to_it(tmp_path, words, means):
    (tmp_path / "house.rules").write_text(SHIELDED, "utf-8")
    line, name = f"blow.rules house.rules --of taken {words}", words.split()[-1].split("=")[0]
    found = results(line)
    assert [result["outputs"]["taken"]["mean"] for result in found] == means
    assert (found[0]["ignored"], found[-1].get("ignored")) == ([name], None)
    note = f"`{name}` applies only to `house.rules`, as `blow.rules` has nothing of that name."
    assert note in " ".join(rows(line))
    assert note in odds(f"{line} --format csv").stderr


def test_a_roll_that_no_ruleset_has_is_an_error():
    assert "parry" in odds("blow.rules variant.rules --rolled parry=2", 1).stderr


@pytest.mark.parametrize("form", ["csv", "markdown"])
def test_files_are_utf_8_whatever_the_locale(tmp_path, form):
    (tmp_path / "a.rules").write_text(BLOW.replace("Bare", "Голый"), "utf-8")
    done = subprocess.run(
        [*COMMAND, "a.rules", "--by", "armor", "--format", form],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        check=True,
    )
    assert "Голый" in done.stdout.decode("utf-8")


@pytest.mark.parametrize(
    ("stat", "chance"),
    [
        ("at-least=medium", "1/2"),
        ("at-least=small", "1"),
        ("at-most=medium", "1/2"),
        ("at-most=large", "1"),
    ],
)
def test_a_choice_is_ordered(stat, chance):
    # It is large on a 3 or 4, and small otherwise.
    (result,) = results(f"blow.rules --of felt --stat {stat}")
    assert result["stats"][0]["value"] == chance


def test_a_value_for_each_member_is_shown_by_how_it_differs():
    path = Path(__file__).parents[2] / "docs/cookbook/hit-locations.rules"
    Path("places.rules").write_bytes(path.read_bytes())
    for form in ("text", "markdown"):
        said = " ".join(odds(f"places.rules --of hp --format {form}").stdout.split())
        assert "left_leg = 5, abdomen = 6" in said.replace("\\", "")
    # The head is 2 faces of the d20, and one face of the d8 leaves 4 of its 5 hit points.
    assert {"head = 4 1.25%", "the likeliest 37.50%"} <= set(rows("places.rules --of hp"))
    grid = odds("places.rules --of hp --by armor=0,3 --by damage=4,8").stdout.splitlines()
    assert max(map(len, grid)) <= 80
    assert [line.split()[0] for line in grid if "right_leg" in line] == ["0", "3"]
    assert table("places.rules --of hp")[1][1].startswith("[right_leg = 0, left_leg = 5, abdomen")


@pytest.mark.parametrize("axes", ["--by {}", "--by {} --by charge", "--by charge --by {}"])
@pytest.mark.parametrize("length", [12, 60])
def test_long_labels_keep_the_part_that_differs(axes, length):
    lists = ",".join(f"[{'0,' * length}{n}{',0' * length}]" for n in (777, 888))
    lines = odds(f"blow.rules --of hurt {axes.format(f'extra={lists}')}").stdout.splitlines()
    assert max(map(len, lines)) <= 80
    assert all(any(n in line for line in lines) for n in ("777", "888"))


def test_a_drawn_seed_survives_a_spreadsheet():
    for _ in range(20):
        seed = table("blow.rules --of taken --trials 2")[1][-1]
        assert f"{float(seed):.11g}" == seed
