"""A progress bar on standard error. It shows only on a terminal, and only if the work is long."""

import sys
import threading

_PATIENCE, _REDRAW = 0.5, 0.1


class Progress:
    """Set `done` as work goes on. Until then, the bar only shows that time is passing."""

    def __init__(self, description: str, total: int) -> None:
        self.description, self.total = description, total
        self.done = 0.0
        self._finished = threading.Event()
        # One exact question can't report as it goes, so the bar is drawn from another thread.
        self._painter = threading.Thread(target=self._paint, daemon=True)

    def __enter__(self) -> "Progress":
        if sys.stderr.isatty():
            self._painter.start()
        return self

    def __exit__(self, *failure: object) -> None:
        self._finished.set()
        if self._painter.is_alive():
            self._painter.join()

    def advance(self, amount: float) -> None:
        self.done += amount

    def reach(self, done: float) -> None:
        self.done = done

    def _paint(self) -> None:
        if self._finished.wait(_PATIENCE):
            return
        from rich import progress
        from rich.console import Console

        with progress.Progress(
            progress.TextColumn("{task.description}"),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
            auto_refresh=False,
            redirect_stdout=False,
            redirect_stderr=False,
        ) as bar:
            task = bar.add_task(self.description, total=None)
            while not self._finished.wait(_REDRAW):
                total = self.total if 0 < self.done < self.total else None
                bar.update(task, total=total, completed=self.done, refresh=True)
