"""What a player did, in words. A replay and `play` both tell a game through this."""

from mtsim._util.messages import in_words
from mtsim.experiments.replay.scenes import Event, Scene
from mtsim.rules.tiles import NONE, Seat, Word, is_word
from mtsim.strategy.wording import Names, tile_text


def describe(event: Event, scene: Scene, names: Names) -> str:
    """The action, as it follows its player's name. `scene` is the table afterwards."""
    action, has_double = event.action, scene.open_double != NONE
    tile, seat = tile_text(action.tile), action.seat
    if action.action == "word":
        return f"{names.verb(seat, 'play')} {tile}{_effect(event, scene, names)}"
    if action.action == "place":
        laid = f"{tile} as {action.near}-{action.far}" if is_word(action.tile) else tile
        end = "a double to be covered" if has_double else f"leaving {action.far}"
        return f"{names.verb(seat, 'play')} {laid} on {names.train(action.train, seat)}, {end}"
    verb, rest = {
        "hunt": ("draw", f" {tile}, looking for the engine"),
        "open": ("put", f" the engine, {tile}, on the hub"),
        "draw": ("draw", f" {tile}"),
        "mark": ("pass", f", with {names.their(seat)} marker up"),
        "pass": ("leave", " the double uncovered") if has_double else ("add", " nothing"),
        "skipped": ("lose", " the turn to a Skip"),
    }[action.action]
    return names.verb(seat, verb) + rest


def describe_ending(went_out: Seat, names: Names) -> str:
    """A sentence on how a round ended."""
    if went_out == NONE:
        return "The boneyard is empty and nobody can play: the round is blocked."
    return f"{subject(went_out, names)} {names.verb(went_out, 'go')} out."


def subject(seat: Seat, names: Names) -> str:
    """The seat's name, to start a sentence."""
    return "You" if seat == names.you else names.player(seat)


def _effect(event: Event, scene: Scene, names: Names) -> str:
    action, seats = event.action, range(len(scene.players))
    if action.tile == Word.REVERSE:
        order = (str((action.seat + scene.direction * (step + 1)) % len(seats)) for step in seats)
        return f": the order of play is now seats {in_words(order)}"
    if action.tile == Word.DERAIL:
        return _derailment([seat for seat in seats if scene.trains[seat]], action.direction)
    if action.target == NONE:
        return f" as {names.their(action.seat)} last tile"
    if action.tile == Word.TWIST:
        end = scene.trains[action.target][-1].far
        return f" on {names.train(action.target, action.seat)}, which now ends in {end}"
    target = names.target(action.target, action.seat)
    if action.tile == Word.TRADE:
        return f" with {target}, giving {tile_text(action.gave)} and taking {tile_text(action.got)}"
    if action.tile == Word.DRAW:
        if not event.got_a_tile:
            return f" on {target}, but the boneyard is empty"
        drawer = "and you draw" if action.target == names.you else "who draws"
        return f" on {target}, {drawer} {tile_text(action.got)}"
    return f" on {target}"


def _derailment(started: list[int], direction: int) -> str:
    """Say where the tiles went, by seat: a replay has no round table to show "left"."""
    if len(started) <= 1:
        return ", to no effect: fewer than two personal trains are started"
    moves = (
        f"{seat} to {started[(place + direction) % len(started)]}"
        for place, seat in enumerate(started)
    )
    return f": the trains' last tiles move from seat {in_words(moves)}"
