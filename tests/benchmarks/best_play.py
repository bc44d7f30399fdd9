"""Checks best play against Storm on the fights of games/small.rules, and races it on the rest.

In a race each side has a process of its own: `python best_play.py NAME [METHOD]`.
"""

import json
import sys
import tempfile
import time
from fractions import Fraction
from pathlib import Path
from statistics import geometric_mean

import prism_games
import tables
from commands import scratch_shell
from timing import PRECISION, Failed, Plan, peak_memory

GAMES = Path(__file__).parent / "games"
WIN, FEWEST = ("most", "ending=win"), ("least", "rounds")
SMALL = {
    **dict.fromkeys(("weapons", "luck", "troll", "aim", "pig", "mana", "volley"), FEWEST),
    **dict.fromkeys(("shield", "potions", "rest", "sleeper", "two_foes", "gambler", "stuck"), WIN),
    **dict.fromkeys(("flight", "hiding"), ("least", "ending=lose")),
    **dict.fromkeys(("slots", "parry"), ("most", "rounds")),
    "called_shot": FEWEST,
    "power": ("most", "hero"),
}
LARGE = {
    "potion-duel": WIN,
    "armor-slots": WIN,
    "chosen-targets": ("most", "ending=monsters"),
    "free-healing": WIN,
}
#: Storm runs with each, and the fastest counts. Its default is held only to 1e-6.
METHODS = ("default", "TOPOLOGICAL", "OPTIMISTIC_VALUE_ITERATION")


def figure(fight, goal: str):
    if goal.startswith("ending="):
        return fight.endings[goal.removeprefix("ending=")]
    return fight.mean if goal == "rounds" else fight.final[goal].mean


def prism_model(name: str) -> tuple[str, dict]:
    return getattr(prism_games, name.replace("-", "_"))()


def storm_solves(name: str, way: str, goal: str, numbers, environment=None):
    """The best figure, and the time that it took."""
    import stormpy

    text, endings = prism_model(name)
    best = "max" if way == "most" else "min"
    question = f'R{best}=? [F "over"]'
    if goal != "rounds":
        question = f"P{best}=? [F {endings[goal.removeprefix('ending=')]}]"
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "model.nm").write_text(text)
        start = time.process_time()
        program = stormpy.parse_prism_program(path)
    (asked,) = questions = stormpy.parse_properties(question, program)
    model = stormpy.build_model[numbers](program, questions)
    settings = {"environment": environment} if environment else {}
    found = stormpy.model_checking(model, asked, only_initial_states=True, **settings)
    return found.get_value(model.initial_states[0]), time.process_time() - start


def by_storm(name: str, method: str) -> dict:
    import stormpy
    from stormpy import environments

    environment = None
    if method != "default":
        environment = environments.sound()
        solver = environment.solver().min_max()
        solver.method = environments.MinMaxMethod[method]
        solver.precision = stormpy.Rational(PRECISION)
    found, seconds = storm_solves(name, *LARGE[name], float, environment)
    return {"figure": found, "seconds": seconds}


def situations(name: str) -> int:
    """How many start a round. Storm keeps the rounds' reward only when it is asked for them."""
    import stormpy

    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "model.nm").write_text(prism_model(name)[0])
        program = stormpy.parse_prism_program(path)
    model = stormpy.build_model[float](
        program, stormpy.parse_properties('Rmin=? [F "over"]', program)
    )
    return round(sum(model.reward_models["rounds"].state_rewards))


def by_rulelang(name: str) -> dict:
    import numpy  # noqa: F401

    import rulelang

    path, (way, goal) = GAMES / f"{name}.rules", LARGE[name]
    rulelang.load(path)  # builds the parser, which is part of starting up
    start = time.process_time()
    *_, procedure = rulelang.load(path).values()
    fight = procedure.fight(exact=False, **{way: goal})
    seconds = time.process_time() - start
    return {"figure": figure(fight, goal), "seconds": seconds, "error": fight.error}


def check_small(names: list[str]) -> None:
    """Both sides work in fractions, so they must be equal."""
    import stormpy

    import rulelang

    rules = rulelang.load(GAMES / "small.rules")
    tables.header("Fight", "Goal", "Storm's optimum")
    for name in names:
        way, goal = SMALL[name]
        theirs = Fraction(str(storm_solves(name, way, goal, stormpy.Rational)[0]))
        theirs *= 12 if name == "power" else 1
        of = [goal] * (name == "power")
        if (ours := figure(rules[name].fight(of=of, **{way: goal}), goal)) != theirs:
            raise Failed(f"{name}: rulelang gives {float(ours)}, and Storm {float(theirs)}.")
        tables.row(name, f"{way} {goal}", repr(float(theirs)))
    print()


def report(plan: Plan) -> None:
    small, large = ([name for name in names if plan.wants(name)] for names in (SMALL, LARGE))
    if small or large:
        tables.heading("Best play")
    if small:
        check_small(small)
    if not large:
        return
    tables.header(
        "Fight", "Situations", "rulelang", "Storm", "We are faster by", "Our memory", "Storm's"
    )
    ratios = []
    with scratch_shell() as shell:
        for name in large:
            ours, *runs = (
                json.loads(shell.output([sys.executable, __file__, name, *more]).splitlines()[-1])
                for more in ((), *zip(METHODS))
            )
            gap = abs(ours["figure"] - runs[-1]["figure"])
            if not (ours["error"] <= PRECISION and gap <= ours["error"] + PRECISION):
                raise Failed(f"{name}: rulelang gives {ours}, and Storm {runs[-1]}.")
            theirs = min(runs, key=lambda run: run["seconds"])
            ratios.append(theirs["seconds"] / ours["seconds"])
            tables.row(
                name,
                f"{situations(name):,}",
                *(tables.duration(side["seconds"]) for side in (ours, theirs)),
                tables.times(ratios[-1]),
                *(tables.amount(side["peak"]) for side in (ours, theirs)),
            )
    print(f"\nThe geometric mean is {tables.times(geometric_mean(ratios))}.")


if __name__ == "__main__":
    answer = by_storm(*sys.argv[1:]) if sys.argv[2:] else by_rulelang(sys.argv[1])
    print(json.dumps({"peak": peak_memory()} | answer))
