"""A one-line progress bar, for terminals and notebooks."""

import sys
import time
from datetime import timedelta

WIDTH = 30
# A run that is over in less than this many seconds shows nothing.
DELAY = 0.5


class Progress:
    def __init__(self, wanted: bool | None) -> None:
        in_notebook = "ipykernel" in sys.modules
        # A notebook paints standard error red.
        self.stream = sys.stdout if in_notebook else sys.stderr
        is_watched = self.stream is not None and (in_notebook or self.stream.isatty())
        self.is_on = is_watched if wanted is None else wanted
        self.began = time.monotonic()
        self.shown = 0

    def show(self, share: float, message: str) -> None:
        elapsed = time.monotonic() - self.began
        if self.is_on and elapsed >= DELAY and share > 0:
            left = timedelta(seconds=round(min(elapsed * (1 - share) / share, 1e9)))
            line = f"[{'#' * int(share * WIDTH):<{WIDTH}}] {share:4.0%}  {message}  ETA {left}"
            print(f"\r{line:<{self.shown}}", end="", file=self.stream, flush=True)
            self.shown = len(line)

    def clear(self) -> None:
        if self.shown:
            print(f"\r{' ' * self.shown}\r", end="", file=self.stream, flush=True)
