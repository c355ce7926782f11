"""Going round the table, and between absolute seats and those of the player to move."""

from mtsim._jit.kernels import kernel
from mtsim.engine.state import Table
from mtsim.rules.tiles import MEXICAN, RelativeSeat, Seat


@kernel
def wrapped(table: Table, seat: Seat) -> Seat:
    """`seat` modulo the players, for a seat at most one lap out. Division is slow."""
    below = seat - table.players if seat >= table.players else seat
    return seat + table.players if seat < 0 else below


@kernel
def absolute_seat(table: Table, relative: RelativeSeat) -> Seat:
    seat = table.seat + relative
    return seat - table.players if seat >= table.players else seat


@kernel
def absolute_train(table: Table, relative: RelativeSeat) -> Seat:
    seat = absolute_seat(table, relative)
    return MEXICAN if relative == MEXICAN else seat


@kernel
def relative_train(table: Table, train: Seat) -> RelativeSeat:
    """Count a train or a seat from the player to move. MEXICAN and NONE stay as they are."""
    return wrapped(table, train - table.seat) if 0 <= train < MEXICAN else train


@kernel
def all_seats(table: Table) -> int:
    return (1 << table.players) - 1


@kernel
def first_seat(table: Table) -> Seat:
    return (table.round - 1) % table.players


@kernel
def relative_trains(table: Table, trains: int) -> int:
    """A bit for each of these trains, with seats counted from the player to move."""
    seats = trains & all_seats(table)
    rotated = (seats | seats << table.players) >> table.seat & all_seats(table)
    return rotated | trains & (1 << MEXICAN)


@kernel
def partner_of(table: Table, seat: Seat) -> Seat:
    """The seat opposite or, without partners, the seat itself."""
    other = seat + table.rules.partner
    return other - table.players if other >= table.players else other


@kernel
def team_total(table: Table, seat: Seat) -> int:
    return table.totals[seat] + table.totals[partner_of(table, seat)] * table.rules.partners


@kernel
def highest_total(table: Table) -> int:
    highest = 0
    for seat in range(table.players):
        highest = max(highest, team_total(table, seat))
    return highest
