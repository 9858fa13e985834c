/*
 * libfabric's reliable datagram endpoints. A message's tag is its sender's rank. Each write carries its target's number
 * as completion data, so the target counts what is in place and depends on no ordering of the provider's.
 */
#define _POSIX_C_SOURCE 200809L
#include "pieces.h"

#include <rdma/fabric.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <rdma/fi_tagged.h>
#include <signal.h>

enum { BATCH = 16, NAME_BYTES = 256, LONGEST_PIECE = 1 << 30, ARRIVING_WRITES = 16384 };

typedef struct ofi_transfer ofi_transfer;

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
    struct fid_mr *region;
    void *descriptor;
    ofi_key target; /* its own if it is one, and otherwise the peer's */
    uint64_t arrived;
    uint64_t awaited;
    ofi_transfer *next_target;
};

/* Each peer has an equal share of the receive queue, so that none can starve another. */
typedef struct {
    fi_addr_t address;
    size_t receiving;
    lg_backlog incoming;
} ofi_peer;

typedef struct {
    lg_link base;
    struct fi_info *offers;
    struct fi_info *info;
    struct fid_fabric *fabric;
    struct fid_domain *domain;
    struct fid_av *vector;
    struct fid_cq *completions;
    struct fid_ep *endpoint;
    ofi_peer *peers;
    size_t connected;
    bool one_sided;
    lg_backlog outgoing;
    ofi_transfer *targets;
    uint32_t regions;
} ofi_link;

static inline lg_status ofi_check(lg_link *link, const char *call, ssize_t code) {
    return code == 0 ? LG_OK : lg_fail(link, "%s: %s", call, fi_strerror((int)-code));
}

#define OFI_TRY(link, function, ...)                                                                                   \
    if (ofi_check(link, #function, function(__VA_ARGS__)) != LG_OK) {                                                  \
        return LG_FAILED;                                                                                              \
    }

/* The hints name every mode that this file honours; the provider answers with those that it needs. */
static lg_status ofi_find_offers(ofi_link *self) {
    lg_link *link = &self->base;
    const char *provider = lg_option(link, "provider");
    bool one_sided = lg_option(link, "one-sided");
    struct fi_info *hints = fi_allocinfo();
    if (!hints) {
        return lg_fail(link, "no memory for hints");
    }
    hints->caps = FI_TAGGED | (one_sided ? FI_RMA : 0) | (lg_option(link, "several-hosts") ? FI_REMOTE_COMM : 0);
    hints->mode = FI_CONTEXT | FI_CONTEXT2;
    hints->ep_attr->type = FI_EP_RDM;
    hints->tx_attr->msg_order = hints->rx_attr->msg_order = FI_ORDER_SAS;
    hints->domain_attr->threading = FI_THREAD_DOMAIN;
    hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
    hints->domain_attr->mr_mode = FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT;
    hints->fabric_attr->prov_name = provider ? strdup(provider) : NULL;
    /* A provider's own progress thread would inherit the rank's core, and fight it. */
    hints->domain_attr->data_progress = FI_PROGRESS_MANUAL;
    int code = fi_getinfo(FI_VERSION(1, 9), NULL, NULL, 0, hints, &self->offers);
    fi_freeinfo(hints);
    if (code == -FI_ENODATA) {
        return lg_fail(link,
                       "libfabric has no provider%s%s here with reliable tagged messages%s%s; fi_info -l lists "
                       "the providers, and --env FI_LOG_LEVEL=info shows why each declines",
                       provider ? " " : "", provider ? provider : "", one_sided ? " and one-sided transfers" : "",
                       lg_option(link, "several-hosts") ? " between hosts" : "");
    }
    return ofi_check(link, "fi_getinfo", code);
}

/* Some providers add to a device's name, as in rdmap0s6-rdm. */
static bool ofi_is_on(const struct fi_info *offer, const char *device) {
    const char *name = offer->domain_attr->name;
    size_t length = strlen(device);
    return strncmp(name, device, length) == 0 && (name[length] == '\0' || name[length] == '-');
}

/* The first offer is the best. With no domain asked for, its provider stays, but on the usual interface if it can. */
static lg_status ofi_choose(ofi_link *self) {
    const char *asked = lg_option(&self->base, "domain");
    const char *wanted = asked ? asked : lg_option(&self->base, "usual-domain");
    const char *best = self->offers->fabric_attr->prov_name;
    for (self->info = self->offers; wanted && self->info; self->info = self->info->next) {
        if (ofi_is_on(self->info, wanted) && (asked || strcmp(self->info->fabric_attr->prov_name, best) == 0)) {
            return LG_OK;
        }
    }
    self->info = self->offers;
    return asked ? lg_fail(&self->base,
                           "libfabric offers no domain '%s'; its first offer is %s on %s, and fi_info lists all", asked,
                           best, self->offers->domain_attr->name)
                 : LG_OK;
}

/*
 * The shm provider takes signals here, with no switch against it, and would delete its files at the JVM's next null
 * check. It has no files before fi_enable, so the handlers are given back in time.
 */
static lg_status ofi_create_endpoint(ofi_link *self) {
    static const int SIGNALS[] = {SIGSEGV, SIGBUS, SIGINT, SIGTERM};
    struct sigaction handlers[sizeof SIGNALS / sizeof *SIGNALS];
    for (size_t i = 0; i < sizeof SIGNALS / sizeof *SIGNALS; i++) {
        sigaction(SIGNALS[i], NULL, &handlers[i]);
    }
    int code = fi_endpoint(self->domain, self->info, &self->endpoint, NULL);
    for (size_t i = 0; i < sizeof SIGNALS / sizeof *SIGNALS; i++) {
        sigaction(SIGNALS[i], &handlers[i], NULL);
    }
    return ofi_check(&self->base, "fi_endpoint", code);
}

static lg_status ofi_open(lg_link *link) {
    ofi_link *self = (ofi_link *)link;
    self->peers = calloc((size_t)link->ranks, sizeof(ofi_peer));
    if (!self->peers) {
        return lg_fail(link, "no memory for %d peers", link->ranks);
    }
    if (ofi_find_offers(self) != LG_OK || ofi_choose(self) != LG_OK) {
        return LG_FAILED;
    }
    /* The queue is a ring, so every entry that it has beyond need costs cache, and with that latency. */
    size_t in_flight = self->info->tx_attr->size + self->info->rx_attr->size;
    self->one_sided = lg_option(link, "one-sided");
    struct fi_av_attr vector = {.type = self->info->domain_attr->av_type};
    struct fi_cq_attr completions = {.format = self->one_sided ? FI_CQ_FORMAT_DATA : FI_CQ_FORMAT_CONTEXT,
                                     .size = in_flight + (self->one_sided ? ARRIVING_WRITES : 0)};
    OFI_TRY(link, fi_fabric, self->info->fabric_attr, &self->fabric, NULL)
    OFI_TRY(link, fi_domain, self->fabric, self->info, &self->domain, NULL)
    OFI_TRY(link, fi_av_open, self->domain, &vector, &self->vector, NULL)
    OFI_TRY(link, fi_cq_open, self->domain, &completions, &self->completions, NULL)
    if (ofi_create_endpoint(self) != LG_OK) {
        return LG_FAILED;
    }
    OFI_TRY(link, fi_ep_bind, self->endpoint, &self->vector->fid, 0)
    OFI_TRY(link, fi_ep_bind, self->endpoint, &self->completions->fid, FI_TRANSMIT | FI_RECV)
    OFI_TRY(link, fi_enable, self->endpoint)
    return LG_OK;
}

static lg_status ofi_close(lg_link *link) {
    ofi_link *self = (ofi_link *)link;
    void *objects[] = {self->endpoint, self->completions, self->vector, self->domain, self->fabric};
    for (size_t i = 0; i < sizeof objects / sizeof *objects; i++) {
        if (objects[i]) {
            fi_close(objects[i]); /* each starts with its struct fid */
        }
    }
    fi_freeinfo(self->offers);
    free(self->peers);
    return LG_OK;
}

static lg_status ofi_address(lg_link *link, int peer, FILE *out) {
    (void)peer;
    char name[NAME_BYTES] = "";
    size_t length = sizeof name;
    OFI_TRY(link, fi_getname, &((ofi_link *)link)->endpoint->fid, name, &length)
    fwrite(name, 1, sizeof name, out);
    return LG_OK;
}

static lg_status ofi_connect(lg_link *link, int peer, const void *address, size_t length) {
    (void)length;
    ofi_link *self = (ofi_link *)link;
    int inserted = fi_av_insert(self->vector, address, 1, &self->peers[peer].address, 0, NULL);
    self->connected++;
    return inserted == 1 ? LG_OK : ofi_check(link, "fi_av_insert", inserted < 0 ? inserted : -FI_EADDRNOTAVAIL);
}

static lg_status ofi_disconnect(lg_link *link, int peer) {
    ofi_link *self = (ofi_link *)link;
    self->connected--;
    return ofi_check(link, "fi_av_remove", fi_av_remove(self->vector, &self->peers[peer].address, 1, 0));
}

static lg_status ofi_register(ofi_link *owner, ofi_transfer *self) {
    static const uint64_t ACCESS[] = {[LG_SEND] = FI_SEND,   [LG_RECEIVE] = FI_RECV,
                                      [LG_WRITE] = FI_WRITE, [LG_WRITE_TARGET] = FI_REMOTE_WRITE,
                                      [LG_READ] = FI_READ,   [LG_READ_TARGET] = FI_REMOTE_READ};
    lg_link *link = &owner->base;
    lg_transfer *transfer = &self->pieces.base;
    int mode = owner->info->domain_attr->mr_mode;
    self->target.number = ++owner->regions;
    int code = fi_mr_reg(owner->domain, transfer->address, lg_span(transfer), ACCESS[transfer->direction], 0,
                         self->target.number, 0, &self->region, NULL);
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

static lg_status ofi_prepare(lg_link *link, lg_transfer *transfer) {
    ofi_link *owner = (ofi_link *)link;
    ofi_transfer *self = (ofi_transfer *)transfer;
    const struct fi_info *info = owner->info;
    lg_cut(&self->pieces, info->ep_attr->max_msg_size < LONGEST_PIECE ? info->ep_attr->max_msg_size : LONGEST_PIECE);
    self->injected = (transfer->direction == LG_SEND || transfer->direction == LG_WRITE) &&
                     transfer->size <= info->tx_attr->inject_size;
    /* In shm, messages that come early take the room of receives, and once it is all taken, none can be posted. */
    if (transfer->direction == LG_RECEIVE && strcmp(info->fabric_attr->prov_name, "shm") == 0 &&
        (self->pieces.total + 2) * owner->connected > info->rx_attr->size) {
        return lg_fail(link,
                       "the shm provider holds only %zu messages for all peers; lower --window, or raise that with "
                       "--env FI_SHM_RX_SIZE=N",
                       info->rx_attr->size);
    }
    if (transfer->direction == LG_WRITE_TARGET) {
        if (info->domain_attr->cq_data_size < sizeof owner->regions) {
            return lg_fail(link, "the provider %s cannot tell a target that a write has arrived",
                           info->fabric_attr->prov_name);
        }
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
    return lg_is_target(transfer) || (info->domain_attr->mr_mode & FI_MR_LOCAL) ? ofi_register(owner, self) : LG_OK;
}

static void ofi_release(lg_link *link, lg_transfer *transfer) {
    ofi_transfer *self = (ofi_transfer *)transfer;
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

static inline ssize_t ofi_issue_piece(ofi_link *owner, ofi_transfer *self, size_t index) {
    const lg_transfer *transfer = &self->pieces.base;
    lg_piece piece = lg_piece_at(&self->pieces, index);
    struct fid_ep *ep = owner->endpoint;
    char *at = transfer->address + piece.offset;
    fi_addr_t peer = owner->peers[transfer->peer].address;
    uint64_t tag = (uint64_t)owner->base.rank;
    uint64_t remote = self->target.address + piece.offset;
    void *context = &self->contexts[index];
    switch (transfer->direction) {
    case LG_SEND:
        return self->injected ? fi_tinject(ep, at, piece.length, peer, tag)
                              : fi_tsend(ep, at, piece.length, self->descriptor, peer, tag, context);
    case LG_RECEIVE:
        return fi_trecv(ep, at, piece.length, self->descriptor, FI_ADDR_UNSPEC, (uint64_t)transfer->peer, 0, context);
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
    static const char *const CALLS[] = {
        [LG_SEND] = "fi_tsend", [LG_RECEIVE] = "fi_trecv", [LG_WRITE] = "fi_writedata", [LG_READ] = "fi_read"};
    ofi_transfer *self = (ofi_transfer *)pieces;
    ofi_link *owner = (ofi_link *)link;
    ofi_peer *peer = &owner->peers[pieces->base.peer];
    bool receiving = pieces->base.direction == LG_RECEIVE;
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
    if (transfer->direction == LG_WRITE_TARGET) {
        self->awaited += self->pieces.total;
        return LG_OK;
    }
    return lg_submit(link,
                     transfer->direction == LG_RECEIVE ? &owner->peers[transfer->peer].incoming : &owner->outgoing,
                     &self->pieces, ofi_issue);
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
    if (pieces->base.direction != LG_RECEIVE) {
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
    return self->pieces.base.direction == LG_WRITE_TARGET ? self->arrived >= self->awaited
                                                          : self->pieces.finished == self->pieces.total;
}

static lg_status ofi_test(lg_link *link, lg_transfer *transfer) {
    if (!ofi_complete((ofi_transfer *)transfer) && ofi_poll((ofi_link *)link, transfer->peer) != LG_OK) {
        return LG_FAILED;
    }
    return ofi_complete((ofi_transfer *)transfer) ? LG_OK : LG_PENDING;
}

static lg_status ofi_wait(lg_link *link, lg_transfer *transfer) {
    while (!ofi_complete((ofi_transfer *)transfer)) {
        if (ofi_poll((ofi_link *)link, transfer->peer) != LG_OK) {
            return LG_FAILED;
        }
    }
    return LG_OK;
}

/* Takes no completion, so that a fault stays in the queue for the next test. */
static void ofi_progress(lg_link *link) {
    fi_cq_read(((ofi_link *)link)->completions, NULL, 0);
}

static void ofi_describe(lg_link *link, int peer, FILE *out) {
    (void)peer;
    const struct fi_info *info = ((ofi_link *)link)->info;
    uint32_t version = fi_version();
    fprintf(out, "libfabric %u.%u\n%s\n%s", FI_MAJOR(version), FI_MINOR(version), info->fabric_attr->prov_name,
            info->domain_attr->name);
}

LG_EXPORT const lg_adapter linkgauge_adapter = {
    .link_size = sizeof(ofi_link),
    .transfer_size = sizeof(ofi_transfer),
    .open = ofi_open,
    .close = ofi_close,
    .address = ofi_address,
    .connect = ofi_connect,
    .disconnect = ofi_disconnect,
    .prepare = ofi_prepare,
    .release = ofi_release,
    .key = ofi_write_key,
    .aim = ofi_aim,
    .post = ofi_post,
    .test = ofi_test,
    .wait = ofi_wait,
    .progress = ofi_progress,
    .describe = ofi_describe,
};
