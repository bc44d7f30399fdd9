"""Runs a file's examples in a process of their own, which the next keystroke can end."""

import asyncio
import pickle
import signal
import sys
from contextlib import suppress

from rulelang.analysis.examples import run_examples
from rulelang.diagnostics import Diagnostic, RuleError
from rulelang.engine.api.ruleset import Ruleset


async def failures_of(ruleset: Ruleset) -> list[Diagnostic]:
    pipe = asyncio.subprocess.PIPE
    # -P keeps the editor's folder, which may be a stranger's, off the import path.
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", __name__, stdin=pipe, stdout=pipe
    )
    try:
        reply, _ = await process.communicate(pickle.dumps(ruleset))
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
    if process.returncode:
        message, hint = "The examples couldn't be run.", "`rulelang check` may say why."
        return [Diagnostic("examples-not-run", message, hint=hint, severity="warning")]
    return list(pickle.loads(reply))


def _failures(ruleset: Ruleset) -> list[Diagnostic]:
    try:
        return [found for verdict in run_examples(ruleset) for found in verdict.diagnostics]
    except RuleError as error:
        return list(error.diagnostics)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a terminal sends its Ctrl-C here too
    sys.stdout.buffer.write(pickle.dumps(_failures(pickle.load(sys.stdin.buffer))))
