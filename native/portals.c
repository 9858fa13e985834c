/*
 * Portals 4, with matching and logical addressing. A message is a put that matches a use-once entry of its receiver. If
 * it comes before that entry, only its header is kept, and the receiver later gets the data from the sender's buffer.
 * Writes and reads go to a lasting entry, whose number is its key.
 */
#define _POSIX_C_SOURCE 200809L
#include "pieces.h"

#include <portals4.h>

enum { PORTAL = 0, EVENTS = 1 << 16, EVENTS_PER_PIECE = 3, LONGEST_PIECE = 1 << 30 };

/* Set in a message's match bits. The others hold the number of the entry from which its data can be got. */
static const ptl_match_bits_t MESSAGE = 1ULL << 63;

typedef struct {
    lg_link base;
    bool initialized;
    ptl_handle_ni_t interface;
    ptl_handle_eq_t events;
    ptl_ni_limits_t limits;
    ptl_process_t *map;
    int mapped;
    size_t room; /* for the pieces of more transfers */
    ptl_match_bits_t entries;
} p4_link;

typedef struct p4_transfer p4_transfer;

/* What an event points to. */
typedef struct {
    p4_transfer *transfer;
    lg_piece piece;
} p4_slot;

/* Counts only grow, since a write may arrive before its target is posted. */
struct p4_transfer {
    lg_pieces pieces;
    p4_slot *slots;
    size_t reserved;
    ptl_handle_md_t memory;
    ptl_handle_me_t entry;
    bool linked;
    ptl_match_bits_t number; /* of its own lasting entry, or of the one at which it is aimed */
    uint64_t counted;
    uint64_t awaited;
};

static inline lg_status p4_check(lg_link *link, const char *call, int code) {
    return code == PTL_OK
               ? LG_OK
               : lg_fail(link, "%s: %s (code %d)", call,
                         code == PTL_NO_SPACE || code == PTL_LIST_TOO_LONG ? "the interface is out of resources"
                         : code == PTL_EQ_DROPPED                          ? "the event queue overflowed"
                         : code == PTL_ARG_INVALID                         ? "the library refused an argument"
                                                                           : "the library failed",
                         code);
}

#define P4_TRY(link, function, ...)                                                                                    \
    if (p4_check(link, #function, function(__VA_ARGS__)) != LG_OK) {                                                   \
        return LG_FAILED;                                                                                              \
    }

static lg_status p4_open(lg_link *link) {
    p4_link *self = (p4_link *)link;
    self->interface = PTL_INVALID_HANDLE;
    self->map = calloc((size_t)link->ranks, sizeof(ptl_process_t));
    if (!self->map) {
        return lg_fail(link, "no memory for %d peers", link->ranks);
    }
    /* The reference library spins for ever once requests and replies have taken all its 500 shared-memory buffers. */
    setenv("PTL_NUM_SBUF", "8192", 0);
    if (p4_check(link, "PtlInit", PtlInit()) != LG_OK) {
        return LG_FAILED;
    }
    self->initialized = true;
    P4_TRY(link, PtlNIInit, PTL_IFACE_DEFAULT, PTL_NI_MATCHING | PTL_NI_LOGICAL, PTL_PID_ANY, NULL, &self->limits,
           &self->interface)
    int limits[] = {self->limits.max_entries, self->limits.max_list_size, self->limits.max_unexpected_headers};
    self->room = EVENTS / EVENTS_PER_PIECE;
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        self->room = (size_t)limits[i] < self->room ? (size_t)limits[i] : self->room;
    }
    self->room--;
    return LG_OK;
}

/* Closing the interface frees all that belongs to it. */
static lg_status p4_close(lg_link *link) {
    p4_link *self = (p4_link *)link;
    if (self->interface != PTL_INVALID_HANDLE) {
        PtlNIFini(self->interface);
    }
    if (self->initialized) {
        PtlFini();
    }
    free(self->map);
    return LG_OK;
}

static lg_status p4_address(lg_link *link, int peer, FILE *out) {
    (void)peer;
    ptl_process_t id = {0};
    P4_TRY(link, PtlGetPhysId, ((p4_link *)link)->interface, &id)
    fwrite(&id, sizeof id, 1, out);
    return LG_OK;
}

static lg_status p4_listen(p4_link *self) {
    lg_link *link = &self->base;
    ptl_pt_index_t portal;
    ptl_handle_me_t entry;
    ptl_me_t headers = {.ct_handle = PTL_CT_NONE,
                        .uid = PTL_UID_ANY,
                        .options = PTL_ME_OP_PUT | PTL_ME_EVENT_LINK_DISABLE | PTL_ME_EVENT_COMM_DISABLE |
                                   PTL_ME_EVENT_UNLINK_DISABLE,
                        .match_id = {.rank = PTL_RANK_ANY},
                        .match_bits = MESSAGE,
                        .ignore_bits = ~MESSAGE};
    P4_TRY(link, PtlSetMap, self->interface, (ptl_size_t)link->ranks, self->map)
    P4_TRY(link, PtlEQAlloc, self->interface, EVENTS, &self->events)
    P4_TRY(link, PtlPTAlloc, self->interface, 0, self->events, PORTAL, &portal)
    P4_TRY(link, PtlMEAppend, self->interface, PORTAL, &headers, PTL_OVERFLOW_LIST, NULL, &entry)
    return LG_OK;
}

/* The map is set once and whole, so the first calls must bring every rank's address, this one's too. */
static lg_status p4_connect(lg_link *link, int peer, const void *address, size_t length) {
    p4_link *self = (p4_link *)link;
    if (self->mapped == link->ranks) {
        return LG_OK;
    }
    if (lg_unpack(link, &self->map[peer], sizeof(ptl_process_t), address, length) != LG_OK) {
        return LG_FAILED;
    }
    return ++self->mapped == link->ranks ? p4_listen(self) : LG_OK;
}

static inline ptl_process_t p4_peer(const p4_transfer *self) {
    return (ptl_process_t){.rank = (ptl_rank_t)self->pieces.base.peer};
}

/* A sent piece counts three times: it has left, it is acknowledged, and its data is delivered, by the put or a get. */
static lg_status p4_handle(lg_link *link, const ptl_event_t *event) {
    p4_slot *slot = event->user_ptr;
    if (event->ni_fail_type != PTL_NI_OK || !slot) {
        return lg_fail(link, "a transfer failed: %s (event %d, failure %d)",
                       event->ni_fail_type == PTL_NI_UNDELIVERABLE ? "the peer cannot be reached"
                                                                   : "an interface dropped it",
                       event->type, event->ni_fail_type);
    }
    p4_transfer *self = slot->transfer;
    switch (event->type) {
    case PTL_EVENT_LINK:
        self->linked = true;
        break;
    case PTL_EVENT_PUT_OVERFLOW:
        if (slot->piece.length == 0) {
            self->counted++;
            break;
        }
        return p4_check(link, "PtlGet",
                        PtlGet(self->memory, slot->piece.offset, slot->piece.length, p4_peer(self), PORTAL,
                               event->match_bits & ~MESSAGE, event->hdr_data, slot));
    case PTL_EVENT_ACK:
        self->counted += event->mlength == slot->piece.length ? 2 : 1;
        break;
    default:
        self->counted++;
    }
    return LG_OK;
}

static lg_status p4_poll(lg_link *link) {
    ptl_event_t event;
    int code = PtlEQGet(((p4_link *)link)->events, &event);
    return code == PTL_OK ? p4_handle(link, &event) : code == PTL_EQ_EMPTY ? LG_OK : p4_check(link, "PtlEQGet", code);
}

static lg_status p4_expose(p4_link *owner, p4_transfer *self) {
    lg_link *link = &owner->base;
    lg_transfer *transfer = &self->pieces.base;
    self->number = ++owner->entries;
    ptl_me_t entry = {.start = transfer->address,
                      .length = lg_span(transfer),
                      .ct_handle = PTL_CT_NONE,
                      .uid = PTL_UID_ANY,
                      .options = (transfer->direction == LG_WRITE_TARGET ? PTL_ME_OP_PUT : PTL_ME_OP_GET) |
                                 (transfer->direction == LG_READ_TARGET ? PTL_ME_EVENT_COMM_DISABLE : 0) |
                                 PTL_ME_EVENT_UNLINK_DISABLE,
                      .match_id = p4_peer(self),
                      .match_bits = self->number};
    P4_TRY(link, PtlMEAppend, owner->interface, PORTAL, &entry, PTL_PRIORITY_LIST, self->slots, &self->entry)
    while (!self->linked) {
        if (p4_poll(link) != LG_OK) {
            return LG_FAILED;
        }
    }
    return LG_OK;
}

/* Portals drops what it has no room for, so room for all of a transfer is set aside here. */
static lg_status p4_prepare(lg_link *link, lg_transfer *transfer) {
    p4_link *owner = (p4_link *)link;
    p4_transfer *self = (p4_transfer *)transfer;
    self->memory = PTL_INVALID_HANDLE;
    lg_cut(&self->pieces, owner->limits.max_msg_size < LONGEST_PIECE ? owner->limits.max_msg_size : LONGEST_PIECE);
    if (self->pieces.total > owner->room) {
        return lg_fail(link, "Portals has room for %zu more messages in flight, and %zu are needed; lower --window",
                       owner->room, self->pieces.total);
    }
    self->reserved = self->pieces.total;
    owner->room -= self->reserved;
    self->slots = calloc(self->pieces.total, sizeof(p4_slot));
    if (!self->slots) {
        return lg_fail(link, "no memory for %zu requests", self->pieces.total);
    }
    for (size_t i = 0; i < self->pieces.total; i++) {
        self->slots[i] = (p4_slot){self, lg_piece_at(&self->pieces, i)};
    }
    if (!lg_is_target(transfer)) {
        ptl_md_t memory = {transfer->address, lg_span(transfer), 0, owner->events, PTL_CT_NONE};
        P4_TRY(link, PtlMDBind, owner->interface, &memory, &self->memory)
    }
    return lg_is_target(transfer) || transfer->direction == LG_SEND ? p4_expose(owner, self) : LG_OK;
}

/* The library may hold an entry for a moment after its last event. */
static void p4_release(lg_link *link, lg_transfer *transfer) {
    p4_transfer *self = (p4_transfer *)transfer;
    while (self->linked && PtlMEUnlink(self->entry) == PTL_IN_USE) {
    }
    if (self->memory != PTL_INVALID_HANDLE) {
        PtlMDRelease(self->memory);
    }
    ((p4_link *)link)->room += self->reserved;
    free(self->slots);
}

static lg_status p4_key(lg_link *link, lg_transfer *target, FILE *out) {
    (void)link;
    fwrite(&((p4_transfer *)target)->number, sizeof(ptl_match_bits_t), 1, out);
    return LG_OK;
}

static lg_status p4_aim(lg_link *link, lg_transfer *transfer, const void *key, size_t length) {
    return lg_unpack(link, &((p4_transfer *)transfer)->number, sizeof(ptl_match_bits_t), key, length);
}

static lg_status p4_post_piece(p4_link *owner, p4_transfer *self, p4_slot *slot) {
    lg_link *link = &owner->base;
    size_t offset = slot->piece.offset, length = slot->piece.length;
    switch (self->pieces.base.direction) {
    case LG_SEND:
        self->awaited += EVENTS_PER_PIECE;
        return p4_check(link, "PtlPut",
                        PtlPut(self->memory, offset, length, PTL_ACK_REQ, p4_peer(self), PORTAL, MESSAGE | self->number,
                               0, slot, offset));
    case LG_RECEIVE: {
        ptl_handle_me_t handle;
        ptl_me_t entry = {.start = self->pieces.base.address + offset,
                          .length = length,
                          .ct_handle = PTL_CT_NONE,
                          .uid = PTL_UID_ANY,
                          .options =
                              PTL_ME_OP_PUT | PTL_ME_USE_ONCE | PTL_ME_EVENT_LINK_DISABLE | PTL_ME_EVENT_UNLINK_DISABLE,
                          .match_id = p4_peer(self),
                          .match_bits = MESSAGE,
                          .ignore_bits = ~MESSAGE};
        self->awaited++;
        return p4_check(link, "PtlMEAppend",
                        PtlMEAppend(owner->interface, PORTAL, &entry, PTL_PRIORITY_LIST, slot, &handle));
    }
    case LG_WRITE:
        self->awaited++;
        return p4_check(
            link, "PtlPut",
            PtlPut(self->memory, offset, length, PTL_NO_ACK_REQ, p4_peer(self), PORTAL, self->number, offset, slot, 0));
    case LG_READ:
        self->awaited++;
        return p4_check(link, "PtlGet",
                        PtlGet(self->memory, offset, length, p4_peer(self), PORTAL, self->number, offset, slot));
    default:
        self->awaited++;
        return LG_OK;
    }
}

static lg_status p4_post(lg_link *link, lg_transfer *transfer) {
    p4_transfer *self = (p4_transfer *)transfer;
    for (size_t i = 0; i < self->pieces.total; i++) {
        if (p4_post_piece((p4_link *)link, self, &self->slots[i]) != LG_OK) {
            return LG_FAILED;
        }
    }
    return LG_OK;
}

static lg_status p4_test(lg_link *link, lg_transfer *transfer) {
    p4_transfer *self = (p4_transfer *)transfer;
    if (self->counted < self->awaited && p4_poll(link) != LG_OK) {
        return LG_FAILED;
    }
    return self->counted >= self->awaited ? LG_OK : LG_PENDING;
}

static void p4_describe(lg_link *link, int peer, FILE *out) {
    (void)link;
    (void)peer;
    fputs("Portals 4", out);
}

static void p4_thresholds(lg_link *link, int peer, FILE *out) {
    (void)peer;
    const ptl_ni_limits_t *limits = &((p4_link *)link)->limits;
    fprintf(out, "%llu max_volatile_size\n%llu max_msg_size\n", (unsigned long long)limits->max_volatile_size,
            (unsigned long long)limits->max_msg_size);
}

LG_EXPORT const lg_adapter linkgauge_adapter = {
    .link_size = sizeof(p4_link),
    .transfer_size = sizeof(p4_transfer),
    .open = p4_open,
    .close = p4_close,
    .address = p4_address,
    .connect = p4_connect,
    .prepare = p4_prepare,
    .release = p4_release,
    .key = p4_key,
    .aim = p4_aim,
    .post = p4_post,
    .test = p4_test,
    .describe = p4_describe,
    .thresholds = p4_thresholds,
};
