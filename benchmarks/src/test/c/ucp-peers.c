/*
 * Usage: ucp-peers
 * What a matrix asks of the ucp adapter: very many connections in turn, and then a peer that dies. It prints how many
 * descriptors the connections left open, and what the receive from the dead peer said.
 */
#define _GNU_SOURCE
#include "adapter.h"

#include <dirent.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RANKS = 4096, CONNECTIONS = 160, NOTE_BYTES = 16384, MESSAGE_BYTES = 1 << 19, PATIENCE_S = 120 };

extern const lg_adapter linkgauge_adapter;
static const lg_adapter *const adapter = &linkgauge_adapter;
static lg_link *own;
static int line;

#define REQUIRE(condition)                                                                                             \
    do {                                                                                                               \
        if (!(condition)) {                                                                                            \
            fprintf(stderr, "failed at line %d: %s: %s\n", __LINE__, #condition, own ? own->error : "");               \
            _exit(1);                                                                                                  \
        }                                                                                                              \
    } while (0)

/* Gives the peer a note, and replaces it with the peer's. */
static size_t swap(char *note, size_t length) {
    REQUIRE(write(line, note, length) == (ssize_t)length);
    while (poll(&(struct pollfd){.fd = line, .events = POLLIN}, 1, 0) == 0) {
        adapter->progress(own);
        sched_yield();
    }
    ssize_t got = read(line, note, NOTE_BYTES);
    REQUIRE(got > 0);
    return (size_t)got;
}

static void meet(void) {
    swap((char[NOTE_BYTES]){0}, 1);
}

static void connect_to_peer(void) {
    char note[NOTE_BYTES];
    FILE *out = fmemopen(note, sizeof note, "w");
    REQUIRE(adapter->address(own, 1 - own->rank, out) == LG_OK);
    size_t length = (size_t)ftell(out);
    fclose(out);
    length = swap(note, length);
    REQUIRE(adapter->connect(own, 1 - own->rank, note, length) == LG_OK);
    meet();
}

/* The message is long, so that the receiver has to answer on the sender's connection. */
static lg_status transfer(lg_direction direction, bool blocking) {
    static char message[MESSAGE_BYTES];
    lg_transfer *one = calloc(1, adapter->transfer_size);
    *one = (lg_transfer){
        .direction = direction, .peer = 1 - own->rank, .address = message, .size = sizeof message, .count = 1};
    REQUIRE(adapter->prepare(own, one) == LG_OK && adapter->post(own, one) == LG_OK);
    lg_status status;
    while ((status = blocking ? adapter->wait(own, one) : adapter->test(own, one)) == LG_PENDING) {
        sched_yield();
    }
    adapter->release(own, one);
    free(one);
    return status;
}

static void exchange(void) {
    for (int sender = 0; sender < 2; sender++) {
        REQUIRE(transfer(own->rank == sender ? LG_SEND : LG_RECEIVE, false) == LG_OK);
    }
    meet();
}

static int descriptors(void) {
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (readdir(folder)) {
        count++;
    }
    closedir(folder);
    return count;
}

int main(void) {
    int ends[2];
    REQUIRE(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0);
    pid_t peer = fork();
    prctl(PR_SET_PDEATHSIG, peer ? 0 : SIGKILL);
    alarm(PATIENCE_S);
    setlinebuf(stdout);
    line = ends[peer == 0];
    own = calloc(1, adapter->link_size);
    *own = (lg_link){.rank = peer == 0, .ranks = RANKS, .options = (char *[]){"device", "lo", NULL}};
    REQUIRE(adapter->open(own) == LG_OK);

    int before = descriptors();
    for (int i = 0; i < CONNECTIONS; i++) {
        connect_to_peer();
        exchange();
        REQUIRE(adapter->disconnect(own, 1 - own->rank) == LG_OK);
        meet();
    }
    connect_to_peer();
    exchange();
    while (peer == 0) {
        pause();
    }
    printf("left open: %d\n", descriptors() - before);

    REQUIRE(kill(peer, SIGKILL) == 0 && waitpid(peer, NULL, 0) == peer);
    REQUIRE(transfer(LG_RECEIVE, true) == LG_FAILED && transfer(LG_RECEIVE, false) == LG_FAILED);
    puts(own->error);
    _exit(0);
}
