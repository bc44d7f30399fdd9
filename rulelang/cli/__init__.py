"""The `rulelang` command. This imports next to nothing, so that it can catch Ctrl-C at once."""

import gc
import os
import sys


def main() -> None:
    # Nearly all that a command makes lasts until it ends, so looking for garbage is mostly wasted.
    gc.set_threshold(200_000)
    # At the sizes that fights have, NumPy's further threads only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        from rulelang.cli import process

        with process.guarded_streams():
            with process.stopping_at_once():
                from rulelang.cli.group import cli

            cli(prog_name="rulelang")
    except KeyboardInterrupt:
        from rulelang.cli.process import say_stopped

        sys.exit(say_stopped())
    finally:
        gc.freeze()
