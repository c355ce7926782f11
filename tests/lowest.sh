#!/bin/sh
# Install the lowest version of each dependency that pyproject.toml allows, and use mtsim with them.
#
# PYTHON chooses the interpreter. Those versions have wheels only for the oldest supported ones.
set -eu

checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM
unset PYTHONPATH PYTHONDONTWRITEBYTECODE
export MTSIM_CACHE="$scratch/cache" MPLCONFIGDIR="$scratch/matplotlib"
cd "$scratch"

"${PYTHON:-python3}" -m venv environment
PATH="$scratch/environment/bin:$PATH"
pip install --quiet uv
uv pip install --quiet --python environment/bin/python --resolution lowest-direct \
    --editable "$checkout[dask,rl,tune,testing]"

try() {
    echo "With the lowest versions: $*"
    "$@" >output 2>&1 || { cat output; echo "FAILED: raise a bound in pyproject.toml" >&2; exit 1; }
}

try mtsim --help
try mtsim run planner hoarder greedy random --games 200 --seed 1 --jobs 2 --out demo
try mtsim rules classic
cp output house.toml
try mtsim sweep count.wild=0,2 greedy random --rules house.toml --games 20 --seed 1 --jobs 1
try mtsim design greedy --vary rounds=1,2,3 --vary count.wild=0:8:1 --want 'minutes<=30' --games 600 --jobs 1 --out edition
try mtsim tune hoarder --against greedy --games 2k --seed 1 --jobs 1
try python -c '
import distributed, mtsim
with distributed.LocalCluster(n_workers=1, threads_per_worker=1, dashboard_address=None) as cluster:
    assert not mtsim.resume("demo", 220, scheduler=cluster.scheduler_address).partial
'
cat >test_generators.py <<'PYTHON'
from hypothesis import given, settings
from mtsim.testing import positions

@settings(max_examples=3, deadline=None)
@given(positions())
def test_a_game_has_a_move(game):
    assert game.over or game.moves
PYTHON
try pytest --quiet test_generators.py
try mtsim export demo decisions --out decisions
try python -c '
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test
import mtsim
api_test(mtsim.rl.env(), num_cycles=20)
check_env(mtsim.rl.solo_env(["greedy"]))
assert mtsim.load("demo").states.head(3).collect().height == 3
'
try mtsim report demo
echo "The lowest versions work."
