"""Arrays and fractions find the same best figure in seeded fights with every sort of track."""

import random
import re
from collections import Counter

import pytest
from engine.fight.made_up import make_fight

import rulelang

LIMITS = rulelang.Limits(work=3_000_000)
IN_A_CALL = "me chooses ducks usually guard > 0\n    stop when roll(d6) <= (if ducks then 4 else 2)"
IN_A_CALL += "\n    guard = 0 when ducks"


def with_decisions(seed):
    rng = random.Random(seed)

    def chosen(match):
        indent, name = match[1], f"c{match.start()}"
        if rng.random() < 0.3 or "/ 1" in match[2]:
            return match[0]
        usual = "no" if re.search("roll|chance", match[2]) else match[2]
        chooser = rng.choice(["me", "me", "you"])
        return f"{indent}{chooser} chooses {name} usually {usual}\n{indent}if {name}:"

    text = make_fight(seed).replace("stop when roll(d6) <= 2", IN_A_CALL)
    *lines, last = re.sub(r"(?m)^( +)if (.*):$", chosen, text).splitlines(keepends=True)
    skip = "    me chooses skips usually no\n    stop when skips and chance(1/2)\n"
    return "".join([*lines, last, skip] if last[4] == " " else [*lines, skip, last])


def compare(seed):
    text, rng = with_decisions(seed), random.Random(seed)
    main = rulelang.loads(text, limits=LIMITS)["main"]
    way, goal = rng.choice(["most", "least"]), rng.choice(["rounds", "ending=end 0"])
    asked = {way: goal, "player": "me", "against": "you" if "you chooses" in text else None}
    try:
        exact = main.fight(**asked)
    except rulelang.LimitError:
        return "too large"
    except rulelang.RuleError:
        with pytest.raises(rulelang.RuleError):
            main.fight(exact=False, **asked)
        return "fails"
    floats = main.fight(exact=False, **asked)
    wanted, found = (f.mean if goal == "rounds" else f.endings["end 0"] for f in (exact, floats))
    error = max(floats.error, 1e-15)
    assert found == (None if wanted is None else pytest.approx(float(wanted), error, error)), text
    assert str(floats.tactic)
    return floats.method


def test_made_up_fights(in_arrays):
    tally = Counter(map(compare, range(20)))
    assert tally["iteration"] >= 10 and tally["fails"], tally
