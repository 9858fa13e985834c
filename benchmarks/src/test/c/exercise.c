/*
 * Usage: exercise BOARD_FILE [OPTION VALUE]...
 * Holds the adapter that it is linked with to adapter.h, on three ranks and with no JVM, so that the sanitizers see
 * every byte. Under mpirun it is one rank; otherwise it forks all three. The ranks meet in BOARD_FILE, which must be
 * new. With the option "brief", only two ranks exchange, and little.
 */
#define _GNU_SOURCE
#include "adapter.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RANKS = 3, NOTE_BYTES = 16384, GAP = 3, PATIENCE_S = 200 };

typedef struct {
    size_t size;
    int count;
} shape;

typedef struct {
    size_t length;
    char bytes[NOTE_BYTES];
} note;

extern const lg_adapter linkgauge_adapter;
static const lg_adapter *const adapter = &linkgauge_adapter;
static lg_link *own;
static struct {
    atomic_uint arrivals;
    note notes[RANKS][RANKS];
} * board;

#define REQUIRE(condition)                                                                                             \
    do {                                                                                                               \
        if (!(condition)) {                                                                                            \
            fprintf(stderr, "failed at line %d: %s: %s\n", __LINE__, #condition, own ? own->error : "");               \
            _exit(1);                                                                                                  \
        }                                                                                                              \
    } while (0)

#define EACH_PEER(peers)                                                                                               \
    for (int peer = 0; peer < RANKS; peer++)                                                                           \
        if ((peers) >> peer & 1)

static void meet(void) {
    unsigned goal = (atomic_fetch_add(&board->arrivals, 1) / RANKS + 1) * RANKS;
    while (board->arrivals < goal) {
        if (adapter->progress) {
            adapter->progress(own);
        }
        usleep(50);
    }
}

static FILE *begin_note(int peer) {
    return fmemopen(board->notes[own->rank][peer].bytes, NOTE_BYTES, "w");
}

static void end_note(int peer, FILE *out) {
    board->notes[own->rank][peer].length = (size_t)ftell(out);
    fclose(out);
}

static void connect_to(unsigned peers) {
    if (!adapter->address) {
        return;
    }
    EACH_PEER(peers) {
        FILE *out = begin_note(peer);
        REQUIRE(adapter->address(own, peer, out) == LG_OK);
        end_note(peer, out);
    }
    meet();
    EACH_PEER(peers) {
        const note *address = &board->notes[peer][own->rank];
        REQUIRE(adapter->connect(own, peer, address->bytes, address->length) == LG_OK);
    }
    meet();
}

static lg_transfer *prepare(lg_direction direction, int peer, shape form) {
    lg_transfer *transfer = calloc(1, adapter->transfer_size);
    *transfer = (lg_transfer){
        .direction = direction, .peer = peer, .size = form.size, .stride = form.size + GAP, .count = form.count};
    transfer->address = calloc(1, lg_span(transfer));
    REQUIRE(adapter->prepare(own, transfer) == LG_OK);
    return transfer;
}

static void release(lg_transfer *transfer) {
    adapter->release(own, transfer);
    free(transfer->address);
    free(transfer);
}

static void post(lg_transfer *transfer) {
    REQUIRE(transfer->direction == LG_READ_TARGET || adapter->post(own, transfer) == LG_OK);
}

static void finish(lg_transfer *transfer) {
    lg_status status = LG_OK;
    while (transfer->direction != LG_READ_TARGET && (status = adapter->test(own, transfer)) == LG_PENDING) {
        sched_yield();
    }
    REQUIRE(status == LG_OK);
}

/* These loops are most of an emulated guest's time, and no part of an adapter. */
#define UNWATCHED __attribute__((no_sanitize("address", "undefined")))

/* Differs with sender, receiver, round and place. The gaps hold it too, so that copying them shows. */
UNWATCHED static inline char payload(int from, int to, int round, size_t offset) {
    return (char)((offset * 0x9E3779B97F4A7C15 >> 56) + (size_t)(from * 2 + to * 8 + round * 32)) | 1;
}

UNWATCHED static void fill(const lg_transfer *out, int round) {
    for (size_t at = 0, span = lg_span(out); at < span; at++) {
        out->address[at] = payload(own->rank, out->peer, round, at);
    }
}

/* From the end, where data that is announced too early would still be missing. */
UNWATCHED static void check(const lg_transfer *in, int round) {
    for (int i = in->count - 1; i >= 0; i--) {
        const char *message = lg_message(in, i);
        for (size_t at = in->size; at-- > 0;) {
            REQUIRE(message[at] == payload(in->peer, own->rank, round, (size_t)i * in->stride + at));
        }
        REQUIRE(i == 0 || memcmp(message - GAP, (char[GAP]){0}, GAP) == 0);
    }
}

static void exchange_keys(unsigned peers, lg_transfer *targets[], lg_transfer *aimed[]) {
    EACH_PEER(peers) {
        FILE *out = begin_note(peer);
        REQUIRE(adapter->key(own, targets[peer], out) == LG_OK);
        end_note(peer, out);
    }
    meet();
    EACH_PEER(peers) {
        const note *key = &board->notes[peer][own->rank];
        REQUIRE(adapter->aim(own, aimed[peer], key->bytes, key->length) == LG_OK);
    }
}

/* In odd rounds the data is on its way before its receive is posted. */
static void exchange(unsigned peers, lg_direction giving, lg_direction getting, shape form) {
    lg_transfer *out[RANKS], *in[RANKS];
    printf("rank %d, peers 0x%x, direction %d, %d x %zu bytes\n", own->rank, peers, giving, form.count, form.size);
    EACH_PEER(peers) {
        out[peer] = prepare(giving, peer, form);
        in[peer] = prepare(getting, peer, form);
    }
    if (giving != LG_SEND) {
        exchange_keys(peers, giving == LG_WRITE ? in : out, giving == LG_WRITE ? out : in);
    }
    for (int round = 0; round < 2; round++) {
        EACH_PEER(peers) {
            fill(out[peer], round);
        }
        for (int turn = 0; turn < 2; turn++) {
            meet();
            EACH_PEER(peers) {
                post(turn == round ? in[peer] : out[peer]);
            }
        }
        EACH_PEER(peers) {
            finish(in[peer]);
            check(in[peer], round);
        }
        EACH_PEER(peers) {
            finish(out[peer]);
        }
        meet();
    }
    EACH_PEER(peers) {
        release(out[peer]);
        release(in[peer]);
    }
}

/* The lower rank of a pair asks, and the higher one answers. */
static void ping_pong(int peer, size_t size) {
    lg_transfer *out = prepare(LG_SEND, peer, (shape){size, 1}), *in = prepare(LG_RECEIVE, peer, (shape){size, 1});
    for (int round = 0; round < 2; round++) {
        fill(out, round);
        post(in);
        REQUIRE((own->rank < peer ? adapter->post(own, out) : adapter->answer(own, in, out)) == LG_OK);
        finish(out);
        if (own->rank < peer) {
            finish(in);
        }
        check(in, round);
    }
    release(out);
    release(in);
}

/* `members` is a set of ranks, each of which exchanges with all the others. */
static void step(unsigned members, const shape *forms, size_t count) {
    unsigned peers = members >> own->rank & 1 ? members & ~(1u << own->rank) : 0;
    connect_to(peers);
    for (const shape *form = forms; form < forms + count; form++) {
        exchange(peers, LG_SEND, LG_RECEIVE, *form);
        if (adapter->answer && __builtin_popcount(peers) == 1) {
            ping_pong(__builtin_ctz(peers), form->size);
        }
        if (lg_option(own, "one-sided") && form->size > 0) {
            exchange(peers, LG_WRITE, LG_WRITE_TARGET, *form);
            exchange(peers, LG_READ_TARGET, LG_READ, *form);
        }
    }
    EACH_PEER(peers) {
        FILE *out = begin_note(peer);
        adapter->describe(own, peer, out);
        REQUIRE(ftell(out) > 0);
        fclose(out);
        /* In one write, so that no line of another rank comes between. */
        dprintf(STDOUT_FILENO, "%s\n", board->notes[own->rank][peer].bytes);
    }
    meet();
    EACH_PEER(peers) {
        REQUIRE(!adapter->disconnect || adapter->disconnect(own, peer) == LG_OK);
    }
    meet();
}

static void take_every_step(void) {
    shape few[] = {{8, 1}, {70001, 3}};
    shape many[] = {{0, 2}, {1, 1}, {221, 33}, {4097, 64}, {5, lg_number(own, "deepest", 2500)}};
    shape longest = {(size_t)lg_number(own, "longest", 1048583), 1};
    unsigned pairs[] = {0x3, 0x5, 0x6, 0x3};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        step(pairs[i], few, sizeof few / sizeof *few);
    }
    step(0x7, many, sizeof many / sizeof *many);
    step(0x6, &longest, 1);
}

static int serve(int rank, char **arguments) {
    setlinebuf(stdout);
    alarm(PATIENCE_S);
    int file = open(arguments[1], O_RDWR | O_CREAT, 0600);
    REQUIRE(file >= 0 && ftruncate(file, sizeof *board) == 0);
    board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    own = calloc(1, adapter->link_size);
    *own = (lg_link){.rank = rank, .ranks = RANKS, .options = arguments + 2};
    REQUIRE(adapter->open(own) == LG_OK);
    if (lg_option(own, "every-address")) {
        connect_to((1 << RANKS) - 1);
    }
    if (lg_option(own, "brief")) {
        step(0x3, (shape[]){{96, 2}, {97, 2}}, 2);
    } else {
        take_every_step();
    }
    REQUIRE(adapter->close(own) == LG_OK);
    free(own);
    printf("rank %d passed\n", rank);
    return 0;
}

int main(int count, char **arguments) {
    REQUIRE(count % 2 == 0);
    const char *rank = getenv("OMPI_COMM_WORLD_RANK") ? getenv("OMPI_COMM_WORLD_RANK") : getenv("PMI_RANK");
    if (rank) {
        return serve(atoi(rank), arguments);
    }
    for (int child = 0; child < RANKS; child++) {
        if (fork() == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            return serve(child, arguments);
        }
    }
    for (int status; wait(&status) > 0;) {
        REQUIRE(status == 0);
    }
    return 0;
}
