"""Races rulelang against Storm, the probabilistic model checker, on the fights of large_fights/.

Each side runs once, in a process of its own: `python storm.py FILE` is that process, for a `.rules`
file or a PRISM model. It reads its peak memory from /proc, so it needs Linux.
"""

import json
import sys
import time
from pathlib import Path
from statistics import geometric_mean

import best_play
import prism
import tables
from commands import scratch_shell
from timing import PRECISION, Failed, Plan, peak_memory

FIGHTS = Path(__file__).parent / "large_fights"
#: Storm's faster solver for each fight. Of its sound methods, optimistic value iteration was the
#: fastest under either, ahead of interval iteration and sound value iteration.
SOLVERS = {
    "long-duel": "TOPOLOGICAL",
    "healer": "TOPOLOGICAL",
    "armor-wear": "NATIVE",
    "stun": "TOPOLOGICAL",
    "three-heroes": "NATIVE",
    "two-against-two": "NATIVE",
    "hit-locations": "TOPOLOGICAL",
    "four-heroes": "NATIVE",
}


def by_rulelang(path: Path) -> dict:
    import numpy  # noqa: F401

    import rulelang

    rulelang.load(path)  # builds the parser, which is part of starting up
    start = time.process_time()
    fight = rulelang.load(path).default.fight(exact=False)
    found = {"mean": float(fight.mean), "endings": list(map(float, fight.endings.values()))}
    return found | {"seconds": time.process_time() - start, "error": float(fight.error)}


def by_storm(path: Path) -> dict:
    import stormpy
    from stormpy import environments

    environment = environments.sound()
    solver = environment.solver()
    solver.set_linear_equation_solver_type(environments.EquationSolverType[SOLVERS[path.stem]])
    solver.native().method = (
        environments.NativeLinearEquationSolverMethod.OPTIMISTIC_VALUE_ITERATION
    )
    solver.native().precision = stormpy.Rational(PRECISION)
    start = time.process_time()
    program = stormpy.parse_prism_program(path)
    questions = stormpy.parse_properties(path.with_suffix(".props").read_text(), program)
    model = stormpy.build_model[float](program, questions)
    mean, *endings = (
        stormpy.model_checking(
            model, question, only_initial_states=True, environment=environment
        ).get_value(model.initial_states[0])
        for question in questions
    )
    found = {"seconds": time.process_time() - start, "peak": peak_memory()}
    situations = round(sum(model.reward_models["rounds"].state_rewards))
    return found | {"mean": mean, "endings": [*endings, 1 - sum(endings)], "size": situations}


def write_model(name: str, folder: Path) -> Path:
    """Storm is spared the last ending, whose chance is what the others leave."""
    import rulelang

    values = rulelang.load(FIGHTS / f"{name}.rules").default.filled({})
    text, endings = getattr(prism, name.replace("-", "_"))(**values)
    questions = ['R=? [F "over"]', *(f"P=? [F {ending}]" for ending in endings[:-1])]
    (folder / f"{name}.props").write_text(";".join(questions))
    (path := folder / f"{name}.pm").write_text(text)
    return path


def check(name: str, ours: dict, theirs: dict) -> None:
    chances = zip(ours["endings"], theirs["endings"], strict=True)
    gap = max(abs(ours["mean"] / theirs["mean"] - 1), *(abs(a - b) for a, b in chances))
    if not (ours["error"] <= PRECISION and gap <= ours["error"] + PRECISION):
        raise Failed(f"{name}: rulelang gives {ours}, and Storm {theirs}.")


def report(plan: Plan) -> None:
    report_fights(plan)
    best_play.report(plan)


def report_fights(plan: Plan) -> None:
    if not (wanted := [name for name in SOLVERS if plan.wants(name)]):
        return
    tables.heading("Large fights")
    tables.header(
        "Fight", "Situations", "rulelang", "Storm", "We are faster by", "Our memory", "Storm's"
    )
    ratios = []
    with scratch_shell() as shell:
        for name in wanted:
            ours, theirs = (
                json.loads(shell.output([sys.executable, __file__, str(path)]).splitlines()[-1])
                for path in (FIGHTS / f"{name}.rules", write_model(name, shell.folder))
            )
            check(name, ours, theirs)
            ratios.append(theirs["seconds"] / ours["seconds"])
            tables.row(
                name,
                f"{theirs['size']:,}",
                *(tables.duration(side["seconds"]) for side in (ours, theirs)),
                tables.times(ratios[-1]),
                *(tables.amount(side["peak"]) for side in (ours, theirs)),
            )
    print(f"\nThe geometric mean is {tables.times(geometric_mean(ratios))}.")


if __name__ == "__main__":
    file = Path(sys.argv[1])
    answer = by_rulelang(file) if file.suffix == ".rules" else by_storm(file)
    print(json.dumps({"peak": peak_memory()} | answer))
