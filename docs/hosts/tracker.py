"""A combat tracker: `tracker.py RULES DATABASE ATTACKER DEFENDER`, or without those two, replay."""

import json
import sqlite3
import sys
from collections.abc import Sequence
from typing import Any

import rulelang

TABLES = """
create table if not exists characters (name text primary key, attack, defense, state default '{}');
create table if not exists log (id integer primary key, attacker, defender, rules, answers);
insert or ignore into characters (name, attack, defense) values
  ('aldric', '{"weapon": "two-handed sword", "attack_bonus": 2}', '{"armor": "chain mail"}'),
  ('brenna', '{"weapon": "mace"}', '{"armor": "leather"}');
"""


def ask(need: rulelang.Need) -> Any:
    if need.kind == "roll":
        return input(f"{need.name}, roll {' '.join(f'd{n}' for n in need.sides)}: ").split()
    return input(f"{need.chooser}, {need.name} {need.options}: ") or need.usually


def read(db: sqlite3.Connection, name: str, column: str) -> Any:
    row = db.execute(f"select {column} from characters where name = ?", [name]).fetchone()
    return json.loads(row[0]) if row else sys.exit(f"There is no {name}.")


def blow(
    db: sqlite3.Connection,
    rules: rulelang.Ruleset,
    attacker: str,
    defender: str,
    answers: Sequence[Any] = (),
) -> None:
    inputs = read(db, attacker, "attack") | read(db, defender, "defense")
    run = rules.default.start(inputs | read(db, defender, "state"), answers=answers)
    while need := run.needs:
        try:
            run = run.give(ask(need))
        except rulelang.RuleError as error:
            if error.diagnostics[0].name != need.name:
                raise
            print(error.diagnostics[0].message)
    state = json.dumps(run.result.to_data()["state"])
    db.execute("update characters set state = ? where name = ?", [state, defender])
    entry = [attacker, defender, rules.fingerprint, json.dumps(run.answers)]
    db.execute("insert into log values (null, ?, ?, ?, ?)", entry)
    print(f"{attacker} attacks {defender}: {state} {run.result.ending or ''}".rstrip())


def replay(db: sqlite3.Connection, rules: rulelang.Ruleset) -> None:
    """Every blow again from the start. It asks only for what the log doesn't have."""
    log = db.execute("select attacker, defender, rules, answers from log order by id").fetchall()
    db.execute("delete from log")
    db.execute("update characters set state = '{}'")
    if any(fingerprint != rules.fingerprint for _, _, fingerprint, _ in log):
        print("The rules have changed.")
    for attacker, defender, _, answers in log:
        blow(db, rules, attacker, defender, json.loads(answers))


if __name__ == "__main__":
    try:
        rules, db = rulelang.load(sys.argv[1]), sqlite3.connect(sys.argv[2])
        db.executescript(TABLES)
        with db:  # all of it is kept, or none
            blow(db, rules, sys.argv[3], sys.argv[4]) if sys.argv[3:] else replay(db, rules)
    except rulelang.RuleError as error:
        sys.exit(str(error))
