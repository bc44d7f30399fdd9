"""The docs' host for Pyodide, in each browser, with the code that an export has."""

import shutil
from pathlib import Path

import pytest
import workbenches

HOSTS = Path(__file__).parents[2] / "docs" / "hosts"


@pytest.mark.parametrize("name", workbenches.BROWSERS)
def test_the_snippet_in_the_docs_plays_a_blow(browsers, running, tmp_path, name):
    address = running(workbenches.exported(tmp_path))
    site = tmp_path / "site"
    snippet = (HOSTS / "README.md").read_text("utf-8").split("```js\n")[1].split("```")[0]
    shutil.copy(HOSTS / "browser.mjs", site)
    (site / "module.mjs").write_text(f"{snippet}\nexport {{ ask, run }};")
    (site / "host.html").write_text("<!doctype html><title>host</title>")
    page = running(browsers(name).new_context()).new_page()
    page.goto(f"{address}host.html")
    found = page.evaluate(
        """async () => {
          const faces = ["15", "5", "4", "yes"];
          window.prompt = () => faces.shift();
          const { ask, run } = await import(new URL("module.mjs", location.href).href);
          const odds = ask({ method: "odds", ruleset: "armor-die", of: ["hit"], decimals: true });
          try {
            ask({ method: "resolve", ruleset: "armor-die", inputs: { armor: "x" } });
          } catch ({ cause }) {
            const { mean } = odds.results[0].outputs.hit.decimals;
            return [run.state.hp, mean, cause.diagnostics[0].name];
          }
        }"""
    )
    # Two hit points make the 4 into leather's 6. A d20 reaches 10 on 11 faces.
    assert found == [18, 0.55, "armor"]
