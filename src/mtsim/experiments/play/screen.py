"""The terminal. Colour only adds to what the text already says."""

import os
import sys
import unicodedata
from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from mtsim.base.terminal import printable
from mtsim.rules.tiles import WORD_NAMES

WIDTH = 80
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\0"))
_COLOURS = {
    r"(?<![\w-])\d+-\d+(?![\w-])": "cyan",
    rf"\b({'|'.join(name.title() for name in WORD_NAMES)})s?\b": "magenta",
    r"\b[Yy]ou\b": "bold",
    r"\bmarker\b": "yellow",
    r"\bDOUBLE\b": "bold red",
}


class Screen:
    def __init__(self) -> None:
        is_plain = bool(os.environ.get("NO_COLOR"))  # rich alone would keep bold and dim
        self._console = Console(file=sys.stdout, color_system=None if is_plain else "auto")
        #: Whether someone is typing, as against a script or a pipe.
        self.is_live = bool(sys.stdin and sys.stdin.isatty())

    def say(self, text: str | Text = "", style: str = "", indent: int = 0, hang: int = 0) -> None:
        """A paragraph, wrapped. `hang` indents all but its first line further."""
        whole = Text(printable(text), style) if isinstance(text, str) else text
        for pattern, colour in () if style else _COLOURS.items():
            whole.highlight_regex(pattern, colour)
        for number, line in enumerate(whole.wrap(self._console, WIDTH - indent - hang)):
            line.rstrip()
            line.pad_left(indent + (hang if number else 0))
            self._console.print(line, soft_wrap=True)

    def show(self, lines: Iterable[str | Text]) -> None:
        for line in lines:
            self.say(line)

    def command(self, text: str) -> None:
        """On one line, to be pasted."""
        self._console.print(Text(f"  {printable(text)}"), soft_wrap=True)

    def read(self, prompt: str) -> str:
        """A line, tidied. Raises EOFError if there are no more."""
        self._console.print(Text(f"{prompt} > ", "bold"), end="", soft_wrap=True)
        try:
            if sys.stdin is None:  # closed
                raise EOFError
            line = input()
        except (EOFError, KeyboardInterrupt):
            self._console.line()
            raise
        entry = " ".join(unicodedata.normalize("NFKC", line).translate(_INVISIBLE).split())
        if not self.is_live:  # so that a transcript reads as the screen would
            shown = Text(printable(entry))
            shown.truncate(WIDTH - len(f"{prompt} > "))
            self._console.print(shown, soft_wrap=True)
        return entry.lower()
