import json
import subprocess
import sys
import zipfile

import pytest
from click.testing import CliRunner

from rulelang.cli.group import cli


def play(*arguments):
    return CliRunner().invoke(cli, ["play", *map(str, arguments)], catch_exceptions=False)


def test_the_site_carries_all_the_code_and_only_the_rules_that_it_needs(house, tmp_path):
    house.with_name("secret.rules").write_text("# the dragon's weakness")
    site = tmp_path / "deep" / "site"
    assert play(house, "--export", site).exit_code == 0
    published = b"".join(file.read_bytes() for file in site.iterdir())
    assert b"weakness" not in published and str(tmp_path).encode() not in published

    with zipfile.ZipFile(site / "rulelang.zip") as code:
        assert {"licences/lark/LICENSE", "licences/attrs/LICENSE"} <= set(code.namelist())
        code.extractall(tmp_path / "code")
    file = json.loads((site / "workbench.json").read_text())["file"]
    request = {"method": "odds"} | {field: file[field] for field in ("name", "text", "bases")}
    script = (
        "from rulelang.play.methods import PAGE_METHODS; from rulelang.service import Service;"
        "print(Service(methods=PAGE_METHODS).answer(input().encode()))"
    )
    # -S hides every installed package, as Pyodide has none.
    done = subprocess.run(
        [sys.executable, "-S", "-E", "-c", script],
        input=json.dumps(request),
        cwd=tmp_path / "code",
        capture_output=True,
        text=True,
    )
    assert json.loads(done.stdout)["result"]["results"][0]["outputs"]["taken"]["mean"] == "5/4"


def test_an_export_replaces_an_earlier_one_and_nothing_else(tmp_path):
    (tmp_path / "index.html").write_text("my blog")
    refused = play("--export", tmp_path)
    assert refused.exit_code == 1 and "overwrite" in refused.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["my blog"]

    (tmp_path / "index.html").rename(tmp_path / "blog.html")
    assert play("--export", tmp_path).exit_code == 0
    assert play("armor-die", "--export", tmp_path).exit_code == 0
    assert json.loads((tmp_path / "workbench.json").read_text())["start"] == "armor-die"
    assert (tmp_path / "blog.html").read_text() == "my blog"


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["broken.rules", "--export", "site"], 1, "broken.rules:1"),
        (["armor-valu", "--export", "site"], 1, "Did you mean"),
        (["--export", "site", "--pyodide", "."], 1, "doesn't hold Pyodide"),
        (["--export", "broken.rules/site"], 1, "I can't write"),
        (["--export", "site", "--port", "1"], 2, "takes no --port"),
        (["--pyodide", "."], 2, "goes with --export"),
    ],
)
def test_a_bad_export_writes_nothing(tmp_path, monkeypatch, arguments, status, said):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "broken.rules").write_text("procedure")
    done = play(*arguments)
    assert (done.exit_code, said in done.stderr) == (status, True)
    assert not (tmp_path / "site").exists()


def test_serving_without_the_extra_says_what_to_install(monkeypatch):
    monkeypatch.setattr("rulelang.cli.failures.find_spec", lambda name: None)
    done = play()
    assert done.exit_code == 1 and 'pip install ".[play]"' in done.stderr
