"""`Job`: long work that locks its folder, keeps what it has done, and says so if it is stopped.

A run, a study, a person's game, training and an export are each a kind of it.
"""

import contextlib
import errno
from collections.abc import Iterator, Sequence
from pathlib import Path

from mtsim._util.errors import RunError, StrategyError
from mtsim._util.signals import interrupts_deferred
from mtsim._util.terminal import notify
from mtsim.store.layout import Out, choose_folder, claim_folder
from mtsim.store.manifest import resume_command
from mtsim.store.writer import locked


class Job(contextlib.ExitStack):
    """Use it as a context manager. The lock from `claim` or `hold` lasts to the block's end."""

    #: The options that `resume` needs in order to play in the same place, under the same limit.
    resume_options: Sequence[object] = ()

    def __init__(self) -> None:
        super().__init__()
        #: Its folder or file; None until it has one.
        self.path: Path | None = None

    def claim(self, out: Out, prefix: str = "", leaves_lock: bool = True) -> Path:
        """Create and lock `out`, or a new folder under runs/. Refuses one that holds files."""
        folder = claim_folder(out, prefix)
        self.enter_context(locked(folder, leaves_lock))
        self.path = choose_folder(folder)  # this refuses if another process took it meanwhile
        return folder

    def hold(self, path: Path, leaves_lock: bool = True) -> None:
        """Lock a folder or a file that the job goes on with."""
        self.enter_context(locked(path, leaves_lock))
        self.path = path

    def checkpoint(self) -> None:
        """Store what has been done. Ctrl-C waits until that is over."""
        with interrupts_deferred():
            self._write()

    def _write(self) -> None:
        raise NotImplementedError

    def save_and_summarize(self) -> str:
        """Store what a job that was broken off has done, and say so in a sentence."""
        return ""

    def how_to_resume(self) -> str:
        return f"To go on: {resume_command(self.path, *self.resume_options)}" if self.path else ""

    @contextlib.contextmanager
    def explaining_stops(self) -> Iterator[None]:
        """Whatever breaks off the block, say what is kept and how to go on."""
        try:
            yield
        except KeyboardInterrupt:
            notify(f"Interrupted. {self.save_and_summarize()} {self.how_to_resume()}".rstrip())
            raise
        except StrategyError as error:
            raise StrategyError(f"{error}\n{self.save_and_summarize()}".rstrip()) from None
        except (OSError, RunError) as error:
            is_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
            cause = "The disk is full. Free some space." if is_full else str(error)
            raise RunError(
                f"{cause}\n{self.save_and_summarize()} {self.how_to_resume()}".rstrip()
            ) from None
