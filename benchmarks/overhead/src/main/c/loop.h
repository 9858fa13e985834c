/*
 * The plain C loops that Linkgauge is held against. They share no code with the adapters, read the clock only at both
 * ends, and record nothing. A file includes this after it has defined, straight on its library:
 *
 *   struct channel                 one rank's end
 *   channel_open, channel_connect  as called below; `hint` is the address of the rank's Linkgauge link
 *   send_one, receive_one          one message, blocking
 *   send_window, receive_window    WINDOW messages in flight, then waiting for all
 *
 * and, if it defines REGISTERS, channel_register and channel_deregister, which enclose the use of a run's buffers.
 */
#include <sys/mman.h>
#include <time.h>

#define EXPORT __attribute__((visibility("default")))

static double now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static char *allocate(size_t size) {
    char *buffer = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(buffer != MAP_FAILED);
    return memset(buffer, 1, size);
}

static inline void exchange(struct channel *channel, int rank, int window, char *out, char *in, size_t size) {
    if (window == 1 && rank == 0) {
        send_one(channel, out, size);
        receive_one(channel, in, size);
    } else if (window == 1) {
        receive_one(channel, in, size);
        send_one(channel, out, size);
    } else if (rank == 0) {
        send_window(channel, out, size);
        receive_one(channel, in, 1);
    } else {
        receive_window(channel, in, size);
        send_one(channel, out, 1);
    }
}

/* `options` has a line NAME=VALUE for each transport option, and for the used-protocol and used-device of the Linkgauge
 * link. It writes ADDRESS_BYTES for the peer's loop_connect. */
EXPORT struct channel *loop_open(int rank, const char *options, const char *hint, char *address) {
    struct channel *channel = calloc(1, sizeof *channel);
    REQUIRE(channel);
    channel_open(channel, rank, options, hint, address);
    return channel;
}

EXPORT void loop_connect(struct channel *channel, int rank, const char *address) {
    channel_connect(channel, rank, address);
}

/* Ping-pong with a window of 1, and otherwise windows with a receipt. Returns the one-way time per message. */
EXPORT double loop_run(struct channel *channel, int rank, long size, int window, long warmup, long timed) {
    REQUIRE(window == 1 || window == WINDOW);
    char *out = allocate((size_t)size), *in = allocate((size_t)size);
#ifdef REGISTERS
    channel_register(channel, out, in, (size_t)size);
#endif
    double start_ns = 0;
    for (long i = -warmup; i < timed; i++) {
        if (i == 0) {
            start_ns = now_ns();
        }
        exchange(channel, rank, window, out, in, (size_t)size);
    }
    double elapsed_ns = now_ns() - start_ns;
    exchange(channel, rank, 1, out, in, 1); /* so that neither side leaves while the other still needs it */
#ifdef REGISTERS
    channel_deregister(channel);
#endif
    munmap(out, (size_t)size);
    munmap(in, (size_t)size);
    return elapsed_ns / (double)timed / (window == 1 ? 2 : window);
}
