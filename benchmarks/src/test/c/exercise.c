/*
 * Usage: exercise BOARD_FILE [OPTION VALUE]...
 * Holds the adapter that it is linked with to adapter.h, on three ranks and with no JVM, so that the sanitizers see
 * every byte. Under mpirun it is one rank; otherwise it forks all three. The ranks meet in BOARD_FILE, which must be
 * new. With the option "brief", only two ranks exchange, and little. With "abandon MILLISECONDS", ranks 0 and 1 give up
 * transfers again and again, while rank 1 is stopped or, with "cut COMMAND mend COMMAND", between those commands.
 */
#define _GNU_SOURCE
#include "adapter.h"

#include <fcntl.h>
#include <pthread.h>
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
/* For a double that tells the ranks apart. */
int exercise_rank;

static const lg_adapter *const adapter = &linkgauge_adapter;
static lg_link *own;
static struct {
    atomic_uint arrivals;
    atomic_bool recovered;
    pid_t processes[RANKS];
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

static void announce_to(unsigned peers) {
    EACH_PEER(peers) {
        FILE *out = begin_note(peer);
        REQUIRE(adapter->address(own, peer, out) == LG_OK);
        end_note(peer, out);
    }
    meet();
}

static lg_status dial(int peer) {
    const note *address = &board->notes[peer][own->rank];
    return adapter->connect(own, peer, address->bytes, address->length);
}

static void connect_to(unsigned peers) {
    if (!adapter->address) {
        return;
    }
    announce_to(peers);
    EACH_PEER(peers) {
        REQUIRE(dial(peer) == LG_OK);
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

static void *abandon_soon(void *unused) {
    usleep(1000 * (useconds_t)lg_number(own, "abandon", 0));
    own->abandoned = true;
    return unused;
}

/* As the bridge waits. */
static lg_status await(lg_transfer *transfer) {
    lg_status status = adapter->wait ? adapter->wait(own, transfer) : LG_PENDING;
    while (status == LG_PENDING && !own->abandoned) {
        status = adapter->test(own, transfer);
    }
    return status;
}

static void recover(pthread_t abandoner) {
    REQUIRE(pthread_join(abandoner, NULL) == 0 && adapter->recover(own) == LG_OK);
    own->abandoned = false;
}

/* Rank 0 stops rank 1 or cuts the link, or ends that. */
static void set_fault(const char *command, int signal) {
    if (own->rank == 0) {
        REQUIRE(lg_option(own, command) ? system(lg_option(own, command)) == 0
                                        : kill(board->processes[1], signal) == 0);
    }
}

typedef enum { IN_CONNECT, BEFORE_POST, AFTER_POST } moment;

typedef struct {
    lg_transfer *out[RANKS];
    lg_transfer *in[RANKS];
} both_ways;

/* What the buffers of abandoned transfers hold, and no round of an exchange. */
enum { STALE = 5 };

static void prepare_stale(both_ways *ways, int peer, lg_direction giving, shape form) {
    ways->out[peer] = prepare(giving, peer, form);
    ways->in[peer] = prepare(giving == LG_SEND ? LG_RECEIVE : LG_WRITE_TARGET, peer, form);
    fill(ways->out[peer], STALE);
}

/* The peer posts twice at most, so the third round cannot end by itself. */
static void wait_in_vain(lg_transfer *in, lg_transfer *out, bool posted) {
    pthread_t abandoner;
    REQUIRE(pthread_create(&abandoner, NULL, abandon_soon, NULL) == 0);
    for (int round = 0;; round++, posted = false) {
        REQUIRE(round < 3);
        if ((!posted && (adapter->post(own, in) != LG_OK || adapter->post(own, out) != LG_OK)) || await(in) != LG_OK ||
            await(out) != LG_OK) {
            break;
        }
    }
    recover(abandoner);
}

/*
 * Rank 0 waits in vain, and recovers. Only then does rank 1 go on with the old connection, and nothing of that may
 * reach the old buffer of rank 0, or its next transfers.
 */
static void lose_peer(moment when, lg_direction giving, shape form) {
    int other = 1 - own->rank;
    unsigned peers = own->rank < 2 ? 1u << other : 0;
    both_ways ways = {0};
    printf("rank %d, moment %d, direction %d, %d x %zu bytes\n", own->rank, when, giving, form.count, form.size);
    if (when == IN_CONNECT) {
        announce_to(peers);
    } else {
        connect_to(peers);
        exchange(peers, LG_SEND, LG_RECEIVE, (shape){8, 1});
        EACH_PEER(peers) {
            prepare_stale(&ways, peer, giving, form);
        }
        if (giving == LG_WRITE) {
            exchange_keys(peers, ways.in, ways.out);
        }
    }
    if (own->rank == 1 && when == AFTER_POST) {
        post(ways.in[other]);
        post(ways.out[other]);
    }
    meet();
    set_fault("cut", SIGSTOP);
    for (int rank = 0; rank < 2; rank++) {
        if (own->rank == rank && when == IN_CONNECT) {
            REQUIRE(dial(other) == LG_OK);
            prepare_stale(&ways, other, giving, form);
        }
        if (own->rank == rank) {
            wait_in_vain(ways.in[other], ways.out[other], rank == 1 && when == AFTER_POST);
            memset(ways.in[other]->address, 0, lg_span(ways.in[other]));
            release(ways.out[other]);
            set_fault("mend", SIGCONT);
        }
        meet();
    }
    step(0x5, &form, 1);
    step(0x3, &form, 1);
    EACH_PEER(peers) {
        const char *old = ways.in[peer]->address;
        REQUIRE(old[0] == 0 && memcmp(old, old + 1, lg_span(ways.in[peer]) - 1) == 0);
        release(ways.in[peer]);
    }
}

static void *break_midway(void *unused) {
    if (own->rank == 0) {
        usleep((useconds_t)(random() % 10000));
        set_fault("cut", SIGSTOP);
        abandon_soon(unused);
    }
    while (own->rank == 1 && !board->recovered) {
        usleep(1000);
    }
    own->abandoned = true;
    return unused;
}

/* The fault comes at any point of the library's protocol. */
static void lose_peer_midway(shape form) {
    unsigned peers = own->rank < 2 ? 1u << (1 - own->rank) : 0;
    board->recovered = false;
    printf("rank %d, midway, %d x %zu bytes\n", own->rank, form.count, form.size);
    connect_to(peers);
    EACH_PEER(peers) {
        both_ways ways;
        pthread_t abandoner;
        prepare_stale(&ways, peer, LG_SEND, form);
        REQUIRE(pthread_create(&abandoner, NULL, break_midway, NULL) == 0);
        while (adapter->post(own, ways.in[peer]) == LG_OK && adapter->post(own, ways.out[peer]) == LG_OK &&
               await(ways.in[peer]) == LG_OK && await(ways.out[peer]) == LG_OK) {
        }
        recover(abandoner);
        release(ways.in[peer]);
        release(ways.out[peer]);
        board->recovered = true;
        set_fault("mend", SIGCONT);
    }
    meet();
    step(0x3, &form, 1);
}

/* Rank 1 gives its address and never connects, so it has no reason to recover, and keeps what rank 0 has sent. */
static void lose_peer_that_never_came(void) {
    shape form = {8, 1};
    announce_to(own->rank < 2 ? 1u << (1 - own->rank) : 0);
    if (own->rank == 0) {
        both_ways ways;
        REQUIRE(dial(1) == LG_OK);
        prepare_stale(&ways, 1, LG_SEND, form);
        wait_in_vain(ways.in[1], ways.out[1], false);
        release(ways.in[1]);
        release(ways.out[1]);
    }
    meet();
    step(0x3, &form, 1);
}

/* A message is sent and never awaited, so that a library which flushes as it disconnects has to wait. */
static void lose_peer_in_disconnect(void) {
    shape form = {8, 1};
    unsigned peers = own->rank < 2 ? 1u << (1 - own->rank) : 0;
    connect_to(peers);
    set_fault("cut", SIGSTOP);
    if (own->rank == 0) {
        pthread_t abandoner;
        lg_transfer *out = prepare(LG_SEND, 1, form);
        fill(out, STALE);
        post(out);
        REQUIRE(pthread_create(&abandoner, NULL, abandon_soon, NULL) == 0);
        printf("disconnect: %s\n", adapter->disconnect(own, 1) == LG_OK ? "done" : own->error);
        recover(abandoner);
        release(out);
    }
    set_fault("mend", SIGCONT);
    meet();
    REQUIRE(own->rank != 1 || adapter->recover(own) == LG_OK);
    step(0x3, &form, 1);
}

static shape clipped(size_t size, int count) {
    size_t longest = (size_t)lg_number(own, "longest", (int)size);
    return (shape){size < longest ? size : longest, count};
}

static void lose_peers(void) {
    shape small = {8, 1}, window = clipped(70001, 64), large = clipped(4194319, 2);
    REQUIRE(own->recoverable);
    lose_peer(IN_CONNECT, LG_SEND, small);
    lose_peer(BEFORE_POST, LG_SEND, small);
    lose_peer(AFTER_POST, LG_SEND, window);
    lose_peer(BEFORE_POST, LG_SEND, large);
    lose_peer(AFTER_POST, LG_SEND, large);
    if (lg_option(own, "one-sided")) {
        lose_peer(BEFORE_POST, LG_WRITE, large);
    }
    shape any[] = {large, window, small, clipped(4097, 64), clipped(12001, 600)};
    for (int i = 0; i < lg_number(own, "midway", 2); i++) {
        lose_peer_midway(any[i % 5]);
    }
    lose_peer_in_disconnect();
    lose_peer_that_never_came();
}

static int serve(int rank, char **arguments) {
    exercise_rank = rank;
    setlinebuf(stdout);
    alarm(PATIENCE_S);
    int file = open(arguments[1], O_RDWR | O_CREAT, 0600);
    REQUIRE(file >= 0 && ftruncate(file, sizeof *board) == 0);
    board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    board->processes[rank] = getpid();
    own = calloc(1, adapter->link_size);
    *own = (lg_link){.rank = rank, .ranks = RANKS, .options = arguments + 2};
    REQUIRE(adapter->open(own) == LG_OK);
    if (lg_option(own, "every-address")) {
        connect_to((1 << RANKS) - 1);
    }
    if (lg_option(own, "brief")) {
        step(0x3, (shape[]){{96, 2}, {97, 2}}, 2);
    } else if (lg_option(own, "abandon")) {
        lose_peers();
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
