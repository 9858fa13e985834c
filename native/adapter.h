/*
 * The contract between the JNI bridge and a transport adapter. An adapter is one shared library that exports one
 * lg_adapter table under the name "linkgauge_adapter", and knows nothing of Java.
 *
 * One thread makes every call. No call exits the process: it returns lg_fail() instead.
 */
#ifndef LINKGAUGE_ADAPTER_H
#define LINKGAUGE_ADAPTER_H

#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LG_EXPORT __attribute__((visibility("default")))

typedef enum { LG_FAILED = -1, LG_OK = 0, LG_PENDING = 1 } lg_status;

/* In the order of Messages.Direction in Java. */
typedef enum {
    LG_SEND,
    LG_RECEIVE,
    LG_WRITE,        /* into the peer's LG_WRITE_TARGET, posted or not; complete when the buffer may be reused */
    LG_WRITE_TARGET, /* each post completes when one more of the peer's posts is wholly in place */
    LG_READ,         /* from the peer's LG_READ_TARGET; complete when the data is in place */
    LG_READ_TARGET,  /* never posted */
    /* Then those of Collective.Kind: of all ranks, for the adapters whose library has them. */
    LG_ALL_REDUCE,
    LG_ALL_GATHER,
    LG_REDUCE_SCATTER,
    LG_BARRIER,
    LG_BROADCAST,
    LG_REDUCE,
    LG_GATHER,
    LG_SCATTER,
    LG_ALL_TO_ALL
} lg_direction;

/* In the order of MemoryKind in Java. */
typedef enum { LG_HOST, LG_PINNED, LG_MANAGED, LG_DEVICE, LG_ASYNC, LG_FABRIC } lg_memory;

/* One rank's end of a transport. An adapter's own link struct starts with this one; the rest begins as zeros. */
typedef struct {
    int rank;
    int ranks;
    char *const *options;  /* names and values in turn, then NULL */
    bool recoverable;      /* set by open if recover works, and no call waits without heeding `abandoned` */
    atomic_bool abandoned; /* set by any thread; each loop that waits for a peer then fails with lg_abandoned() */
    char error[1024];
} lg_link;

/*
 * Messages of one size to or from one peer, posted and completed together. Message i is at address + i * stride.
 * A collective is done count times, from address into result. Its size is one rank's part, and its root is rank 0.
 * An adapter's own transfer struct starts with this one; the rest begins as zeros.
 */
typedef struct {
    lg_direction direction;
    int peer;
    char *address;
    size_t size;
    size_t stride;
    int count;
    char *result;
    lg_memory memory;
    int dma_buf;         /* of GPU memory, during prepare and takes only: a descriptor of it, or -1 */
    char *dma_buf_start; /* where that begins */
} lg_transfer;

typedef struct {
    size_t link_size;
    size_t transfer_size;

    lg_status (*open)(lg_link *link);
    /* Also called after a failed open. */
    lg_status (*close)(lg_link *link);

    /* Writes what the peer must pass to connect. These three are NULL if the library connects by itself. */
    lg_status (*address)(lg_link *link, int peer, FILE *out);
    lg_status (*connect)(lg_link *link, int peer, const void *address, size_t length);
    lg_status (*disconnect)(lg_link *link, int peer);
    /*
     * Drops all connections and posted operations without the peers. Transfers may then only be released, and no peer
     * reaches their memory any more. Nothing that was sent to or from an earlier address arrives on a later connection.
     */
    lg_status (*recover)(lg_link *link);

    /* Whether the library can be given this sample's GPU memory, and so any of its kind. NULL if it never can. */
    bool (*takes)(lg_link *link, const lg_transfer *sample);

    /* Does all that can be done ahead, such as registering memory. A transfer is then posted any number of times. */
    lg_status (*prepare)(lg_link *link, lg_transfer *transfer);
    /* Also called after a failed prepare. */
    void (*release)(lg_link *link, lg_transfer *transfer);

    /*
     * One-sided transfers, which only a link with the option "one-sided" gets; NULL if the library has none. A target
     * writes a key, at which the peer aims its write or read of the same shape before the first post.
     */
    lg_status (*key)(lg_link *link, lg_transfer *target, FILE *out);
    lg_status (*aim)(lg_link *link, lg_transfer *transfer, const void *key, size_t length);

    /* Starts the messages. Between two ranks, messages match receives in the order in which both were posted. */
    lg_status (*post)(lg_link *link, lg_transfer *transfer);
    /* Makes progress without blocking. LG_OK: the send buffer may be reused, or the received data is in place. */
    lg_status (*test)(lg_link *link, lg_transfer *transfer);
    /* Like test until it is no longer pending. NULL if the library has nothing faster than that. */
    lg_status (*wait)(lg_link *link, lg_transfer *transfer);
    /*
     * Like wait for a single receive and then post for a single send, which may be completed here. Whatever runs
     * between the two adds to a ping-pong's latency, so this does it earlier or later. NULL if there is nothing to
     * move.
     */
    lg_status (*answer)(lg_link *link, lg_transfer *arrival, lg_transfer *reply);
    /* Serves peers while this rank has nothing posted. NULL if the library never needs that. */
    void (*progress)(lg_link *link);

    /* Writes the library's name and version on one line, then whatever it can tell of the path to the peer. */
    void (*describe)(lg_link *link, int peer, FILE *out);
    /* Writes a line "BYTES SETTING" for each size at which the library changes its protocol. NULL if it tells none. */
    void (*thresholds)(lg_link *link, int peer, FILE *out);
} lg_adapter;

__attribute__((format(printf, 2, 3), cold)) static inline lg_status lg_fail(lg_link *link, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(link->error, sizeof link->error, format, arguments);
    va_end(arguments);
    return LG_FAILED;
}

static inline bool lg_is_abandoned(const lg_link *link) {
    return __builtin_expect(atomic_load_explicit(&link->abandoned, memory_order_relaxed), false);
}

static inline lg_status lg_abandoned(lg_link *link) {
    return lg_fail(link, "the connection was abandoned");
}

/* The value of a transport option, or NULL. */
static inline const char *lg_option(const lg_link *link, const char *name) {
    for (char *const *option = link->options; *option; option += 2) {
        if (strcmp(option[0], name) == 0) {
            return option[1];
        }
    }
    return NULL;
}

static inline int lg_number(const lg_link *link, const char *name, int fallback) {
    const char *value = lg_option(link, name);
    return value ? atoi(value) : fallback;
}

/* Reads an address or key that the peer wrote as one struct. */
static inline lg_status lg_unpack(lg_link *link, void *into, size_t size, const void *bytes, size_t length) {
    if (length != size) {
        return lg_fail(link, "the peer sent %zu bytes in place of %zu; do both run the same build?", length, size);
    }
    memcpy(into, bytes, size);
    return LG_OK;
}

static inline bool lg_is_target(const lg_transfer *transfer) {
    return transfer->direction == LG_WRITE_TARGET || transfer->direction == LG_READ_TARGET;
}

static inline bool lg_is_collective(const lg_transfer *transfer) {
    return transfer->direction >= LG_ALL_REDUCE;
}

/* The others move bytes. */
static inline bool lg_of_floats(const lg_transfer *collective) {
    return collective->direction <= LG_REDUCE_SCATTER || collective->direction == LG_REDUCE;
}

/* If so, the host must not touch it, and that rules out sending it inline. */
static inline bool lg_on_gpu(const lg_transfer *transfer) {
    return transfer->memory >= LG_MANAGED;
}

/* The bytes to register. Libraries refuse none at all, and even an empty message lies in a page. */
static inline size_t lg_span(const lg_transfer *transfer) {
    size_t span = (size_t)(transfer->count - 1) * transfer->stride + transfer->size;
    return span ? span : 1;
}

static inline char *lg_message(const lg_transfer *transfer, int index) {
    return transfer->address + (size_t)index * transfer->stride;
}

#endif
