"""One ten-line armor resolution from a dict, beside the embeddable rule engines."""

import random
from importlib.util import find_spec

import tables
from timing import Failed, Plan, best_per_call, best_time

import rulelang

RULES = """
choice damage_type: slashing, piercing, blunt

procedure attack:
  input attack_roll: whole from 1 to 20
  input defence: whole
  input damage: whole from 0
  input armor: whole from 0
  input kind: damage_type
  input resistant: flag
  output taken: whole from 0 = 0

  step to_hit:
    stop when attack_roll < defence

  step absorb:
    damage *= 2 when attack_roll == 20
    soak = armor
    soak -= 2 when kind is piercing
    soak -= 1 when kind is blunt
    soak = max(0, soak)
    taken = max(0, damage - soak)
    taken -= 3 when resistant
    taken = max(1, taken)
"""

PYTHON = """
def attack(hit):
    if hit["attack_roll"] < hit["defence"]:
        return 0
    damage = hit["damage"] * 2 if hit["attack_roll"] == 20 else hit["damage"]
    kind = hit["kind"]
    soak = max(0, hit["armor"] - (2 if kind == "piercing" else 1 if kind == "blunt" else 0))
    return max(1, max(0, damage - soak) - (3 if hit["resistant"] else 0))
"""

# The expression engines have no statements, so theirs is the same rule as one shortest formula.
FORMULA = """
attack_roll < defence ? 0 : MAX(1,
  (attack_roll == 20 ? damage * 2 : damage)
  - MAX(0, armor - (kind == "piercing" ? 2 : (kind == "blunt" ? 1 : 0)) END)
  - (resistant ? 3 : 0) END)
"""


def hits() -> list[dict]:
    """A thousand different blows, of which about three in four land."""
    rng = random.Random(1)
    return [
        {
            "attack_roll": rng.randint(1, 20),
            "defence": rng.randint(2, 10),
            "damage": rng.randint(1, 12),
            "armor": rng.randint(0, 8),
            "kind": rng.choice(["slashing", "piercing", "blunt"]),
            "resistant": rng.random() < 0.3,
        }
        for _ in range(1000)
    ]


# Each of these compiles the rule, puts what it needs in `names`, and gives the ways to call it.


def ours(names: dict) -> list[str]:
    names["ours"] = rulelang.loads(RULES)["attack"]
    return ["ours.resolve(hit)['taken']"]


def by_hand(names: dict) -> list[str]:
    exec(PYTHON, names)
    return ["attack(hit)"]


def with_zen(names: dict) -> list[str]:
    import zen

    names["zen"] = zen.compile_expression(FORMULA.replace("MAX(", "max([").replace(" END", "]"))
    return ["zen.evaluate(hit)"]


def with_datalogic(names: dict) -> list[str]:
    from datalogic_py import Engine

    roll, defence, damage, armor, kind, resistant = ({"var": name} for name in names["hits"][0])
    dealt = {"if": [{"===": [roll, 20]}, {"*": [damage, 2]}, damage]}
    pierced = {"if": [{"===": [kind, "piercing"]}, 2, {"===": [kind, "blunt"]}, 1, 0]}
    soak = {"max": [0, {"-": [armor, pierced]}]}
    taken = {"max": [1, {"-": [dealt, soak, {"if": [resistant, 3, 0]}]}]}
    engine = Engine()
    names["logic"] = engine.compile({"if": [{"<": [roll, defence]}, 0, taken]})
    names["session"] = engine.session()
    return ["logic.evaluate(hit)", "session.evaluate(logic, hit)"]


def with_cel(names: dict) -> list[str]:
    from cel_expr_python import cel
    from cel_expr_python.ext import ext_math

    types = {int: cel.Type.INT, str: cel.Type.STRING, bool: cel.Type.BOOL}
    variables = {name: types[type(value)] for name, value in names["hits"][0].items()}
    environment = cel.NewEnv(variables=variables, extensions=[ext_math.ExtMath()])
    names["cel"] = environment.compile(FORMULA.replace("MAX", "math.greatest").replace(" END", ""))
    return ["cel.eval(data=hit).value()"]


def with_starlark(names: dict) -> list[str]:
    import starlark

    module = starlark.Module()
    starlark.eval(module, starlark.parse("attack.star", PYTHON), starlark.Globals.standard())
    names["starlark"] = module.freeze()
    return ["starlark.call('attack', hit)"]


#: Each engine's module and its compiler.
ENGINES = {
    "rulelang": ("rulelang", ours),
    "zen-engine": ("zen", with_zen),
    "datalogic-py": ("datalogic_py", with_datalogic),
    "cel-expr-python": ("cel_expr_python", with_cel),
    "starlark-pyo3": ("starlark", with_starlark),
    "hand-written Python, no checks": ("builtins", by_hand),
}


def report(plan: Plan) -> None:
    if not plan.wants("resolve one armor resolution"):
        return
    tables.heading("One resolution")
    names: dict = {"hits": hits()}
    calls = {name: make(names) for name, (module, make) in ENGINES.items() if find_spec(module)}
    statements = {call: call for ways in calls.values() for call in ways}
    expected = [names["attack"](hit) for hit in names["hits"]]
    for call in statements:
        if eval(f"[{call} for hit in hits]", names) != expected:
            raise Failed(f"`{call}` disagrees with the hand-written rule.")
    found = best_per_call(statements, names, plan)
    best = {name: min(found[call] for call in ways) for name, ways in calls.items()}

    tables.header("Engine", "One call", "We are faster by", "Load and compile, once")
    for name, (_, make) in ENGINES.items():
        if name not in best:
            tables.row(name, "not installed", "", "")
            continue

        def first_call(make=make) -> None:
            fresh = {"hits": names["hits"], "hit": names["hits"][0]}
            eval(make(fresh)[0], fresh)

        ratio = best[name] / best["rulelang"]
        tables.row(
            name,
            tables.duration(best[name]),
            tables.times(ratio) if name != "rulelang" else "",
            tables.duration(best_time(first_call, plan)),
        )
