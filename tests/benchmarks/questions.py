"""Large questions through the command, under default settings, beside a cold `resolve`."""

from pathlib import Path

import tables
from commands import RULELANG, Shell, scratch_shell
from timing import Failed, Plan

FILES = sorted((Path(__file__).parent / "large_questions").glob("*.rules"))
RESOLVE = (*RULELANG, "resolve", "armor-value", "--rolled", "attack_roll=15", "--seed", "7")
GRID = ("armor-value", "--by", "weapon", "--by", "armor")
#: Each name, with the command's arguments. A file is asked for whatever it declares.
QUESTIONS = [
    *(
        (path.stem, (verb, str(path)))
        for verb, declaration in (("odds", "  output "), ("fight", "  until "))
        for path in FILES
        if declaration in path.read_text("utf-8")
    ),
    ("armor-value's grid", ("odds", *GRID, "--of", "taken")),
    ("armor-value's grid", ("fight", *GRID)),
]


def method(shell: Shell, words: tuple[str, ...]) -> str:
    done = shell.run([*RULELANG, *words])
    if done.returncode:
        if not done.stderr.startswith("error:"):
            raise Failed(f"`{' '.join(words)}` failed:\n{done.stderr}")
        return "refused"
    if "Simulation" in done.stdout:
        return "simulated"
    return "exact" if words[0] == "odds" else "exact or within 1e-9"


def report(plan: Plan) -> None:
    if not (wanted := [(name, words) for name, words in QUESTIONS if plan.wants(name)]):
        return
    tables.heading("Large questions")
    rows: dict[str, list[str]] = {}
    with scratch_shell() as shell:
        base = shell.best_time(RESOLVE, plan)
        for name, words in wanted:
            row = rows.setdefault(f"`{words[0]}`, {method(shell, words)}", [])
            seconds = shell.best_time([*RULELANG, *words], plan, check=False)
            row.append(f"{name} {tables.times(seconds / base)}")
    tables.header("Answer", f"Time, to a cold `resolve` of {tables.duration(base)}")
    for answer, cells in rows.items():
        tables.row(answer, ", ".join(cells))
