"""Playing at the table: prompts for real dice and choices, and a file that keeps the tracks."""

import json
import re
import sys
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

import click

from rulelang.analysis.case import Case
from rulelang.analysis.resolution import Resolution, resolve
from rulelang.cli.failures import writing
from rulelang.diagnostics import Fault, RuleError
from rulelang.engine.api.asking import Run
from rulelang.engine.explain.asker import Need
from rulelang.engine.values import display, to_json
from rulelang.files import write_atomically
from rulelang.loader import read_source
from rulelang.names import listing, name_key, printable, shorten
from rulelang.program.decisions import decisions_of
from rulelang.program.paths import whole_key


def play(case: Case, seed: int | None, asks: bool, state: str | None) -> Resolution:
    kept = None if state is None else _StateFile(state, case)
    case = kept.case if kept else case
    run = Resolution(case, _ask(case).result, None) if asks else resolve(case, seed)
    if kept:
        kept.save(run.explanation.state)
    return run


def _ask(case: Case) -> Run:
    """Prompts go to standard error, so that the result can be piped."""
    run, told = case.pipeline.start(**case.arguments), 0
    types = {each.name: each.op.type for each in decisions_of(case.pipeline.procedure)}
    while need := run.needs:
        if need.kind == "roll":
            is_certain = set(need.sides) == {1}
            answer: Any = list(need.sides) if is_certain else _faces(need)
        else:
            for event in run.trace[told:]:
                if event.kind in ("roll", "set", "modifier", "blow"):
                    _say(f"  {event.text}")
            told, found = len(run.trace), types[need.name]
            offered = shorten(", ".join(display(option, found) for option in need.options), 300)
            question = f"{need.chooser}: {need.description or need.name} ({offered})"
            answer = _typed(f"{question} [{display(need.usually, found)}]") or need.usually
        try:
            run = run.give(answer)
        except RuleError as error:
            problem = error.diagnostics[0]
            if problem.name != need.name:
                raise
            _say(f"{problem.message} {problem.hint}")
    return run


def _faces(need: Need) -> list[str]:
    odd = [faces for faces in dict.fromkeys(need.faces) if faces]
    runs = ((len(list(alike)), sides) for sides, alike in groupby(need.sides))
    dice = " + ".join(f"{count if count > 1 else ''}d{sides}" for count, sides in runs)
    what = f"roll {dice}{' again' * need.again}" + f", for {need.dice}" * (need.dice != dice)
    if odd:
        shown = ", ".join(dict.fromkeys(face for faces in odd for face in faces))
        what += f", and type what is shown ({shorten(shown, 100)})"
    text = _typed(f"{need.name}: {what}")
    return [text] if len(need.sides) == 1 else re.findall(r'"[^"]*"|[^\s,]+', text)


def _typed(prompt: str) -> str:
    click.echo(printable(f"{prompt}: "), err=True, nl=False)
    if not (line := sys.stdin.readline()):
        _say("")
        raise Fault("input-ended", "The answers ended before the run did.").at(None)
    if not sys.stdin.isatty():
        _say(line.strip())
    return line.strip()


def _say(text: str) -> None:
    click.echo(printable(text), err=True)


def _each_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len({name_key(key) for key, _ in pairs}) < len(pairs):
        raise ValueError
    return dict(pairs)


class _StateFile:
    """A JSON object of tracks and inputs. Only the tracks are ever changed."""

    def __init__(self, path: str, case: Case) -> None:
        self._path, self._limits = path, case.pipeline.ruleset.limits
        self._kept = self._read()
        given = case.inputs or {}
        # What the command sets holds, and other procedures' tracks wait for their turn.
        others = {key for each in case.pipeline.ruleset.values() for key in each.inputs}
        others -= case.pipeline.inputs.keys()
        own = {k: v for k, v in self._kept.items() if whole_key(k) not in others}
        own = {k: v for k, v in own.items() if not self._is_set(k, given, case)}
        self.case = case._replace(inputs=own | dict(given))
        try:
            case.pipeline.call(self.case.inputs)
        except RuleError as error:
            if bad := [each.name for each in error.diagnostics if each.name in own]:
                message = f"`{path}` has a bad value for {listing(map(str, bad))}."
                error.diagnostics += Fault("bad-state", message).at(None).diagnostics
            raise

    def save(self, tracks: Mapping[str, Any]) -> None:
        if self._read() != self._kept:
            message = f"`{self._path}` changed during this run, so I've left it as it is."
            raise Fault("state-changed", message).at(None)
        kept = {k: v for k, v in self._kept.items() if k in tracks or whole_key(k) not in tracks}
        text = json.dumps(kept | to_json(tracks), indent=2)
        with writing(self._path):
            write_atomically(self._path, f"{text}\n".encode())

    @staticmethod
    def _is_set(key: str, given: Mapping[str, Any], case: Case) -> bool:
        aliases = case.pipeline.procedure.aliases
        return any(whole_key(key) in aliases.get(name, (name,)) for name in given)

    def _read(self) -> dict[str, Any]:
        path = Path(self._path)
        if not path.exists() and path.parent.is_dir():
            return {}
        try:
            text = read_source(self._path, self._limits).text.lstrip("\ufeff")
            data = json.loads(text, object_pairs_hook=_each_once)
        except Fault as fault:
            raise fault.at(None) from None
        except (ValueError, RecursionError) as error:
            data = error
        if not isinstance(data, dict):
            where = f", at line {data.lineno}" if isinstance(data, json.JSONDecodeError) else ""
            message = f"`{self._path}` isn't a JSON object with each name once{where}."
            raise Fault("bad-state", message, 'It should look like {"hp": 12}.').at(None)
        return {name_key(key): value for key, value in data.items()}
