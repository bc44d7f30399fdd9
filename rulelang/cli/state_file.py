"""The file in which `resolve --state` keeps the tracks between blows."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rulelang.analysis.case import Case
from rulelang.cli.failures import writing
from rulelang.diagnostics import Fault, RuleError
from rulelang.engine.values import to_json
from rulelang.files import write_atomically
from rulelang.loader import read_source
from rulelang.names import listing, name_key
from rulelang.program.paths import whole_key


def _each_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len({name_key(key) for key, _ in pairs}) < len(pairs):
        raise ValueError
    return dict(pairs)


class StateFile:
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
            raise Fault("state-changed", message)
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
        except (ValueError, RecursionError) as error:
            data = error
        if not isinstance(data, dict):
            where = f", at line {data.lineno}" if isinstance(data, json.JSONDecodeError) else ""
            message = f"`{self._path}` isn't a JSON object with each name once{where}."
            raise Fault("bad-state", message, 'It should look like {"hp": 12}.')
        return {name_key(key): value for key, value in data.items()}
