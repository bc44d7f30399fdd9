"""Whole commands from a cold start, beside a script that only builds our parser."""

import json
import sys
from fractions import Fraction

import tables
from commands import RULELANG, Shell, scratch_shell
from timing import Failed, Plan

import rulelang
from rulelang import shipped

PARSER_ONLY = """
import sys, lark
with open(sys.argv[1], encoding="utf-8") as file:
    lark.Lark(file.read(), parser="lalr", lexer="basic", start=["file", "cell"])
"""
GRAMMAR = str(shipped.GRAMMAR / "rules.lark")
GRID = ("armor-value", "--by", "weapon", "--by", "armor")
FLOOR, RESOLVE = "Lark and our grammar alone", "cold resolve"
ODDS, FIGHTS = "cold grid of odds", "cold grid of fights"
COMMANDS = {
    FLOOR: (sys.executable, "-c", PARSER_ONLY, GRAMMAR),
    RESOLVE: (RULELANG, "resolve", "armor-value", "--rolled", "attack_roll=15", "--seed", "7"),
    ODDS: (RULELANG, "odds", *GRID, "--of", "taken"),
    FIGHTS: (RULELANG, "fight", *GRID),
}
#: What each is measured against, and how many times as long it may take.
TARGETS = {RESOLVE: (FLOOR, 2), ODDS: (RESOLVE, 1.5), FIGHTS: (RESOLVE, 4)}


def check_grid(shell: Shell, name: str) -> None:
    """The command covers every weapon and armor, and its means are those of the API."""
    attack = rulelang.load("armor-value").default
    results = json.loads(shell.output([*COMMANDS[name], "--format", "json"]))["results"]
    entries = attack.ruleset.program.kinds
    if len(results) != len(entries["weapon"].entries) * len(entries["armor"].entries):
        raise Failed(f"{name}: it has only {len(results)} cells.")
    for result in results[::7]:
        cell = {key: result["inputs"][key] for key in ("weapon", "armor")}
        if name == ODDS:
            found, expected = result["outputs"]["taken"]["mean"], attack.odds(cell)["taken"].mean
        else:
            found, expected = result["mean"], attack.fight(cell).mean
        if (found and Fraction(found)) != expected:
            raise Failed(f"{name}: the command and the API differ for {cell}.")


def report(plan: Plan) -> None:
    wanted = [name for name in TARGETS if plan.wants(name)]
    if not wanted:
        return
    tables.heading(
        "Cold commands",
        "A new process each time, with bytecode already written. The grids are those of\n"
        "`armor-value`: every weapon by every armor.",
    )
    names = dict.fromkeys([FLOOR, RESOLVE, *wanted])
    with scratch_shell() as shell:
        best = shell.best_times({name: COMMANDS[name] for name in names}, plan)
        for name in (ODDS, FIGHTS):
            if name in names and not plan.quick:
                check_grid(shell, name)
    tables.header("Command", "Time", "Against", "Takes", "Target")
    tables.row(FLOOR, tables.duration(best[FLOOR]), "", "", "")
    for name in list(names)[1:]:
        base, most = TARGETS[name]
        ratio = best[name] / best[base]
        verdict = tables.no_more_than(ratio, most)
        tables.row(name, tables.duration(best[name]), base, tables.times(ratio), verdict)
