/*
 * libfabric's reliable datagram endpoints. A message's tag is its sender's rank and the pair's epoch. Each write
 * carries its target's number as completion data, so the target counts what is in place and depends on no ordering of
 * the provider's. Where writes cannot carry data, a post's writes are awaited until they are delivered, and then an
 * empty message is their notice.
 */
#define _POSIX_C_SOURCE 200809L
#include "ofi.h"

#include <rdma/fi_rma.h>
#include <rdma/fi_tagged.h>

enum { BATCH = 16, LONGEST_PIECE = 1 << 30 };

/* With a target's number, the tag of its notices. It is above any rank, and within the 48 bits of cxi. */
static const uint64_t NOTICE = 1ull << 32;

/* The provider may use the first member for as long as the piece is in flight. */
typedef struct {
    struct fi_context2 scratch;
    ofi_transfer *transfer;
} ofi_context;

typedef struct {
    uint64_t address;
    uint64_t key;
    uint64_t number;
} ofi_key;

struct ofi_transfer {
    lg_pieces pieces;
    ofi_context *contexts;
    bool injected;
    bool receiving;
    bool counting; /* a target, of completion data */
    struct fid_mr *region;
    void *descriptor;
    ofi_key target; /* its own if it is one, and otherwise the peer's */
    uint64_t arrived;
    uint64_t awaited;
    ofi_transfer *next_target;
};

static int ofi_region(ofi_link *owner, const lg_transfer *transfer, struct fid_mr **region) {
    static const uint64_t ACCESS[] = {[LG_SEND] = FI_SEND,   [LG_RECEIVE] = FI_RECV,
                                      [LG_WRITE] = FI_WRITE, [LG_WRITE_TARGET] = FI_REMOTE_WRITE,
                                      [LG_READ] = FI_READ,   [LG_READ_TARGET] = FI_REMOTE_READ};
    struct fi_mr_attr attributes = {.mr_iov = &(struct iovec){transfer->address, lg_span(transfer)},
                                    .iov_count = 1,
                                    .access = ACCESS[transfer->direction],
                                    .requested_key = ++owner->regions};
    if (lg_on_gpu(transfer)) {
        attributes.iface = FI_HMEM_CUDA;
        attributes.device.cuda = lg_number(&owner->base, "gpu-ordinal", 0);
    }
    return fi_mr_regattr(owner->domain, &attributes, 0, region);
}

/* A provider offers FI_HMEM even if it was built without CUDA, and only a registration tells. */
static bool ofi_takes(lg_link *link, const lg_transfer *sample) {
    ofi_link *owner = (ofi_link *)link;
    struct fid_mr *region;
    return (owner->info->caps & FI_HMEM) && sample->memory != LG_MANAGED && ofi_region(owner, sample, &region) == 0 &&
           fi_close(&region->fid) == 0;
}

static lg_status ofi_register(ofi_link *owner, ofi_transfer *self) {
    lg_link *link = &owner->base;
    lg_transfer *transfer = &self->pieces.base;
    int mode = owner->info->domain_attr->mr_mode;
    int code = ofi_region(owner, transfer, &self->region);
    self->target.number = owner->regions;
    if (code != 0) {
        self->region = NULL;
        return lg_fail(link, "cannot register %zu bytes: %s; check the locked-memory limit (ulimit -l)",
                       lg_span(transfer), fi_strerror(-code));
    }
    if (mode & FI_MR_ENDPOINT) {
        OFI_TRY(link, fi_mr_bind, self->region, &owner->endpoint->fid, 0)
        OFI_TRY(link, fi_mr_enable, self->region)
    }
    self->descriptor = fi_mr_desc(self->region);
    self->target.key = fi_mr_key(self->region);
    self->target.address = mode & FI_MR_VIRT_ADDR ? (uintptr_t)transfer->address : 0;
    return LG_OK;
}

static bool ofi_is_long(const ofi_link *owner, const lg_transfer *transfer) {
    return transfer->size > owner->info->tx_attr->inject_size;
}

static lg_status ofi_prepare(lg_link *link, lg_transfer *transfer) {
    ofi_link *owner = (ofi_link *)link;
    ofi_transfer *self = (ofi_transfer *)transfer;
    const struct fi_info *info = owner->info;
    owner->long_transfers += ofi_is_long(owner, transfer);
    lg_cut(&self->pieces, info->ep_attr->max_msg_size < LONGEST_PIECE ? info->ep_attr->max_msg_size : LONGEST_PIECE);
    self->counting = transfer->direction == LG_WRITE_TARGET && !owner->notices;
    self->receiving = transfer->direction == LG_RECEIVE || (transfer->direction == LG_WRITE_TARGET && owner->notices);
    if (owner->notices && transfer->direction == LG_WRITE) {
        self->pieces.total++;
    } else if (owner->notices && transfer->direction == LG_WRITE_TARGET) {
        self->pieces.total = 1;
    }
    /* In opx this entry is null. */
    bool injectable = transfer->direction == LG_SEND ||
                      (transfer->direction == LG_WRITE && !owner->notices && owner->endpoint->rma->injectdata);
    self->injected = injectable && !lg_on_gpu(transfer) && !ofi_is_long(owner, transfer);
    /* In shm, messages that come early take the room of receives, and once it is all taken, none can be posted. */
    if (transfer->direction == LG_RECEIVE && ofi_is(owner, "shm") &&
        (self->pieces.total + 2) * owner->connected > info->rx_attr->size) {
        return lg_fail(link,
                       "the shm provider holds only %zu messages for all peers; lower --window, or raise that with "
                       "--env FI_SHM_RX_SIZE=N",
                       info->rx_attr->size);
    }
    if (self->counting) {
        self->next_target = owner->targets;
        owner->targets = self;
    }
    self->contexts = calloc(self->pieces.total, sizeof(ofi_context));
    if (!self->contexts) {
        return lg_fail(link, "no memory for %zu requests", self->pieces.total);
    }
    for (size_t i = 0; i < self->pieces.total; i++) {
        self->contexts[i].transfer = self;
    }
    return lg_is_target(transfer) || lg_on_gpu(transfer) || (info->domain_attr->mr_mode & FI_MR_LOCAL)
               ? ofi_register(owner, self)
               : LG_OK;
}

static void ofi_release(lg_link *link, lg_transfer *transfer) {
    ofi_transfer *self = (ofi_transfer *)transfer;
    ((ofi_link *)link)->long_transfers -= ofi_is_long((ofi_link *)link, transfer);
    for (ofi_transfer **at = &((ofi_link *)link)->targets; *at; at = &(*at)->next_target) {
        if (*at == self) {
            *at = self->next_target;
            break;
        }
    }
    if (self->region) {
        fi_close(&self->region->fid);
    }
    free(self->contexts);
}

static lg_status ofi_write_key(lg_link *link, lg_transfer *target, FILE *out) {
    (void)link;
    fwrite(&((ofi_transfer *)target)->target, sizeof(ofi_key), 1, out);
    return LG_OK;
}

static lg_status ofi_aim(lg_link *link, lg_transfer *transfer, const void *key, size_t length) {
    return lg_unpack(link, &((ofi_transfer *)transfer)->target, sizeof(ofi_key), key, length);
}

static inline uint64_t ofi_tag(const ofi_link *owner, int peer, int sender) {
    return owner->peers[peer].epoch | (uint64_t)sender;
}

/* The last piece is the notice, which waits in the backlog until the others are delivered. */
__attribute__((noinline)) static ssize_t ofi_issue_with_notice(ofi_link *owner, ofi_transfer *self, size_t index) {
    fi_addr_t peer = owner->peers[self->pieces.base.peer].address;
    void *context = &self->contexts[index];
    if (index + 1 == self->pieces.total) {
        return self->pieces.finished < index
                   ? -FI_EAGAIN
                   : fi_tsend(owner->endpoint, NULL, 0, NULL, peer, NOTICE | self->target.number, context);
    }
    lg_piece piece = lg_piece_at(&self->pieces, index);
    struct fi_msg_rma write = {
        .msg_iov = &(struct iovec){self->pieces.base.address + piece.offset, piece.length},
        .desc = &self->descriptor,
        .iov_count = 1,
        .addr = peer,
        .rma_iov = &(struct fi_rma_iov){self->target.address + piece.offset, piece.length, self->target.key},
        .rma_iov_count = 1,
        .context = context};
    return fi_writemsg(owner->endpoint, &write, FI_COMPLETION | FI_DELIVERY_COMPLETE);
}

static inline ssize_t ofi_issue_piece(ofi_link *owner, ofi_transfer *self, size_t index) {
    const lg_transfer *transfer = &self->pieces.base;
    if (owner->notices && transfer->direction == LG_WRITE) {
        return ofi_issue_with_notice(owner, self, index);
    }
    lg_piece piece = lg_piece_at(&self->pieces, index);
    struct fid_ep *ep = owner->endpoint;
    char *at = transfer->address + piece.offset;
    fi_addr_t peer = owner->peers[transfer->peer].address;
    uint64_t tag = ofi_tag(owner, transfer->peer, transfer->direction == LG_SEND ? owner->base.rank : transfer->peer);
    uint64_t remote = self->target.address + piece.offset;
    void *context = &self->contexts[index];
    switch (transfer->direction) {
    case LG_SEND:
        return self->injected ? fi_tinject(ep, at, piece.length, peer, tag)
                              : fi_tsend(ep, at, piece.length, self->descriptor, peer, tag, context);
    case LG_RECEIVE:
        return fi_trecv(ep, at, piece.length, self->descriptor, FI_ADDR_UNSPEC, tag, 0, context);
    case LG_WRITE_TARGET:
        return fi_trecv(ep, NULL, 0, NULL, FI_ADDR_UNSPEC, NOTICE | self->target.number, 0, context);
    case LG_WRITE:
        return self->injected
                   ? fi_inject_writedata(ep, at, piece.length, self->target.number, peer, remote, self->target.key)
                   : fi_writedata(ep, at, piece.length, self->descriptor, self->target.number, peer, remote,
                                  self->target.key, context);
    default:
        return fi_read(ep, at, piece.length, self->descriptor, peer, remote, self->target.key, context);
    }
}

static inline lg_status ofi_issue(lg_link *link, lg_pieces *pieces) {
    static const char *const CALLS[] = {[LG_SEND] = "fi_tsend",
                                        [LG_RECEIVE] = "fi_trecv",
                                        [LG_WRITE] = "fi_write",
                                        [LG_WRITE_TARGET] = "fi_trecv",
                                        [LG_READ] = "fi_read"};
    ofi_transfer *self = (ofi_transfer *)pieces;
    ofi_link *owner = (ofi_link *)link;
    ofi_peer *peer = &owner->peers[pieces->base.peer];
    bool receiving = self->receiving;
    for (; pieces->issued < pieces->total; pieces->issued++) {
        if (receiving && peer->receiving > 0 && (peer->receiving + 1) * owner->connected > owner->info->rx_attr->size) {
            return LG_PENDING;
        }
        ssize_t code = ofi_issue_piece(owner, self, pieces->issued);
        if (code != 0) {
            return code == -FI_EAGAIN ? LG_PENDING : ofi_check(link, CALLS[pieces->base.direction], code);
        }
        pieces->finished += self->injected;
        peer->receiving += receiving;
    }
    return LG_OK;
}

__attribute__((flatten)) static lg_status ofi_post(lg_link *link, lg_transfer *transfer) {
    ofi_link *owner = (ofi_link *)link;
    ofi_transfer *self = (ofi_transfer *)transfer;
    if (self->counting) {
        self->awaited += self->pieces.total;
        return LG_OK;
    }
    /* A lone short message skips the backlog, whose cost would show in its latency. */
    if (self->injected && transfer->direction == LG_SEND && transfer->count == 1 && !owner->outgoing.first) {
        ssize_t code = fi_tinject(owner->endpoint, transfer->address, transfer->size,
                                  owner->peers[transfer->peer].address, ofi_tag(owner, transfer->peer, link->rank));
        if (code != -FI_EAGAIN) {
            self->pieces.finished = 1;
            return ofi_check(link, "fi_tinject", code);
        }
    }
    return lg_submit(link, self->receiving ? &owner->peers[transfer->peer].incoming : &owner->outgoing, &self->pieces,
                     ofi_issue);
}

__attribute__((cold)) static lg_status ofi_explain(ofi_link *self, ssize_t code) {
    struct fi_cq_err_entry fault = {0};
    if (code != -FI_EAVAIL || fi_cq_readerr(self->completions, &fault, 0) != 1) {
        return ofi_check(&self->base, "fi_cq_read", code);
    }
    char text[256] = "";
    const char *detail = fi_cq_strerror(self->completions, fault.prov_errno, fault.err_data, text, sizeof text);
    return lg_fail(&self->base, "a message failed: %s (%s: %s)", fi_strerror(fault.err),
                   self->info->fabric_attr->prov_name, detail ? detail : "");
}

static inline lg_status ofi_finish(ofi_link *self, const ofi_context *context) {
    lg_pieces *pieces = &context->transfer->pieces;
    pieces->finished++;
    if (!context->transfer->receiving) {
        return LG_OK;
    }
    ofi_peer *peer = &self->peers[pieces->base.peer];
    peer->receiving--;
    return lg_resume(&self->base, &peer->incoming, ofi_issue);
}

static lg_status ofi_handle(ofi_link *self, const struct fi_cq_data_entry *entry) {
    if (!(entry->flags & FI_REMOTE_WRITE)) {
        return ofi_finish(self, entry->op_context);
    }
    for (ofi_transfer *target = self->targets; target; target = target->next_target) {
        target->arrived += target->target.number == entry->data;
    }
    return LG_OK;
}

/* Reading the queue is also what drives a provider with manual progress. */
static inline lg_status ofi_poll(ofi_link *self, int peer) {
    union {
        struct fi_cq_entry plain[BATCH];
        struct fi_cq_data_entry full[BATCH];
    } entries;
    ssize_t count = fi_cq_read(self->completions, &entries, BATCH);
    if (count < 0 && count != -FI_EAGAIN) {
        return ofi_explain(self, count);
    }
    for (ssize_t i = 0; i < count; i++) {
        if ((self->one_sided ? ofi_handle(self, &entries.full[i]) : ofi_finish(self, entries.plain[i].op_context)) !=
            LG_OK) {
            return LG_FAILED;
        }
    }
    if (lg_resume(&self->base, &self->peers[peer].incoming, ofi_issue) != LG_OK) {
        return LG_FAILED;
    }
    return lg_resume(&self->base, &self->outgoing, ofi_issue);
}

static inline bool ofi_complete(const ofi_transfer *self) {
    return self->counting ? self->arrived >= self->awaited : self->pieces.finished == self->pieces.total;
}

static lg_status ofi_test(lg_link *link, lg_transfer *transfer) {
    if (!ofi_complete((ofi_transfer *)transfer) && ofi_poll((ofi_link *)link, transfer->peer) != LG_OK) {
        return LG_FAILED;
    }
    return ofi_complete((ofi_transfer *)transfer) ? LG_OK : LG_PENDING;
}

static lg_status ofi_wait(lg_link *link, lg_transfer *transfer) {
    while (!ofi_complete((ofi_transfer *)transfer)) {
        if (lg_is_abandoned(link)) {
            return lg_abandoned(link);
        }
        if (ofi_poll((ofi_link *)link, transfer->peer) != LG_OK) {
            return LG_FAILED;
        }
    }
    return LG_OK;
}

/* A short reply is injected before the arrival is booked. Any other completion takes the usual way. */
static lg_status ofi_answer(lg_link *link, lg_transfer *arrival, lg_transfer *reply) {
    ofi_link *owner = (ofi_link *)link;
    ofi_transfer *in = (ofi_transfer *)arrival, *out = (ofi_transfer *)reply;
    bool plain = out->injected && !owner->one_sided && !owner->outgoing.first;
    if (plain && in->pieces.total == 1 && in->pieces.issued == 1 && !in->pieces.finished) {
        struct fid_cq *completions = owner->completions;
        struct fid_ep *endpoint = owner->endpoint;
        fi_addr_t peer = owner->peers[reply->peer].address;
        uint64_t tag = ofi_tag(owner, reply->peer, link->rank);
        struct fi_cq_entry entry;
        ssize_t code;
        while ((code = fi_cq_read(completions, &entry, 1)) == -FI_EAGAIN) {
            if (lg_is_abandoned(link)) {
                return lg_abandoned(link);
            }
        }
        if (code != 1) {
            return ofi_explain(owner, code);
        }
        code = entry.op_context == in->contexts ? fi_tinject(endpoint, reply->address, reply->size, peer, tag)
                                                : -FI_EAGAIN;
        if (ofi_finish(owner, entry.op_context) != LG_OK) {
            return LG_FAILED;
        }
        if (code != -FI_EAGAIN) {
            out->pieces.finished = 1;
            return ofi_check(link, "fi_tinject", code);
        }
    }
    return ofi_wait(link, arrival) == LG_OK ? ofi_post(link, reply) : LG_FAILED;
}

/* Takes no completion, so that a fault stays in the queue for the next test. */
static void ofi_progress(lg_link *link) {
    fi_cq_read(((ofi_link *)link)->completions, NULL, 0);
}

LG_EXPORT const lg_adapter linkgauge_adapter = {
    .link_size = sizeof(ofi_link),
    .transfer_size = sizeof(ofi_transfer),
    .open = ofi_open,
    .close = ofi_close,
    .address = ofi_address,
    .connect = ofi_connect,
    .disconnect = ofi_disconnect,
    .recover = ofi_recover,
    .takes = ofi_takes,
    .prepare = ofi_prepare,
    .release = ofi_release,
    .key = ofi_write_key,
    .aim = ofi_aim,
    .post = ofi_post,
    .test = ofi_test,
    .wait = ofi_wait,
    .answer = ofi_answer,
    .progress = ofi_progress,
    .describe = ofi_describe,
    .thresholds = ofi_thresholds,
};
