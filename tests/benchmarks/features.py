"""Each feature through each interface, on a small file and a large one."""

import json
import random
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from subprocess import Popen

import samples
import tables
from commands import RULELANG, Shell, scratch_shell
from samples import Sample
from timing import Failed, Plan, best_time

import rulelang

#: Times one feature on one sample.
Measure = Callable[[Sample, Shell, Plan], float]


def api(use: Callable[[rulelang.Pipeline, dict], object]) -> Measure:
    def measure(sample: Sample, shell: Shell, plan: Plan) -> float:
        call = partial(use, rulelang.loads(sample.text).default, sample.inputs)
        call()
        return best_time(call, plan)

    return measure


def load(sample: Sample, shell: Shell, plan: Plan) -> float:
    return best_time(partial(rulelang.loads, sample.text), plan)


def resolve(sample: Sample, shell: Shell, plan: Plan) -> float:
    """The mean of 100 seeded runs, since the best single one would always be a miss."""
    attack = rulelang.loads(sample.text).default

    def runs() -> None:
        rng = random.Random(1)
        for _ in range(100):
            attack.resolve(sample.inputs, rng=rng)

    return best_time(runs, plan) / 100


def all_odds(attack: rulelang.Pipeline, inputs: dict) -> object:
    return [(dict(found), found.mean) for found in attack.odds(inputs).values()]


def whole_fight(attack: rulelang.Pipeline, inputs: dict) -> object:
    fight = attack.fight(inputs)
    return fight.mean, fight.median, fight.ends_on, fight.unfinished


def command(line: str) -> Measure:
    def measure(sample: Sample, shell: Shell, plan: Plan) -> float:
        for name, text in (("old.rules", sample.text), ("new.rules", sample.edited)):
            (shell.folder / name).write_text(text, "utf-8")
        settings = " ".join(f"{name}={value}" for name, value in sample.inputs.items())
        words = [*RULELANG, *line.format(inputs=settings).split()]
        # `fmt -` reads its input, and so has the same work to do every time.
        return shell.best_time(words, plan, sample.text)

    return measure


def best_wait(exchange: Callable[[int], None], plan: Plan) -> float:
    """Elapsed time, as the other process may sleep. The first exchange only warms it up."""
    waits, end = [], time.perf_counter() + plan.turn * plan.rounds
    for number in count():
        start = time.perf_counter()
        exchange(number)
        waits.append(time.perf_counter() - start)
        if number >= plan.rounds and time.perf_counter() > end:
            return min(waits[1:])


def serve(method: str, **fields: object) -> Measure:
    def measure(sample: Sample, shell: Shell, plan: Plan) -> float:
        def exchange(number: int) -> None:
            request = {"id": number, "method": method, "text": sample.text, **fields}
            if method == "check":  # the server keeps the texts that it has seen
                request["text"] = f"{sample.text}\n# {number}\n"
            elif method in ("resolve", "odds", "fight"):
                request["inputs"] = sample.inputs
            server.stdin.write(json.dumps(request).encode() + b"\n")
            server.stdin.flush()
            reply = server.stdout.readline()
            result = json.loads(reply).get("result")
            if not result or result.get("passed") is False:
                raise Failed(f"`serve` failed on `{method}`: {reply[:500]!r}")

        with shell.server("serve") as server:
            return best_wait(exchange, plan)

    return measure


def send(server: Popen, **message: object) -> None:
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    server.stdin.flush()


def messages(server: Popen) -> Iterator[dict]:
    while line := server.stdout.readline():
        if line.lower().startswith(b"content-length:"):
            length = int(line.partition(b":")[2])
        elif line == b"\r\n":
            yield json.loads(server.stdout.read(length))
    raise Failed("The language server stopped.")


def keystroke(sample: Sample, shell: Shell, plan: Plan) -> float:
    """Misspells a name, differently each time, and waits until the server has said so."""
    uri = (shell.folder / "typed.rules").as_uri()

    def exchange(number: int) -> None:
        typo = f"takn{number}"
        send(
            server,
            method="textDocument/didChange",
            params={
                "textDocument": {"uri": uri, "version": number + 1},
                "contentChanges": [{"text": sample.text.replace("-= taken", f"-= {typo}")}],
            },
        )
        next(m for m in replies if typo in str(m.get("params", {}).get("diagnostics")))

    with shell.server("lsp") as server:
        replies = messages(server)
        send(server, id=0, method="initialize", params={"processId": None, "capabilities": {}})
        next(reply for reply in replies if reply.get("id") == 0)
        send(server, method="initialized", params={})
        document = {"uri": uri, "languageId": "rules", "version": 0, "text": sample.text}
        send(server, method="textDocument/didOpen", params={"textDocument": document})
        return best_wait(exchange, plan)


#: Each feature through the API, the command and `serve`.
FEATURES: dict[str, tuple[Measure, Measure, Measure]] = {
    "load, check": (load, command("check old.rules"), serve("check")),
    "resolve": (
        resolve,
        command("resolve old.rules {inputs} --rolled attack_roll=15 --seed 7"),
        serve("resolve", rolled={"attack_roll": 15}, seed=7),
    ),
    "odds": (api(all_odds), command("odds old.rules {inputs}"), serve("odds")),
    "fight": (api(whole_fight), command("fight old.rules {inputs}"), serve("fight")),
}
OTHERS: dict[str, Measure] = {
    "`show`": command("show old.rules"),
    "`fmt`": command("fmt -"),
    "`diff`": command("diff old.rules new.rules"),
    "a keystroke in the language server": keystroke,
}


def report(plan: Plan) -> None:
    rows, others = ([name for name in names if plan.wants(name)] for names in (FEATURES, OTHERS))
    if not rows + others:
        return
    tables.heading("Each feature")
    files = (samples.small(), samples.large())

    def cell(measure: Measure) -> str:
        return " / ".join(tables.duration(measure(sample, shell, plan)) for sample in files)

    sizes = " / ".join(f"{len(file.text.splitlines()):,}" for file in files)
    with scratch_shell() as shell:
        tables.header(f"{sizes} lines", "API", "Command", "`serve`")
        for name in rows:
            tables.row(name, *map(cell, FEATURES[name]))
        if others:
            print(f"\nAlso: {'; '.join(f'{name} {cell(OTHERS[name])}' for name in others)}.")
