"""Words as data: reading a definition, and refusing a bad one."""

import pickle

import pytest

from harness import AMBUSH, EVERY_EFFECT, word
from mtsim import InputError, Kind, Rules, Verb, Who, Word
from mtsim.rules.effects import EFFECTS, packed, read_effect, unpacked
from mtsim.rules.files import load_rules, rule_options, to_toml
from mtsim.rules.ruleset import PRESETS
from mtsim.rules.sentences import effect_text, rules_in_words
from mtsim.rules.switches import SWITCHES
from mtsim.testing import position

pytestmark = pytest.mark.usefixtures("here")
HEAD = "[words.ambush]\ncount = 2\npoints = 40\n"


def from_text(here, text):
    (here / "r.toml").write_text(text, encoding="utf-8")
    return load_rules("r.toml")


@pytest.mark.parametrize("tile", Word)
def test_every_printed_word_has_moves_of_its_own_kind(tile):
    game = position([f"{tile} 1-0", "2-0 3-0"], {0: "12-9 9-8", 1: "12-7 7-6"})
    moves = [move for move in game.moves if move.tile == tile]
    assert {move.kind for move in moves} == {Kind[tile.name]}
    assert {move.effects for move in moves} == {game.rules.words[tile].effects}


def test_every_effect_is_read_back_packed_and_told():
    for effect in EFFECTS:
        assert read_effect(effect.upper()) == effect and unpacked(packed((effect,))) == (effect,)
    assert len({effect_text(effect) for effect in EFFECTS}) == len(EFFECTS)


@pytest.mark.parametrize(
    "text",
    [
        'aim = "opponent"\neffects = ["target draws 2", "target skips 1"]',
        'AIM = Opponent\nEffects = [ "Target  Draw 2",\n "TARGET SKIPS" ]',
        "aim = opponent\neffects = [target draws 2, target skips 1]",
        "aim = “opponent”\neffects = [“target draws 2”, “target skips 1”]",
        'aim = "opponent"\neffects = "target draws 2, target skip 1"',
    ],
)
def test_a_definition_reads_however_it_is_typed(here, text):
    assert from_text(here, HEAD + text) == Rules(AMBUSH)


def test_a_single_effect_needs_no_brackets(here):
    [effect] = from_text(here, "[words.Draw]\neffects = target owes 2").words.draw.effects
    assert (effect.who, effect.verb, effect.amount) == (Who.TARGET, Verb.OWE, 2)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (HEAD + 'aim = "opponent"\neffects = ["target drawz 2"]', 5, "mean 'target draws 2'"),
        (HEAD + 'aim = "opponent"\neffects = ["target draws 12"]', 5, "1 to 9.*'target draws 9'"),
        (HEAD + 'aim = "none"\neffects = ["target skips"]', 5, 'needs the aim "opponent"'),
        (HEAD + 'aim = "opponent"\neffects = ["everyone takes"]', 5, 'needs the aim "side"'),
        (HEAD + 'aim = "train"\neffects = ["you draw"]', 4, "only with 'target twists'"),
        (HEAD + 'aim = "enemy"\neffects = ["you draw"]', 4, "cannot be 'enemy'"),
        (HEAD + 'aim = "player"\neffects = ["you swap hands", "you give"]', 5, "could lose"),
        (HEAD + 'aim = "none"\neffects = []', 5, "1 to 4 effects"),
        (HEAD + 'aim = "none"', 2, "lacks effects"),
        (HEAD + 'aim = "none"\neffect = "you draw"', 5, "mean 'effects'"),
        ('[words.skip]\naim = "none"', 2, 'needs the aim "opponent"'),
        ('[words.wild]\neffects = ["you draw"]', 2, "has no effects"),
        ("[words.pass]\ncount = 1", 2, "already a key or a move"),
        ('[words."<b>"]\ncount = 1', 2, "cannot name a word"),
        ("[words.skp]\ncount = 1", 2, "mean 'count.skip'"),
        ('base = "partner"', 1, "mean 'partners'"),
        ("[words.skip]\nmax_pip = 9", 2, "above any heading"),
        ("max_pip = 9\nengines = [12, 3]", 2, "not in a double-9 set"),
    ],
)
def test_a_bad_definition_gets_its_line_and_cause(here, text, line, cause):
    with pytest.raises(InputError, match=f"r.toml, line {line}: .*{cause}"):
        from_text(here, text)


def test_limits_are_refused():
    with pytest.raises(InputError, match="one word too many"):
        Rules(EVERY_EFFECT).changed({"words.more": word("none", "you draw")})
    with pytest.raises(InputError, match="286 tiles, and the limit is 255"):
        Rules(EVERY_EFFECT).changed({"max_pip": 18, "count.all": 8})


@pytest.mark.parametrize("rules", [*PRESETS.values(), Rules(EVERY_EFFECT | {"name": "2nd “é”"})])
def test_rules_survive_a_file_a_command_line_and_a_pickle(here, rules):
    again = from_text(here, to_toml(rules))
    assert again == rules == pickle.loads(pickle.dumps(rules)) and again.name == rules.name
    options = rule_options(rules)
    preset = options[1] if options[:1] == ["--rules"] else "deluxe"
    assert load_rules(preset, dict(o.split("=") for o in options if "=" in o)) == rules


def test_a_file_builds_on_its_base_and_a_name_changes_no_game(here):
    rules = from_text(here, 'name = "Ours"\nbase = "partners"\n[words.derail]\npoints = 5')
    assert rules == Rules({"partners": True, "points.derail": 5}) and rules.name == "Ours"


def test_every_switch_changes_the_plain_rules():
    changes = [{key: value} for key, switch in SWITCHES.items() for value in switch.options]
    changes += [
        {key: not Rules()[key]} for key, s in SWITCHES.items() if s.allowed == "true, false"
    ]
    changes += [{key: 8} for key, s in SWITCHES.items() if s.bounds and key != "seconds_per_turn"]
    rule_sets = {Rules(change) for change in changes}
    assert len({str(rules_in_words(rules)) for rules in rule_sets}) == len(rule_sets)
    told = rules_in_words(Rules(AMBUSH))["Words"][-1]
    assert told.endswith("the target draws 2 tiles, then the target loses a turn.")
