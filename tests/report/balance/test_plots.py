import os
import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib
import pytest
from balance_rules import BLOW, GAMBLE, HOSTILE
from click.testing import CliRunner
from matplotlib.figure import Figure

from rulelang.cli.group import cli


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"blow": BLOW, "gamble": GAMBLE, "hostile": HOSTILE}.items():
        (tmp_path / f"{name}.rules").write_text(text, "utf-8")


@pytest.fixture
def draw(monkeypatch):
    """Runs a command, and gives the figure that it saved."""
    saved, save = [], Figure.savefig

    def keep(figure, *args, **options):
        saved.append(figure)
        save(figure, *args, **options)

    def run(line, file="out.svg"):
        result = CliRunner().invoke(cli, [*line.split(), "--plot", file], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return saved.pop()

    monkeypatch.setattr(Figure, "savefig", keep)
    return run


def texts(things):
    return [thing.get_text() for thing in things]


@pytest.mark.parametrize(
    ("form", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("PDF", b"%PDF")]
)
def test_a_distribution_is_the_same_file_each_time(draw, form, start):
    figure = draw("odds blow.rules --of taken", f"a.{form}")
    assert [bar.get_height() for bar in figure.axes[0].patches] == [0.5, 0.25, 0.25]
    assert texts(figure.texts)[:2] == ["taken: What got through", "Blow: blow"]
    draw("odds blow.rules --of taken", f"b.{form}")
    assert Path(f"a.{form}").read_bytes() == Path(f"b.{form}").read_bytes()
    assert Path(f"a.{form}").read_bytes().startswith(start)


def test_a_few_distributions_are_at_least_curves(draw):
    (axes,) = draw("odds blow.rules --by armor=bare,chain_mail --of taken").axes
    assert [list(line.get_ydata()) for line in axes.lines] == [
        [1, 1, 0.75, 0.5, 0.25],
        [1, 0.5, 0.25, 0, 0],
    ]
    assert texts(axes.get_legend().texts) == ["Bare (mean 2.50)", "Chain Mail (mean 0.75)"]


def test_fights_are_survival_curves(draw):
    (axes,) = draw("fight gamble.rules --by trap --rounds 2").axes
    assert [list(line.get_ydata()) for line in axes.lines] == [
        [1, 1 / 4, 1 / 16],
        [1, 1 / 4, 1 / 4],
    ]
    assert texts(axes.get_legend().texts) == ["no (mean 1.33)", "yes (endless)"]
    endings = draw("fight gamble.rules").axes[0]
    assert [bar.get_width() for bar in endings.patches] == [1 / 3, 2 / 3]


def test_a_grid_is_a_heat_map_with_its_gaps_named(draw):
    figure = draw("fight blow.rules --by charge --by armor")
    axes = figure.axes[0]
    assert texts(axes.texts) == ["1.25", "3.00", "endless", "1.25", "3.00", "refused"]
    assert texts(axes.get_xticklabels()) == ["Bare", "Chain Mail", "Plate"]
    assert (axes.get_ylabel(), axes.get_xlabel()) == ("charge", "armor")
    assert "No charging in plate." in texts(figure.texts)[2]


def test_a_numeric_axis_is_a_line(draw):
    (axes,) = draw("odds blow.rules armor=bare --by bonus=9..0 --of taken").axes
    assert axes.lines[0].get_xydata().tolist() == [[n, n + 2.5] for n in range(10)]


def test_a_simulation_is_labelled(draw):
    footer = texts(draw("odds blow.rules --of taken --trials 10000 --seed 5").texts)[2]
    assert "10,000 trials, --seed 5" in footer
    assert "±0.98%" in footer


@pytest.mark.parametrize(
    "line",
    [
        "odds hostile.rules --of word",
        r"odds hostile.rules --by note=_a,$\oops{$ --of loss",
        r"fight hostile.rules --by note=_a,$\oops{$ --by sign=1,2",
    ],
)
def test_dollar_signs_are_not_mathematics(draw, line):
    draw(line)
    picture = Path("out.svg").read_text("utf-8")
    assert "$\\oops{$" in picture
    assert "\x1b" not in picture


@pytest.mark.parametrize(
    ("line", "title"),
    [
        ("fight gamble.rules state=1", "Chance that the fight is still going"),
        ("fight blow.rules armor=plate --by hp=1,2 --by size", "Mean rounds, by hp and size"),
        (
            "fight gamble.rules pace=0.001 --rounds 900 --limit weight_digits=99 --exact --by trap",
            "Mean",
        ),
        ("odds blow.rules armor=plate --of taken", "taken"),
        ("odds blow.rules --by bonus=1..60 --by size --of taken", "Mean taken"),
    ],
)
def test_odd_answers_are_still_drawn(draw, line, title):
    assert texts(draw(line).texts)[0].startswith(title)


def test_without_matplotlib(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    result = CliRunner().invoke(cli, "odds blow.rules --plot a.png")
    assert (result.exit_code, result.stdout) == (1, "")
    assert 'pip install ".[plot]"' in result.stderr


@pytest.mark.parametrize(
    "others", ["--of taken", "--of taken --stat mean", "--by charge --of hurt"]
)
def test_long_labels_keep_the_part_that_differs(draw, others):
    lists = ",".join(f"[{'0,' * 30}{n}{',0' * 30}]" for n in (7, 8))
    axes = draw(f"odds blow.rules --by extra={lists} {others}").axes[0]
    labels = texts(axes.get_legend().texts if axes.get_legend() else axes.get_yticklabels())
    assert ", 7," in labels[0] and ", 8," in labels[1]


def plot_afresh(text, **variables):
    """In a process of its own, as matplotlib reads its surroundings only once."""
    Path("mine.rules").write_text(text, "utf-8")
    line = [sys.executable, "-m", "rulelang", "odds", "mine.rules", "--plot", "out.svg"]
    done = subprocess.run(line, capture_output=True, encoding="utf-8", env=os.environ | variables)
    assert done.returncode == 0, done.stderr
    return done.stderr, Path("out.svg").read_text("utf-8")


def test_a_notebooks_backend_is_ignored():
    errors, picture = plot_afresh(BLOW, MPLBACKEND="module://matplotlib_inline.backend_inline")
    assert not errors and "<svg" in picture


@pytest.mark.skipif(sys.platform != "linux", reason="installs a font in Linux's way")
def test_letters_come_from_any_installed_font(tmp_path):
    # Of matplotlib's own fonts, this one has a watch and the usual one doesn't.
    fonts = tmp_path / "share" / "fonts"
    fonts.mkdir(parents=True)
    shutil.copy(Path(matplotlib.get_data_path(), "fonts/ttf/STIXGeneral.ttf"), fonts)
    (fonts / "broken.ttf").write_text("not a font")
    text = BLOW.replace('"Blow"', '"\N{WATCH} \U0010fffd"')
    errors, _ = plot_afresh(text, XDG_DATA_HOME=str(fonts.parent), PYTHONIOENCODING="utf-8")
    assert errors.strip().splitlines() == [
        "warning: The picture has boxes for `\U0010fffd`, which no installed font has."
    ]


def test_likeliest_values_in_a_heat_map_keep_the_part_that_differs(draw):
    Path("lists.rules").write_text(
        "procedure p:\n  input a = 1\n  input b = no\n  output all: list of whole\n"
        f"  step s:\n    all = [{'0, ' * 20}a{', 0' * 20}]\n"
    )
    cells = texts(draw("odds lists.rules --by b --by a=7,8").axes[0].texts)
    assert ["7" in cell for cell in cells] == [True, False] * 2


@pytest.mark.parametrize("line", ["odds blow.rules damage=4 --of taken", "fight gamble.rules"])
def test_no_scale_goes_past_certainty(draw, line):
    scales = [axis for axes in draw(line).axes for axis in (axes.xaxis, axes.yaxis)]
    marks = [text for axis in scales for text in texts(axis.get_ticklabels()) if "%" in text]
    assert max(float(text[:-1]) for text in marks) == 100
