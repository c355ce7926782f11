#!/bin/sh
# Install mtsim into a clean environment outside the checkout, make that read-only, and use it.
#
#   tests/installed.sh                       a wheel built from this checkout
#   tests/installed.sh "git+file://$PWD"     or anything else that pip can install
#
# PYTHON chooses the interpreter.
set -eu

checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM
unset PYTHONPATH MTSIM_CACHE XDG_CACHE_HOME NUMBA_CACHE_DIR MPLCONFIGDIR PYTHONDONTWRITEBYTECODE

environment="$scratch/environment"
"${PYTHON:-python3}" -m venv "$environment"
PATH="$environment/bin:$PATH"
# Compiling only the bytecode that is used saves about half a minute.
export PYTHONPYCACHEPREFIX="$scratch/bytecode"
if [ $# -eq 0 ]; then
    pip wheel --quiet --no-deps --wheel-dir "$scratch/dist" "$checkout"
    set -- "$scratch"/dist/mtsim-*.whl
fi
pip install --quiet --no-compile "$1"
chmod -R a-w "$environment"
touch "$scratch/sealed"

export HOME="$scratch/home"
mkdir "$HOME" "$scratch/my project, été [1]"
cd "$scratch/my project, été [1]"

fail() {
    echo "FAILED: $1" >&2
    exit 1
}

# expect TEXT COMMAND...: the command must succeed, and print the text on either stream.
expect() {
    text=$1
    shift
    echo "$*"
    "$@" >"$scratch/output" 2>&1 || { cat "$scratch/output"; fail "it ended with an error"; }
    grep -qF -- "$text" "$scratch/output" || { cat "$scratch/output"; fail "it did not say: $text"; }
}

expect "mtsim " mtsim --version
expect "resume" python -m mtsim --help
expect "resume" env _MTSIM_COMPLETE=complete_bash COMP_WORDS="mtsim res" COMP_CWORD=1 mtsim
ls "$environment"/lib/*/site-packages/mtsim/py.typed >/dev/null || fail "py.typed is missing"

expect "Compiling the engine" mtsim run greedy random --games 200 --jobs 2 --out first
expect "greedy" mtsim resume first --games 300 --jobs 1
! grep -q Compiling "$scratch/output" || fail "it compiled a second time"
expect "wild" mtsim words first --format csv
expect "index.html" mtsim report first
[ -s reports/first/index.html ] || fail "there is no report"
expect "game.html" mtsim replay first 0 --html game.html
expect "mine.py" mtsim new mine
expect "mine" mtsim check mine --games 50

# Permissions do not bind root, so look for writes as well.
written=$(find "$environment" -newer "$scratch/sealed")
[ -z "$written" ] || fail "it wrote in the environment: $written"
echo "The installed package works."
