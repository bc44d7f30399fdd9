"""Large questions through the command, under default settings, beside a cold `resolve`."""

from pathlib import Path

import tables
from commands import RULELANG, Shell, scratch_shell
from timing import Failed, Plan

FILES = sorted((Path(__file__).parent / "large_questions").glob("*.rules"))
RESOLVE = (*RULELANG, "resolve", "armor-value", "--rolled", "attack_roll=15", "--seed", "7")
GRID = ("armor-value", "--by", "weapon", "--by", "armor")
#: The arguments of `odds` and of `fight`, where there is a fight.
QUESTIONS = {
    path.stem: ((str(path),), (str(path),) if "  until " in path.read_text("utf-8") else None)
    for path in FILES
} | {"armor-value, every weapon by every armor": ((*GRID, "--of", "taken"), GRID)}


def cell(shell: Shell, words: tuple[str, ...], base: float, plan: Plan) -> str:
    done = shell.run([*RULELANG, *words])
    if done.returncode and not done.stderr.startswith("error:"):
        raise Failed(f"`{' '.join(words)}` failed:\n{done.stderr}")
    if done.returncode:
        method = "refused"
    elif "Simulation" in done.stdout:
        method = "simulation"
    else:
        method = "exact" if words[0] == "odds" else "within 1e-9"
    return f"{tables.times(shell.best_time(done.args, plan, check=False) / base)}, {method}"


def report(plan: Plan) -> None:
    if not (wanted := [name for name in QUESTIONS if plan.wants(name)]):
        return
    tables.heading("Large questions")
    with scratch_shell() as shell:
        base = shell.best_time(RESOLVE, plan)
        print(f"\nA cold `resolve` takes {tables.duration(base)}.")
        tables.header("File", "`odds`", "`fight`")
        for name in wanted:
            asked = zip(("odds", "fight"), QUESTIONS[name], strict=True)
            cells = (cell(shell, (verb, *rest), base, plan) if rest else "" for verb, rest in asked)
            tables.row(name, *cells)
