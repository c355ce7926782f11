"""Rules files as people type them and editors save them."""

import pytest

from mtsim import InputError, Rules, Word, tile
from mtsim.rules.files import load_rules, rule_options, to_toml
from mtsim.rules.ruleset import PRESETS

CLEAN = 'max_pip = 9\nengine = "first_drawn"\nself_target = true\n[points]\nwild = 1000  # déjà\n'
MEANT = Rules({"max_pip": 9, "engine": "first_drawn", "self_target": True, "points.wild": 1000})


@pytest.fixture
def read(tmp_path):
    def call(text, encoding="utf-8"):
        path = tmp_path / "my règles, [1].toml"
        path.write_bytes(text.encode(encoding))
        return load_rules(path)

    return call


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_encodings_and_line_ends(read, encoding, ending):
    assert read(CLEAN.replace("\n", ending), encoding) == MEANT


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        (CLEAN, CLEAN.upper()),
        (CLEAN, f"```toml\n{CLEAN}```"),
        *(("max_pip", key) for key in ("max-pip", "Max Pip", '"max_pip"', "\t max_pip\xa0")),
        *(("9", value) for value in ('"9"', "'9'", "09", "9.0", "９", "9\u200b")),
        *(("true", value) for value in ("yes", "True", '"on"', "1")),
        *(('"first_drawn"', value) for value in ("first drawn", "“First-Drawn”")),
        *(("1000", value) for value in ("1,000", "1_000", "1e3")),
        ("[points]\nwild", "points.wild"),
        ("[points]\nwild = 1000", "points = { Wild = 1000 }"),
    ],
)
def test_other_ways_to_type_it(read, clean, typed):
    assert read(CLEAN.replace(clean, typed)) == MEANT


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("max_pips = 9", "Did you mean 'max_pip'"),
        ("[house]", "Unknown rule 'house'"),
        ("count = { wilds = 3 }", "Did you mean 'count.wild'"),
        ("Self-Target = no", "set twice"),
        ("self_target = no", "set twice"),
        ("max_pip: 9", "Expected '='"),
        ('engine = "placed', "quotes"),
        ("engine =", "Invalid value"),
        ("max_pip = true", "whole number"),
        ("max_pip = 9.5", "whole number"),
        ("start_others = maybe", "true or false"),
        ("minutes = 1,5", "must be a number"),
        ("seconds_per_turn = 0,500", "no comma"),
        ("minutes = '1,500'", "no comma"),
        ("points.wild = 0,500", "whole number"),
        ("rounds = 0", "from 1 to 100"),
        ("minutes = nan", "must be a number"),
        ("points.wild = 1.000", "could mean 1 or 1000"),
        ("rounds = 101", "from 1 to 100"),
        ("a." * 5000 + "b = 1", "over the limit"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_named_with_its_line(read, line, cause):
    with pytest.raises(InputError, match=rf"\.toml, line 3\b.*{cause}"):
        read(f"# House rules\r\nself_target = true\r\n{line}\r\n")


@pytest.mark.parametrize(
    "text", ["rounds = 3\n# Größe ÄÖÜ\n", "rounds = 3\u200b\r\n", "rounds=3 #🚂🚂"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("padding", ["", " "])
def test_a_short_file_with_an_odd_character(read, text, encoding, padding):
    assert read(padding + text, encoding).rounds == 3


def test_a_file_with_more_rounds_than_engines_says_so(read, capsys):
    assert read("rounds = 13\nmax_pip = 9").rounds == 13
    assert "13 rounds and 10 engines" in capsys.readouterr().err


def test_a_rule_that_has_slipped_under_a_heading(read):
    with pytest.raises(InputError, match=r"line 6: rounds does not belong in \[points\]"):
        read(CLEAN + "rounds = 3")


def test_a_file_that_sets_nothing_says_so(read, capsys):
    assert read("") == Rules()
    assert "sets no rule" in capsys.readouterr().err


@pytest.mark.parametrize("text", ["#" * 1_000_001, "a." * 999 + "b=1", "a=" + "[" * 1900])
def test_an_enormous_file_is_refused(read, text):
    with pytest.raises(InputError, match=r"over the limit|too deeply nested"):
        read(text)


@pytest.mark.parametrize(
    "rules",
    [*PRESETS.values(), MEANT, Rules({"minutes": 1e6, "seconds_per_turn": 0.001, "rounds": 1})],
)
def test_printed_rules_read_back(read, rules):
    assert read(to_toml(rules)) == rules
    options = rule_options(rules)
    switches = dict(word.split("=") for word in options if "=" in word)
    assert load_rules(next(iter(PRESETS.keys() & options), "deluxe"), switches) == rules


def test_counts_and_points_are_mappings_by_name_or_tile():
    points = Rules({"points.wild": 7}).points
    assert points[Word.WILD] == points[int(Word.WILD)] == points["wild"] == 7
    assert list(dict(points).items())[-2:] == [("derail", 40), ("wild", 7)]
    for key in ("wilde", tile(6, 6), 0):
        with pytest.raises(KeyError, match="is not a word"):
            points[key]
    with pytest.raises(TypeError, match="not iterable"):
        dict(Rules())


@pytest.mark.parametrize(
    ("source", "switches", "message"),
    [(None, None, "not None"), ("deluxe", ["rounds=2"], "as a dict"), ({1: 2}, None, "rule '1'")],
)
def test_rules_of_the_wrong_type_are_refused(source, switches, message):
    with pytest.raises(InputError, match=message):
        load_rules(source, switches)


@pytest.mark.parametrize(
    ("key", "advice"),
    [
        ("count.shield", "Choose from: count.skip,"),
        ("points.0-0", "Did you mean 'double_blank'?"),
        ("points.5-5", "Choose from: points.skip,"),
        ("count.wlid", "Did you mean 'count.wild'?"),
        ("pionts.wild", "Did you mean 'points.wild'?"),
    ],
)
def test_no_suggestion_changes_the_meaning(key, advice):
    with pytest.raises(InputError) as refusal:
        Rules({key: 2})
    assert advice in str(refusal.value)


def test_rounds_in_a_file_stay_when_the_set_grows(tmp_path):
    (path := tmp_path / "house.toml").write_text("rounds = 13")
    assert [load_rules(path, {"max_pip": top}).rounds for top in (9, 15)] == [10, 13]
