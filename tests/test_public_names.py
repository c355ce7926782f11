"""Whatever a release made public stays, with the same meaning."""

from pathlib import Path

from surface import surface

RELEASED = (Path(__file__).parent / "stored" / "surface.txt").read_text().splitlines()


def test_every_released_name_argument_and_flag_is_still_there():
    assert set(RELEASED) - set(surface()) == set()
