"""A word's effects, and a whole rule set, in plain sentences."""

from collections.abc import Iterator

from mtsim._util.messages import as_text, counted, in_words
from mtsim.rules.effects import Effect, Verb, Who
from mtsim.rules.ruleset import Rules, engine_order, tile_set, usual_rounds, words_in
from mtsim.rules.switches import MAX_ROUNDS
from mtsim.rules.tiles import MIN_PLAYERS, Word
from mtsim.rules.words import SELF_TARGETED, WordRule, moves_tiles

YOU = "you"
_SUBJECTS = {Who.NEXT: "the next player", Who.OTHERS: "each opponent", Who.EVERYONE: "everyone"}
_WHOLE_TABLE = {
    "everyone takes": "everyone takes a random tile from their neighbour on that side",
    "everyone gives": "everyone hands their neighbour on that side a tile of their choice",
    "trains derail": "each started personal train passes its last tile to the next on that side",
    "all trains derail": (
        "each started train, the Mexican too, passes its last tile to the next on that side"
    ),
    "play reverses": "the order of play turns round",
}


def _some(count: int, noun: str) -> str:
    return f"a {noun}" if count == 1 else counted(count, noun)


def effect_text(effect: Effect, player: str = YOU, target: str = "the target") -> str:
    """One effect as a clause. `player` and `target` name those two, and either may be "you"."""
    if effect in _WHOLE_TABLE:
        return _WHOLE_TABLE[effect]
    subject = {Who.YOU: player, Who.TARGET: target, **_SUBJECTS}[effect.who]
    s, their, whose = ("", "your", "your") if subject == YOU else ("s", "their", f"{subject}'s")
    other, tiles = player if effect.who == Who.TARGET else target, _some(effect.amount, "tile")
    train = subject if subject.endswith("train") else f"{whose} train"
    return {
        Verb.DRAW: f"{subject} draw{s} {tiles}",
        Verb.OWE: f"{subject} draw{s} {tiles} at the start of {their} next turn",
        Verb.SKIP: f"{subject} lose{s} {_some(effect.amount, 'turn')}",
        Verb.MARK: f"{whose} marker goes up",
        Verb.UNMARK: f"{whose} marker comes down",
        Verb.TWIST: f"the last tile of {train} turns round",
        Verb.TAKE: f"{subject} take{s} a random tile from {other}",
        Verb.GIVE: f"{subject} give{s} {other} a tile of {their} choice",
        Verb.SWAP_HANDS: f"{subject} swap{s} hands with {other}",
        Verb.PLAY_AGAIN: f"{subject} play{s} again",
    }[effect.verb]


def word_summary(word: WordRule) -> str:
    """What a word does, as one clause for a list."""
    if word.tile == Word.WILD:
        end = "your own train's end, or a double" if word.aim == "own_train" else "any end"
        return f"fits {end}, and leaves any number"
    target = "that train" if word.aim == "train" else "the target"
    return ", then ".join(effect_text(each, target=target) for each in word.effects)


def word_sentences(rules: Rules, name: str) -> str:
    word, head = rules.words[name], f"{name.capitalize()} ({counted(rules.count[name], 'tile')}"
    head += f", {counted(rules.points[name], 'point')} if left in hand)."
    if word.tile == Word.WILD:
        where = (
            "your own train, or to cover a double"
            if word.aim == "own_train"
            else "any train that you may use"
        )
        return (
            f"{head} Lay it on {where}, and name the number that it leaves. Naming the same "
            "number makes it a double."
        )
    is_widened = rules.self_target and word.tile in SELF_TARGETED
    aim = {
        "opponent": "Pick any player as the target"
        if is_widened
        else "Pick an opponent as the target",
        "player": "Pick any player as the target",
        "train": "Pick any train",
        "side": "Pick left or right",
    }.get(word.aim)
    if "target twists" in word.effects:
        aim = f"{aim}, with two tiles or more{'' if word.aim == 'train' else ' on their train'}"
    summary = word_summary(word)
    does = f"{aim}: {summary}." if aim else f"{summary[0].upper()}{summary[1:]}."
    return f"{head} {does}" + " As your last tile it does nothing." * moves_tiles(word)


def _doubles(pips: tuple[int, ...]) -> str:
    return in_words(f"{pip}-{pip}" for pip in pips)


def _the_set(rules: Rules) -> Iterator[str]:
    words = sum(rules.count.values())
    extra = f" and {counted(words, 'word tile')}" if words else ""
    yield f"Use a double-{rules.max_pip} set{extra}: {len(tile_set(rules))} tiles in all."
    if rules.partners:
        yield "Four, six or eight play. Players who sit opposite each other are partners."
    shared = "" if rules.mexican_opens == "never" else ", and all share one Mexican train"
    yield f"Each player has a train and a marker{shared}."


def _hands(rules: Rules) -> str:
    if isinstance(rules.hand_size, int):
        return counted(rules.hand_size, "tile") + " each"
    if isinstance(rules.hand_size, tuple):
        sizes = enumerate(rules.hand_size, start=MIN_PLAYERS)
        return "each player " + in_words(
            f"{size} tiles if {players} play" for players, size in sizes
        )
    return (
        "15 tiles each to up to four players, 12 to five or six, and 10 to more; if the set is too "
        "small for that, as many as leave a quarter of it"
    )


def _the_deal(rules: Rules) -> Iterator[str]:
    order, is_fixed = engine_order(rules), rules.engine in ("hunt", "placed")
    if is_fixed:
        yield f"Each round has an engine, in this order: {_doubles(order[: rules.rounds])}."
    else:
        which = "any double" if len(order) > rules.max_pip else f"one of {_doubles(order)}"
        yield f"Each round has an engine: {which}, if it has not opened a round yet."
    if rules.rounds > len(order):
        yield "When all have been used, they start again."
    yield "The first seat moves one place to the left each round."
    if rules.engine == "placed":
        yield f"Put the engine in the middle, shuffle the rest, and deal {_hands(rules)}."
        yield "The rest are the boneyard. The first seat begins, and play goes clockwise."
        return
    yield f"Shuffle all the tiles, and deal {_hands(rules)}. The rest are the boneyard."
    found = {"first_drawn": "the first engine dealt", "highest": "the highest engine"}
    yield f"Whoever holds {found.get(rules.engine, 'the engine')} puts it in the middle."
    yield "If nobody has one, draw a tile each, from the first seat on, until it turns up."
    if rules.first_turn == "free":
        yield "That player may start their own train at once, or pass. Play then goes clockwise."
    else:
        yield "That player goes on to an ordinary turn. Play then goes clockwise."


def _trains(rules: Rules) -> Iterator[str]:
    yield (
        "Lay one tile on a train, so that it matches the open end. An empty train needs the "
        "engine's number."
    )
    partner = ", your partner's" * rules.partners
    yield f"You may use your own train{partner} and any train whose marker is up."
    if rules.start_others:
        yield "Once yours is started, you may also start anyone else's."
    else:
        yield "You may not start another player's train unless it is open to you."
    yield {
        "after_all": "The Mexican train opens once every personal train is started.",
        "at_once": "The Mexican train is open from the start.",
        "after_lap": "The Mexican train opens once there has been a turn for each player.",
        "never": "There is no Mexican train.",
    }[rules.mexican_opens]
    if rules.first_turn != "free":
        yield "Until your own train is started, you may lay tiles only there."
    if rules.first_turn == "chain":
        yield "In the turn that starts it, you may keep adding to it."


def _a_turn(rules: Rules) -> Iterator[str]:
    yield from _trains(rules)
    is_optional = words_in(rules) and not rules.must_play_words
    yield "If you can play, you must" + (", unless only a word would do." if is_optional else ".")
    draws = {1: "one tile", "until_able": "until you can"}.get(rules.draws)
    yield (
        f"If not, draw {draws or f'until you can, up to {rules.draws} tiles'}, and play if that "
        "lets you."
    )
    yield "If you still cannot, put your marker up."
    where = "any train" if rules.marker_down == "any_train" else "your own train"
    yield f"It comes down when you lay a tile on {where}."


def _a_double(rules: Rules) -> Iterator[str]:
    if rules.after_double == "cover":
        yield "After a double, cover it in the same turn with a tile that matches it."
    else:
        yield "After a double, lay a further tile on it or on any train that you may use."
        yield "Another double earns another tile. In an opening or a first chain, cover the double."
    yield {
        "announce": "If you cannot, your turn just ends.",
        "mark": "If you cannot, put your marker up.",
        "draw": "If you cannot, draw as in any turn, and put your marker up if that does not help.",
    }[rules.own_double]
    if not rules.others_cover:
        yield "A double that is left uncovered is then like any other end."
    else:
        yield (
            "While a double is left open, the only move for anyone is to cover it, on whatever "
            "train."
        )
        if rules.after_double == "anywhere":
            yield "Several are covered oldest first, one a turn."
    if rules.dead_double == "released":
        yield "A double needs no cover if every tile with its number is already on the table."
    elif rules.others_cover:
        yield "One that nobody can cover stays open."


def _the_words(rules: Rules) -> Iterator[str]:
    words = [rules.words[name] for name in words_in(rules)]
    if any(word.effects for word in words):
        but = " other than Wild" * bool(rules.count.wild)
        yield f"Playing a word{but} is your whole turn, and is not allowed while a double is open."
    if rules.skip_blocks_train and any(e.verb == Verb.SKIP for w in words for e in w.effects):
        yield "Nobody may lay a tile on the train of a player who has a turn still to lose."
    if rules.partners and words:
        yield "Your partner is not an opponent."
    yield from (f"\n{word_sentences(rules, name)}" for name in words_in(rules))


def _scoring(rules: Rules) -> Iterator[str]:
    yield (
        "A round ends when someone has no tiles, or when the boneyard is empty and nobody can play."
    )
    if not rules.out_on_double:
        yield "You cannot go out on a double while tiles are left to draw: draw for its cover."
    else:
        yield "You may go out on a double."
    yield f"Everyone scores the pips{' and words' * bool(words_in(rules))} left in their hand."
    if rules.blank_half:
        yield f"A blank half counts {rules.blank_half}, other than on 0-0."
    yield f"0-0 counts {rules.double_blank or 'nothing'}."
    whose = "team's total" if rules.partners else "total"
    ends = [f"a {whose} reaches {rules.target_score:,}"] if rules.target_score else []
    ends += [f"{as_text(rules.minutes)} minutes have passed"] if rules.minutes else []
    if not ends:
        yield f"A game has {counted(rules.rounds, 'round')}."
    else:
        is_open = rules.rounds == usual_rounds(rules) == MAX_ROUNDS
        last = "" if is_open else f", or else with round {rules.rounds}"
        yield f"The game ends with the round in which {in_words(ends, 'or')}{last}."
    yield f"The lowest {whose} wins, and a tie shares the win."


def _parts(rules: Rules) -> dict[str, Iterator[str]]:
    return {
        "The set": _the_set(rules),
        "Starting a round": _the_deal(rules),
        "A turn": _a_turn(rules),
        "Doubles": _a_double(rules),
        "Words": _the_words(rules),
        "Scoring": _scoring(rules),
    }


def rules_in_words(rules: Rules) -> dict[str, list[str]]:
    """Paragraphs that a family could play from, by heading."""
    texts = {heading: " ".join(each).strip() for heading, each in _parts(rules).items()}
    return {heading: text.split(" \n") for heading, text in texts.items() if text}


def differences_in_words(rules: Rules, base: Rules) -> list[str]:
    """The sentences of these rules that those of `base` lack, and any words that are left out."""
    new, old = (
        [each.strip() for part in _parts(one).values() for each in part] for one in (rules, base)
    )
    gone = [name.capitalize() for name in words_in(base) if name not in words_in(rules)]
    return [each for each in new if each not in old] + [
        f"There is no {in_words(gone, 'or')}." for _ in gone[:1]
    ]
