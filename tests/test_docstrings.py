"""The public functions and classes have NumPy-style docstrings, whose examples run."""

import contextlib
import doctest
import inspect
import re

import pytest

import mtsim
import mtsim.testing

PUBLIC = {
    f"{module.__name__}.{name}": value
    for module in (mtsim, mtsim.testing, mtsim.rl)
    for name in module.__all__
    if callable(value := getattr(module, name))
    and not (inspect.isclass(value) and issubclass(value, Exception))
}
SLOW = ("mtsim.train", "mtsim.check")
CASES = [pytest.param(name, marks=[pytest.mark.slow] * (name in SLOW)) for name in PUBLIC]


@pytest.mark.parametrize("name", CASES)
def test_the_examples_run(name, here):
    found = doctest.DocTestFinder().find(PUBLIC[name], name, globs={"mtsim": mtsim})
    examples = [each for each in found if each.examples]
    assert name in [each.name for each in examples]
    for each in examples:
        (folder := here / each.name).mkdir()
        with contextlib.chdir(folder):
            assert not doctest.DocTestRunner().run(each).failed


@pytest.mark.parametrize("name", [name for name in PUBLIC if inspect.isfunction(PUBLIC[name])])
def test_every_parameter_is_described_in_order(name):
    section = inspect.getdoc(PUBLIC[name]).partition("Parameters\n")[2].partition("\n\n")[0]
    entries = re.findall(r"^([\w, ]+) : ", section, re.MULTILINE)
    assert ", ".join(entries).split(", ") == list(inspect.signature(PUBLIC[name]).parameters)
