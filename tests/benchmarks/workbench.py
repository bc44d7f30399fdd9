"""Times the workbench from a keystroke in armor-value to new odds on the screen.

    RULELANG_PYODIDE=node_modules/pyodide python tests/benchmarks/workbench.py

It needs what the browser tests need: see .ci/browser. The page keeps the time itself.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
import workbenches

KEYSTROKES = 21
MEAN = "#odds .headline strong"
WATCH = """(mean) => {
    const figure = () => document.querySelector(mean).textContent;
    const before = figure();
    let pressed;
    addEventListener("keydown", (event) => (pressed = event.timeStamp), { once: true });
    window.taken = new Promise((resolve) => {
        const watcher = new MutationObserver(() => {
            if (figure() === before) return;
            watcher.disconnect();
            requestAnimationFrame(() => resolve(performance.now() - pressed));
        });
        watcher.observe(document.getElementById("odds"), { childList: true, subtree: true });
    });
}"""


def measure(browser, address):
    """Seconds to the first odds, and milliseconds for each keystroke."""
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.set_default_timeout(120_000)
    started = time.perf_counter()
    page.goto(address)
    page.wait_for_selector(MEAN)
    loading = time.perf_counter() - started
    times, old = [], "5"
    for number in range(KEYSTROKES):
        # New text each time, so that no answer comes from a cache. The next key is pressed while
        # the fight, the heat map and the examples of the last are still being worked out.
        workbenches.select(page, "", after='ruleset "')
        page.keyboard.insert_text("x")
        page.wait_for_selector("#odds[aria-busy=false]")
        workbenches.select(page, old, after="| Chain Mail      | ")
        page.evaluate(WATCH, MEAN)
        page.keyboard.press(old := "6789"[number % 4])
        times.append(page.evaluate("window.taken"))
    page.close()
    return loading, times


def main():
    if not workbenches.PYODIDE:
        sys.exit(__doc__)
    with workbenches.browsers() as named, tempfile.TemporaryDirectory() as folder:
        forms = {"local": workbenches.local(), "exported": workbenches.exported(Path(folder))}
        for name, form in forms.items():
            with form as address:
                loading, times = measure(named("chromium"), address)
            print(
                f"The {name} page has its first odds in {loading:.1f} s, and new ones "
                f"{statistics.median(times):.0f} ms after a key ({max(times):.0f} ms at worst)."
            )


if __name__ == "__main__":
    main()
