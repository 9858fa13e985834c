/*
 * Transfers on InfiniBand and RoCE. A post's last write carries immediate data, which completes one empty receive at
 * the target once all the writes are in place.
 */
#define _DEFAULT_SOURCE
#include "verbs.h"

/* A send asks for a completion only at the end of a transfer or of a GROUP of pieces. */
enum { GROUP = 32, BATCH = 16 };

/* The work requests of a transfer are built once, as one chain. */
typedef struct {
    union {
        struct ibv_send_wr send;
        struct ibv_recv_wr receive;
    };
    struct ibv_sge memory;
} rc_request;

typedef struct {
    lg_pieces pieces;
    rc_connection *connection;
    rc_queue *queue;
    struct ibv_mr *region;
    rc_request *requests;
} rc_transfer;

typedef struct {
    uint64_t address;
    uint64_t key;
} rc_key;

static void rc_build(const rc_link *owner, rc_transfer *self, size_t index) {
    const lg_transfer *transfer = &self->pieces.base;
    rc_request *request = &self->requests[index];
    lg_piece piece = lg_piece_at(&self->pieces, index);
    bool last = index + 1 == self->pieces.total;
    request->memory =
        (struct ibv_sge){(uintptr_t)transfer->address + piece.offset, (uint32_t)piece.length, self->region->lkey};
    /* To some devices a length of 0 means 2 GiB. */
    int entries = piece.length > 0 && transfer->direction != LG_WRITE_TARGET;
    if (self->queue == &self->connection->receives) {
        request->receive =
            (struct ibv_recv_wr){(uintptr_t)self, last ? NULL : &request[1].receive, &request->memory, entries};
        return;
    }
    bool reading = transfer->direction == LG_READ;
    request->send = (struct ibv_send_wr){
        .wr_id = (uintptr_t)self,
        .next = last ? NULL : &request[1].send,
        .sg_list = &request->memory,
        .num_sge = entries,
        .opcode = transfer->direction == LG_SEND ? IBV_WR_SEND
                  : reading                      ? IBV_WR_RDMA_READ
                  : last                         ? IBV_WR_RDMA_WRITE_WITH_IMM
                                                 : IBV_WR_RDMA_WRITE,
        .send_flags =
            (last || (index + 1) % GROUP == 0 ? IBV_SEND_SIGNALED : 0) |
            (!reading && entries && !lg_on_gpu(transfer) && piece.length <= owner->inline_bytes ? IBV_SEND_INLINE : 0)};
}

/* GPU memory is registered as any other where nvidia-peermem is loaded, and otherwise as a dma-buf. */
static struct ibv_mr *rc_register(rc_link *owner, const lg_transfer *transfer) {
    static const int ACCESS[] = {[LG_RECEIVE] = IBV_ACCESS_LOCAL_WRITE,
                                 [LG_WRITE_TARGET] = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE,
                                 [LG_READ] = IBV_ACCESS_LOCAL_WRITE,
                                 [LG_READ_TARGET] = IBV_ACCESS_REMOTE_READ};
    /* Without it some hosts fall short of line rate. A completion still follows its data, and no buffer is polled. */
    int access = ACCESS[transfer->direction] | IBV_ACCESS_RELAXED_ORDERING;
    struct ibv_mr *region = ibv_reg_mr(owner->domain, transfer->address, lg_span(transfer), (unsigned)access);
    if (region || !lg_on_gpu(transfer) || transfer->dma_buf < 0) {
        return region;
    }
    return ibv_reg_dmabuf_mr(owner->domain, (uint64_t)(transfer->address - transfer->dma_buf_start), lg_span(transfer),
                             (uintptr_t)transfer->address, transfer->dma_buf, access);
}

/* Managed memory may move while the adapter reads it. */
static bool rc_takes(lg_link *link, const lg_transfer *sample) {
    struct ibv_mr *region = sample->memory == LG_MANAGED ? NULL : rc_register((rc_link *)link, sample);
    return region && ibv_dereg_mr(region) == 0;
}

static lg_status rc_prepare(lg_link *link, lg_transfer *transfer) {
    rc_link *owner = (rc_link *)link;
    rc_transfer *self = (rc_transfer *)transfer;
    self->connection = owner->peers[transfer->peer];
    self->queue = transfer->direction == LG_RECEIVE || lg_is_target(transfer) ? &self->connection->receives
                                                                              : &self->connection->sends;
    self->region = rc_register(owner, transfer);
    if (!self->region) {
        int code = errno;
        char what[64];
        snprintf(what, sizeof what, "register %zu bytes", lg_span(transfer));
        return rc_fail(link, what, code);
    }
    lg_cut(&self->pieces, self->connection->own.longest);
    if (lg_is_target(transfer)) {
        self->pieces.total = 1;
    }
    self->requests = calloc(self->pieces.total, sizeof(rc_request));
    if (!self->requests) {
        return lg_fail(link, "no memory for %zu requests", self->pieces.total);
    }
    for (size_t i = 0; i < self->pieces.total; i++) {
        rc_build(owner, self, i);
    }
    return LG_OK;
}

static void rc_release(lg_link *link, lg_transfer *transfer) {
    (void)link;
    rc_transfer *self = (rc_transfer *)transfer;
    if (self->region) {
        ibv_dereg_mr(self->region);
    }
    free(self->requests);
}

static lg_status rc_write_key(lg_link *link, lg_transfer *target, FILE *out) {
    (void)link;
    fwrite(&(rc_key){(uintptr_t)target->address, ((rc_transfer *)target)->region->rkey}, sizeof(rc_key), 1, out);
    return LG_OK;
}

static lg_status rc_aim(lg_link *link, lg_transfer *transfer, const void *key, size_t length) {
    rc_transfer *self = (rc_transfer *)transfer;
    rc_key target;
    if (lg_unpack(link, &target, sizeof target, key, length) != LG_OK) {
        return LG_FAILED;
    }
    for (size_t i = 0; i < self->pieces.total; i++) {
        self->requests[i].send.wr.rdma.remote_addr = target.address + lg_piece_at(&self->pieces, i).offset;
        self->requests[i].send.wr.rdma.rkey = (uint32_t)target.key;
    }
    return LG_OK;
}

/* Posts as much of the chain as fits, by cutting it for the time of the call. */
static inline lg_status rc_issue(lg_link *link, lg_pieces *pieces) {
    rc_transfer *self = (rc_transfer *)pieces;
    size_t rest = pieces->total - pieces->issued;
    size_t count = rest < self->queue->room ? rest : self->queue->room;
    if (count == 0) {
        return LG_PENDING;
    }
    rc_request *first = &self->requests[pieces->issued], *last = first + count - 1;
    int code;
    if (self->queue == &self->connection->receives) {
        struct ibv_recv_wr *refused, *next = last->receive.next;
        last->receive.next = NULL;
        code = ibv_post_recv(self->connection->pair, &first->receive, &refused);
        last->receive.next = next;
    } else {
        struct ibv_send_wr *refused, *next = last->send.next;
        last->send.next = NULL;
        code = ibv_post_send(self->connection->pair, &first->send, &refused);
        last->send.next = next;
    }
    pieces->issued += count;
    self->queue->room -= count;
    return code != 0 ? rc_fail(link, "post a message", code) : count == rest ? LG_OK : LG_PENDING;
}

static lg_status rc_post(lg_link *link, lg_transfer *transfer) {
    rc_transfer *self = (rc_transfer *)transfer;
    return lg_submit(link, &self->queue->backlog, &self->pieces, rc_issue);
}

static const char *rc_cause(enum ibv_wc_status status) {
    switch (status) {
    case IBV_WC_RETRY_EXC_ERR:
    case IBV_WC_RESP_TIMEOUT_ERR:
        return "the peer's adapter did not answer; the link is down or drops packets, the peer has died, or "
               "--gid-index, --mtu or --service-level does not suit the fabric";
    case IBV_WC_WR_FLUSH_ERR:
        return "the connection had already broken; the kernel's log may say why";
    case IBV_WC_REM_ACCESS_ERR:
    case IBV_WC_REM_INV_REQ_ERR:
    case IBV_WC_REM_OP_ERR:
        return "the peer's adapter refused it; see the kernel's log on the peer's host";
    default:
        return "this rank's adapter gave it up; see the kernel's log";
    }
}

static inline lg_status rc_poll(lg_link *link, rc_connection *connection) {
    struct ibv_wc completions[BATCH];
    int count = ibv_poll_cq(connection->completions, BATCH, completions);
    if (count <= 0) {
        return count == 0 ? LG_OK : lg_fail(link, "cannot read the completion queue; the device may have been reset");
    }
    for (const struct ibv_wc *done = completions; done < completions + count; done++) {
        rc_transfer *self = (rc_transfer *)(uintptr_t)done->wr_id;
        if (done->status != IBV_WC_SUCCESS) {
            return lg_fail(link, "a transfer with rank %d failed: %s (%s, vendor error 0x%x)", self->pieces.base.peer,
                           rc_cause(done->status), ibv_wc_status_str(done->status), done->vendor_err);
        }
        size_t rest = self->pieces.total - self->pieces.finished;
        size_t pieces = self->queue == &connection->receives ? 1 : rest < GROUP ? rest : GROUP;
        self->pieces.finished += pieces;
        self->queue->room += pieces;
    }
    return lg_resume(link, &connection->receives.backlog, rc_issue) == LG_OK
               ? lg_resume(link, &connection->sends.backlog, rc_issue)
               : LG_FAILED;
}

/* The adapter moves what is posted by itself, so another peer needs attention only if it has a backlog. */
static lg_status rc_test(lg_link *link, lg_transfer *transfer) {
    rc_transfer *self = (rc_transfer *)transfer;
    for (rc_connection *each = ((rc_link *)link)->connections; each && self->pieces.finished < self->pieces.total;
         each = each->next) {
        bool needed = each == self->connection || each->sends.backlog.first || each->receives.backlog.first;
        if (needed && rc_poll(link, each) != LG_OK) {
            return LG_FAILED;
        }
    }
    return self->pieces.finished == self->pieces.total ? LG_OK : LG_PENDING;
}

LG_EXPORT const lg_adapter linkgauge_adapter = {
    .link_size = sizeof(rc_link),
    .transfer_size = sizeof(rc_transfer),
    .open = rc_open,
    .close = rc_close,
    .address = rc_write_address,
    .connect = rc_connect,
    .disconnect = rc_disconnect,
    .recover = rc_recover,
    .takes = rc_takes,
    .prepare = rc_prepare,
    .release = rc_release,
    .key = rc_write_key,
    .aim = rc_aim,
    .post = rc_post,
    .test = rc_test,
    .describe = rc_describe,
    .thresholds = rc_thresholds,
};
