/* What one core can do on this game: the default rules of docs/rules.md in plain C, with `greedy`
 * in every seat (the heaviest tile, ties at random), and no switches, plugins or log.
 *
 *   cc -O3 -march=native -o yardstick yardstick.c && ./yardstick GAMES [PLAYERS]
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { PIPS = 13, TILES = 105, MAX_PLAYERS = 8, HAND_SIZE = 7, COPIES = 2, MAX_MOVES = 1024 };
enum { NONE = -1 };

/* A tile is high << 4 | low, or FIRST_WORD + its word. */
enum { FIRST_WORD = 256 };
enum { SKIP, DRAW, REVERSE, TRADE, TWIST, DERAIL, WILD, WORDS };
static const int WORD_POINTS[WORDS] = {30, 30, 30, 30, 40, 40, 50};

typedef struct {
    uint16_t fits[PIPS]; /* bit b of fits[a] is the tile a-b */
    uint8_t copies[WORDS];
    uint8_t words_held; /* a bit for each word */
    int size;
    int points;
} Hand;

typedef struct {
    int16_t tile;
    int8_t target; /* a train, a seat, or Derail's direction */
    int8_t far;    /* the number left open */
    int16_t gift;  /* what a Trade gives */
} Move;

/* A train has its owner's number, and the Mexican train's is `players`. */
static struct {
    Hand hands[MAX_PLAYERS];
    int inner[MAX_PLAYERS + 1];
    int ends[MAX_PLAYERS + 1];
    int lengths[MAX_PLAYERS + 1];
    int skips[MAX_PLAYERS];
    unsigned marked; /* a bit for each train */
    unsigned started;
    int boneyard;    /* how many tiles, at the front of `pile` */
    int step;        /* to the next seat: 1, or players - 1 */
    int open_double; /* a train, or NONE */
} table;
static int16_t pile[TILES];

/* The heaviest of the moves offered so far. */
static Move best[MAX_MOVES];
static int best_count;
static int best_points;

static int players;
static long turns;
static long blocked_rounds;
static uint64_t random_state = 2;

/* SplitMix64, scaled to 0 .. bound - 1. */
static inline int random_below(int bound) {
    random_state += 0x9e3779b97f4a7c15ULL;
    uint64_t bits = random_state;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ULL;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebULL;
    return (bits >> 32) * bound >> 32;
}

/* Tiles and hands */

static inline int lowest_bit(unsigned bits) {
    return __builtin_ctz(bits);
}

static inline int tile_with(int one, int other) {
    return one > other ? one << 4 | other : other << 4 | one;
}

static inline int points_of(int tile) {
    return tile >= FIRST_WORD ? WORD_POINTS[tile - FIRST_WORD] : (tile >> 4) + (tile & 15);
}

/* `change` is 1 to add the tile, or -1 to remove it. */
static inline void change_hand(Hand *hand, int tile, int change) {
    hand->size += change;
    hand->points += change * points_of(tile);
    if (tile >= FIRST_WORD) {
        int word = tile - FIRST_WORD;
        hand->copies[word] += change;
        hand->words_held = (hand->words_held & ~(1 << word)) | (hand->copies[word] > 0) << word;
    } else {
        int high = tile >> 4;
        int low = tile & 15;
        hand->fits[high] ^= 1 << low;
        if (high != low)
            hand->fits[low] ^= 1 << high;
    }
}

static inline int draw(int seat) {
    int place = random_below(table.boneyard--);
    int tile = pile[place];
    pile[place] = pile[table.boneyard];
    pile[table.boneyard] = tile;
    change_hand(&table.hands[seat], tile, 1);
    return tile;
}

/* Returns how many tiles it wrote. With `distinct`, a word is listed at most once. */
static int list_hand(const Hand *hand, int *tiles, int distinct) {
    int count = 0;
    for (int high = 0; high < PIPS; high++)
        for (unsigned lows = hand->fits[high] & ((2u << high) - 1); lows; lows &= lows - 1)
            tiles[count++] = high << 4 | lowest_bit(lows);
    for (int word = 0; word < WORDS; word++)
        for (int left = distinct ? hand->copies[word] > 0 : hand->copies[word]; left; left--)
            tiles[count++] = FIRST_WORD + word;
    return count;
}

/* Choosing: every legal move is offered, and the heaviest are kept. */

static inline void offer(int tile, int target, int far, int gift) {
    int points = points_of(tile);
    if (points > best_points) {
        best_points = points;
        best_count = 0;
    }
    if (points == best_points)
        best[best_count++] = (Move){tile, target, far, gift};
}

/* Starts a new choice. */
static inline void offer_placements(const Hand *hand, unsigned trains) {
    best_count = 0;
    best_points = -1;
    for (; trains; trains &= trains - 1) {
        int train = lowest_bit(trains);
        int end = table.ends[train];
        for (unsigned fars = hand->fits[end]; fars; fars &= fars - 1)
            offer(tile_with(end, lowest_bit(fars)), train, lowest_bit(fars), 0);
        if (hand->copies[WILD])
            for (int far = 0; far < PIPS; far++)
                offer(FIRST_WORD + WILD, train, far, 0);
    }
}

static inline void offer_word(int seat, int word) {
    Hand *hand = &table.hands[seat];
    int tile = FIRST_WORD + word;
    if (word == DERAIL) {
        offer(tile, 1, 0, 0);
        offer(tile, -1, 0, 0);
        return;
    }
    if (word == REVERSE || (word == TRADE && hand->size == 1)) {
        offer(tile, NONE, 0, 0);
        return;
    }
    int gifts[TILES];
    int gift_count = 1; /* other words have one move for each target */
    gifts[0] = 0;
    if (word == TRADE) {
        change_hand(hand, tile, -1);
        gift_count = list_hand(hand, gifts, 1);
        change_hand(hand, tile, 1);
    }
    for (int target = 0; target < players; target++)
        if (target != seat && (word != TWIST || table.lengths[target] >= 2))
            for (int i = 0; i < gift_count; i++)
                offer(tile, target, 0, gifts[i]);
}

static void offer_moves(int seat) {
    Hand *hand = &table.hands[seat];
    if (table.open_double >= 0) {
        offer_placements(hand, 1u << table.open_double);
        return;
    }
    unsigned personal = (1u << players) - 1;
    unsigned trains = 1u << seat | table.marked;
    if (table.started >> seat & 1)
        trains |= personal & ~table.started;
    if ((table.started & personal) == personal)
        trains |= 1u << players;
    offer_placements(hand, trains);
    for (unsigned words = hand->words_held & ~(1 << WILD); words; words &= words - 1)
        offer_word(seat, lowest_bit(words));
}

/* Playing */

static void twist(int train) {
    int end = table.ends[train];
    table.ends[train] = table.inner[train];
    table.inner[train] = end;
}

static void trade(Hand *mine, Hand *theirs, int gift) {
    int tiles[TILES];
    int count = list_hand(theirs, tiles, 0);
    int taken = tiles[random_below(count)];
    change_hand(theirs, taken, -1);
    change_hand(theirs, gift, 1);
    change_hand(mine, gift, -1);
    change_hand(mine, taken, 1);
}

static void derail(int direction) {
    int trains[MAX_PLAYERS], inner[MAX_PLAYERS], ends[MAX_PLAYERS];
    int count = 0;
    for (int train = 0; train < players; train++)
        if (table.lengths[train]) {
            inner[count] = table.inner[train];
            ends[count] = table.ends[train];
            trains[count++] = train;
        }
    for (int i = 0; i < count; i++) {
        int next = trains[(i + direction + count) % count];
        table.inner[next] = inner[i];
        table.ends[next] = ends[i];
    }
}

static void play_word(int seat, Move move) {
    switch (move.tile - FIRST_WORD) {
    case SKIP:
        table.skips[move.target]++;
        break;
    case DRAW:
        if (table.boneyard)
            draw(move.target);
        break;
    case REVERSE:
        table.step = players - table.step;
        break;
    case TWIST:
        twist(move.target);
        break;
    case TRADE:
        if (move.target >= 0) /* as a last tile, it has no effect */
            trade(&table.hands[seat], &table.hands[move.target], move.gift);
        break;
    case DERAIL:
        derail(move.target);
        break;
    }
}

/* Plays one of the best moves, if there is any, and then covers its own doubles. */
static void play_best(int seat) {
    Hand *hand = &table.hands[seat];
    while (best_count) {
        Move move = best[best_count > 1 ? random_below(best_count) : 0];
        change_hand(hand, move.tile, -1);
        if (move.tile >= FIRST_WORD && move.tile != FIRST_WORD + WILD) {
            play_word(seat, move);
            return;
        }
        int train = move.target;
        table.open_double = table.ends[train] == move.far ? train : NONE;
        table.inner[train] = table.ends[train];
        table.ends[train] = move.far;
        table.lengths[train]++;
        table.started |= 1u << train;
        table.marked &= ~(1u << seat);
        if (table.open_double < 0 || !hand->size)
            return;
        offer_placements(hand, 1u << table.open_double);
    }
}

/* Deals, hunts and lays the engine. Returns who laid it. */
static int start_round(int round) {
    int pip = PIPS - 1 - round;
    int engine = tile_with(pip, pip);
    int opener = NONE;
    memset(&table, 0, sizeof table);
    table.boneyard = TILES;
    table.step = 1;
    table.open_double = NONE;
    for (int train = 0; train <= players; train++)
        table.ends[train] = pip;
    for (int seat = 0; seat < players; seat++)
        for (int i = 0; i < HAND_SIZE; i++)
            if (draw(seat) == engine)
                opener = seat;
    for (int seat = round % players; opener < 0; seat = seat + 1 == players ? 0 : seat + 1)
        if (draw(seat) == engine)
            opener = seat;
    change_hand(&table.hands[opener], engine, -1);
    return opener;
}

static void play_round(int round) {
    int seat = start_round(round);
    int stuck = 0; /* turns in a row that count towards a block */
    offer_placements(&table.hands[seat], 1u << seat);
    play_best(seat);
    turns++;
    while (table.hands[seat].size) {
        seat += table.step;
        seat -= seat >= players ? players : 0;
        turns++;
        if (table.skips[seat]) {
            table.skips[seat]--;
            stuck = 0;
            continue;
        }
        offer_moves(seat);
        if (!best_count && table.boneyard) {
            draw(seat);
            offer_moves(seat);
        }
        if (best_count) {
            stuck = 0;
            play_best(seat);
            continue;
        }
        /* A new marker may give the others a move, so the count starts again. */
        int was_marked = table.marked >> seat & 1;
        stuck = table.boneyard ? 0 : was_marked ? stuck + 1 : 1;
        table.marked |= 1u << seat;
        if (stuck == players) {
            blocked_rounds++;
            return;
        }
    }
}

static void fill_pile(void) {
    int count = 0;
    for (int high = 0; high < PIPS; high++)
        for (int low = 0; low <= high; low++)
            pile[count++] = tile_with(high, low);
    for (int i = 0; i < COPIES * WORDS; i++)
        pile[count++] = FIRST_WORD + i / COPIES;
}

int main(int argc, char **argv) {
    long games = argc > 1 ? atol(argv[1]) : 20000;
    players = argc > 2 ? atoi(argv[2]) : 4;
    if (games < 1 || players < 2 || players > MAX_PLAYERS) {
        fputs("usage: yardstick GAMES [PLAYERS 2-8]\n", stderr);
        return 2;
    }
    fill_pile();
    long points = 0;
    clock_t began = clock();
    for (long game = 0; game < games; game++)
        for (int round = 0; round < PIPS; round++) {
            play_round(round);
            for (int seat = 0; seat < players; seat++)
                points += table.hands[seat].points;
        }
    double seconds = (double)(clock() - began) / CLOCKS_PER_SEC;
    printf("{\"games_per_second\": %.0f, ", games / seconds);
    printf("\"mean_score\": %.2f, ", (double)points / games / players);
    printf("\"turns_per_game\": %.1f, ", (double)turns / games);
    printf("\"blocked_share\": %.4f}\n", (double)blocked_rounds / games / PIPS);
}
