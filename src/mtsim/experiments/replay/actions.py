"""What a player did, in words. A replay and `play` both tell a game through this."""

from collections.abc import Sequence

from mtsim._util.messages import in_words
from mtsim.experiments.replay.scenes import Event, Scene
from mtsim.rules.sentences import effect_text
from mtsim.rules.tiles import MEXICAN, NONE, Seat, is_word
from mtsim.strategy.move import Action
from mtsim.strategy.wording import Names, hand_text, tile_text


def describe(event: Event, scene: Scene, names: Names) -> str:
    """The action, as it follows its player's name. `scene` is the table afterwards."""
    action = event.action
    tile, seat = tile_text(action.tile), action.seat
    if action.action == "word":
        return f"{names.verb(seat, 'play')} {tile}{_aim_and_effects(event, scene, names)}"
    if action.action == "place":
        laid = f"{tile} as {action.near}-{action.far}" if is_word(action.tile) else tile
        is_open = action.train in scene.open_doubles
        end = "a double to be covered" if is_open else f"leaving {action.far}"
        return f"{names.verb(seat, 'play')} {laid} on {names.train(action.train, seat)}, {end}"
    if action.action == "gain":
        return describe_gains([action], names)
    if action.action == "give":
        return f"{names.verb(seat, 'choose')} {tile} to give {names.player(action.target)}"
    verb, rest = {
        "hunt": ("draw", f" {tile}, looking for the engine"),
        "open": ("put", f" the engine, {tile}, on the hub"),
        "draw": ("draw", f" {tile}"),
        "mark": ("pass", f", with {names.their(seat)} marker up"),
        "pass": ("leave", " the double uncovered") if scene.open_doubles else ("add", " nothing"),
        "skipped": ("lose", " the turn to a Skip"),
    }[action.action]
    return names.verb(seat, verb) + rest


def describe_gains(gains: Sequence[Action], names: Names) -> str:
    """Tiles that one seat gets from one place."""
    seat, giver, tiles = gains[0].seat, gains[0].target, [each.tile for each in gains]
    source = "the boneyard" if giver == NONE else names.player(giver)
    listed = tile_text(tiles[0]) if len(tiles) == 1 else hand_text(tiles)
    return f"{names.verb(seat, 'get')} {listed} from {source}"


def describe_ending(went_out: Seat, names: Names) -> str:
    """A sentence on how a round ended."""
    if went_out == NONE:
        return "The boneyard is empty and nobody can play: the round is blocked."
    return f"{subject(went_out, names)} {names.verb(went_out, 'go')} out."


def subject(seat: Seat, names: Names) -> str:
    """The seat's name, to start a sentence."""
    return "You" if seat == names.you else names.player(seat)


def _aim_and_effects(event: Event, scene: Scene, names: Names) -> str:
    action, effects = event.action, event.effects
    if not effects:
        return f" as {names.their(action.seat)} last tile"
    if outcome := _outcome(event, scene, names):
        return outcome
    aim, target = "", ""
    if action.direction != NONE:
        aim = f" {names.side(action.direction)}"
    elif action.target == MEXICAN:
        aim = f" on {(target := names.train(MEXICAN))}"
    elif action.target != NONE:
        aim, target = f" on {names.target(action.target, action.seat)}", names.player(action.target)
    if effects == ("target skips 1",):
        return aim
    clauses = (effect_text(each, names.player(action.seat), target) for each in effects)
    return f"{aim}: {', then '.join(clauses)}"


def _outcome(event: Event, scene: Scene, names: Names) -> str:
    """What came of a word whose result the table or its own row shows; for any other, nothing."""
    action, effects, seats = event.action, event.effects, range(len(scene.players))
    if effects == ("play reverses",):
        order = (str((action.seat + scene.direction * (step + 1)) % len(seats)) for step in seats)
        return f": the order of play is now seats {in_words(order)}"
    if effects == ("trains derail",):
        return _derailment([seat for seat in seats if scene.trains[seat]], action.direction)
    if effects == ("target twists",):
        end = scene.trains[action.target][-1].far
        return f" on {names.train(action.target, action.seat)}, which now ends in {end}"
    if effects == ("target draws 1",) and not (event.boneyard or event.has_got):
        return f" on {names.target(action.target, action.seat)}, but the boneyard is empty"
    if not event.has_got:
        return ""
    target = names.target(action.target, action.seat)
    if "you give" in effects:
        return f" with {target}, giving {tile_text(action.gave)} and taking {tile_text(action.got)}"
    drawer = "and you draw" if action.target == names.you else "who draws"
    return f" on {target}, {drawer} {tile_text(action.got)}"


def _derailment(started: list[int], direction: int) -> str:
    """Say where the tiles went, by seat: a replay has no round table to show "left"."""
    if len(started) <= 1:
        return ", to no effect: fewer than two personal trains are started"
    moves = (
        f"{seat} to {started[(place + direction) % len(started)]}"
        for place, seat in enumerate(started)
    )
    return f": the trains' last tiles move from seat {in_words(moves)}"
