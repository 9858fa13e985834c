/*
 * Reliable connections on InfiniBand and RoCE, one queue pair and completion queue for each peer. A post's last write
 * carries immediate data, which completes one empty receive at the target once all the writes are in place.
 */
#define _DEFAULT_SOURCE
#include "pieces.h"

#include <errno.h>
#include <infiniband/verbs.h>
#include <sys/random.h>
#include <sys/resource.h>

/* A send asks for a completion only at the end of a transfer or of a GROUP of pieces. */
enum { DEPTH = 512, GROUP = 32, BATCH = 16, USUAL_INLINE = 220 };

/* A lost packet is sent again after 4.096 us * 2^16, which is 0.27 s, and one that found no receive after 10 us. */
/* Soft-RoCE takes 7 retries to mean that it should never give up. */
enum { ACK_TIMEOUT = 16, RETRIES = 6, RNR_TIMER = 1, RNR_FOREVER = 7, HOP_LIMIT = 64 };

typedef struct {
    union ibv_gid gid;
    uint32_t lid;
    uint32_t queue_pair;
    uint32_t first_packet;
    uint32_t mtu;
    uint32_t longest;
    uint32_t reads;
} rc_address;

typedef struct {
    lg_backlog backlog;
    size_t room;
} rc_queue;

typedef struct rc_connection {
    struct ibv_cq *completions;
    struct ibv_qp *pair;
    rc_address own; /* with the limits of both ends, once it is connected */
    uint32_t inline_bytes;
    rc_queue sends;
    rc_queue receives;
    struct rc_connection *next;
} rc_connection;

typedef struct {
    lg_link base;
    struct ibv_context *context;
    struct ibv_pd *domain;
    struct ibv_device_attr device;
    struct ibv_port_attr port;
    uint8_t port_number;
    uint8_t gid_index;
    bool routed;
    rc_address own;
    rc_connection **peers;
    rc_connection *connections;
} rc_link;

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

static inline uint32_t least(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

/* Queues and buffers alike count against the locked-memory limit, and the kernel says only that memory is short. */
__attribute__((cold)) static lg_status rc_fail(lg_link *link, const char *what, int code) {
    struct rlimit limit;
    if ((code == ENOMEM || code == EPERM) && getrlimit(RLIMIT_MEMLOCK, &limit) == 0 &&
        limit.rlim_cur != RLIM_INFINITY) {
        return lg_fail(link,
                       "cannot %s: this rank may lock only %llu bytes in all; raise its limit with ulimit -l unlimited "
                       "(memlock in limits.conf, or LimitMEMLOCK of the sshd or slurmd that starts it)",
                       what, (unsigned long long)limit.rlim_cur);
    }
    return lg_fail(link, "cannot %s: %s", what, strerror(code));
}

static lg_status rc_open_device(rc_link *self, const char *name) {
    struct ibv_device **devices = ibv_get_device_list(NULL);
    struct ibv_device **device = devices;
    while (device && *device && strcmp(ibv_get_device_name(*device), name) != 0) {
        device++;
    }
    lg_status status = LG_OK;
    if (!device || !*device) {
        status = lg_fail(&self->base, "libibverbs cannot use %s; install ibverbs-providers, and load ib_uverbs", name);
    } else if (!(self->context = ibv_open_device(*device))) {
        status = rc_fail(&self->base, "open the device under /dev/infiniband", errno);
    }
    if (devices) {
        ibv_free_device_list(devices);
    }
    return status;
}

static lg_status rc_open(lg_link *link) {
    rc_link *self = (rc_link *)link;
    self->peers = calloc((size_t)link->ranks, sizeof(rc_connection *));
    if (!self->peers) {
        return lg_fail(link, "no memory for %d peers", link->ranks);
    }
    if (rc_open_device(self, lg_option(link, "device")) != LG_OK) {
        return LG_FAILED;
    }
    self->port_number = (uint8_t)lg_number(link, "device-port", 1);
    self->gid_index = (uint8_t)lg_number(link, "gid-index", 0);
    if (ibv_query_device(self->context, &self->device) ||
        ibv_query_port(self->context, self->port_number, &self->port) ||
        ibv_query_gid(self->context, self->port_number, self->gid_index, &self->own.gid)) {
        return rc_fail(link, "query the port", errno);
    }
    self->routed = self->port.link_layer == IBV_LINK_LAYER_ETHERNET || (self->port.flags & IBV_QPF_GRH_REQUIRED) ||
                   lg_option(link, "gid-index") || lg_option(link, "traffic-class");
    int active = 128 << self->port.active_mtu;
    int mtu = lg_number(link, "mtu", active);
    if (mtu > active) {
        return lg_fail(link, "--mtu %d is above the %d bytes at which the port runs", mtu, active);
    }
    self->own.lid = self->port.lid;
    self->own.mtu = (uint32_t)__builtin_ctz((unsigned)mtu / 128);
    self->own.longest = self->port.max_msg_sz;
    self->own.reads =
        least(least((uint32_t)self->device.max_qp_rd_atom, (uint32_t)self->device.max_qp_init_rd_atom), UINT8_MAX);
    self->domain = ibv_alloc_pd(self->context);
    return self->domain ? LG_OK : rc_fail(link, "allocate a protection domain", errno);
}

static lg_status rc_disconnect(lg_link *link, int peer) {
    rc_link *self = (rc_link *)link;
    rc_connection *connection = self->peers[peer];
    if (!connection) {
        return LG_OK;
    }
    rc_connection **at = &self->connections;
    while (*at != connection) {
        at = &(*at)->next;
    }
    *at = connection->next;
    self->peers[peer] = NULL;
    if (connection->pair) {
        ibv_destroy_qp(connection->pair);
    }
    if (connection->completions) {
        ibv_destroy_cq(connection->completions);
    }
    free(connection);
    return LG_OK;
}

static lg_status rc_close(lg_link *link) {
    rc_link *self = (rc_link *)link;
    for (int peer = 0; self->connections; peer++) {
        rc_disconnect(link, peer);
    }
    if (self->domain) {
        ibv_dealloc_pd(self->domain);
    }
    if (self->context) {
        ibv_close_device(self->context);
    }
    free(self->peers);
    return LG_OK;
}

/* No call tells how much a device can send inline, so the default is lowered until the device agrees. */
static lg_status rc_create_pair(rc_link *self, rc_connection *connection) {
    uint32_t depth = least(DEPTH, (uint32_t)self->device.max_qp_wr);
    connection->sends.room = connection->receives.room = depth;
    connection->completions = ibv_create_cq(self->context, 2 * (int)depth, NULL, NULL, 0);
    if (!connection->completions) {
        return rc_fail(&self->base, "create a completion queue", errno);
    }
    bool asked = lg_option(&self->base, "inline");
    for (uint32_t bytes = (uint32_t)lg_number(&self->base, "inline", USUAL_INLINE);; bytes /= 2) {
        struct ibv_qp_init_attr attributes = {.send_cq = connection->completions,
                                              .recv_cq = connection->completions,
                                              .cap = {.max_send_wr = depth,
                                                      .max_recv_wr = depth,
                                                      .max_send_sge = 1,
                                                      .max_recv_sge = 1,
                                                      .max_inline_data = bytes},
                                              .qp_type = IBV_QPT_RC};
        connection->inline_bytes = bytes;
        if ((connection->pair = ibv_create_qp(self->domain, &attributes))) {
            return LG_OK;
        }
        if (errno != EINVAL || bytes == 0) {
            return rc_fail(&self->base, "create a queue pair", errno);
        }
        if (asked) {
            return lg_fail(&self->base, "the device cannot send %u bytes inline; lower --inline", bytes);
        }
    }
}

static lg_status rc_add_connection(rc_link *self, int peer) {
    lg_link *link = &self->base;
    rc_connection *connection = calloc(1, sizeof *connection);
    if (!connection) {
        return lg_fail(link, "no memory for a connection");
    }
    connection->next = self->connections;
    self->connections = self->peers[peer] = connection;
    if (rc_create_pair(self, connection) != LG_OK) {
        return LG_FAILED;
    }
    /* A device reuses its queue pair numbers, and a late packet of the last connection must not fit this one. */
    uint32_t random;
    if (getrandom(&random, sizeof random, 0) < 0) {
        return rc_fail(link, "draw a packet number", errno);
    }
    connection->own = self->own;
    connection->own.queue_pair = connection->pair->qp_num;
    connection->own.first_packet = random & 0xffffff;
    return LG_OK;
}

static lg_status rc_write_address(lg_link *link, int peer, FILE *out) {
    rc_link *self = (rc_link *)link;
    if (!self->peers[peer] && rc_add_connection(self, peer) != LG_OK) {
        return LG_FAILED;
    }
    fwrite(&self->peers[peer]->own, sizeof(rc_address), 1, out);
    return LG_OK;
}

static lg_status rc_connect(lg_link *link, int peer, const void *address, size_t length) {
    rc_link *self = (rc_link *)link;
    rc_connection *connection = self->peers[peer];
    rc_address *own = &connection->own, other;
    if (lg_unpack(link, &other, sizeof other, address, length) != LG_OK) {
        return LG_FAILED;
    }
    own->mtu = least(own->mtu, other.mtu);
    own->longest = least(own->longest, other.longest);
    own->reads = least(own->reads, other.reads);
    struct ibv_qp_attr state = {.qp_state = IBV_QPS_INIT,
                                .port_num = self->port_number,
                                .qp_access_flags = IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ,
                                .path_mtu = (enum ibv_mtu)own->mtu,
                                .dest_qp_num = other.queue_pair,
                                .rq_psn = other.first_packet,
                                .sq_psn = own->first_packet,
                                .max_dest_rd_atomic = (uint8_t)own->reads,
                                .max_rd_atomic = (uint8_t)own->reads,
                                .min_rnr_timer = RNR_TIMER,
                                .timeout = ACK_TIMEOUT,
                                .retry_cnt = RETRIES,
                                .rnr_retry = RNR_FOREVER,
                                .ah_attr = {.dlid = (uint16_t)other.lid,
                                            .sl = (uint8_t)lg_number(link, "service-level", 0),
                                            .port_num = self->port_number,
                                            .is_global = self->routed,
                                            .grh = {.dgid = other.gid,
                                                    .sgid_index = self->gid_index,
                                                    .hop_limit = HOP_LIMIT,
                                                    .traffic_class = (uint8_t)lg_number(link, "traffic-class", 0)}}};
    int code =
        ibv_modify_qp(connection->pair, &state, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
    if (code == 0) {
        state.qp_state = IBV_QPS_RTR;
        code = ibv_modify_qp(connection->pair, &state,
                             IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                                 IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
    }
    if (code == 0) {
        state.qp_state = IBV_QPS_RTS;
        code = ibv_modify_qp(connection->pair, &state,
                             IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
                                 IBV_QP_MAX_QP_RD_ATOMIC);
    }
    return code == 0 ? LG_OK
                     : lg_fail(link,
                               "cannot connect to rank %d: %s; check that both ports are on one fabric, and that the "
                               "address at GID index %d has a route to the peer's (--device, --gid-index)",
                               peer, strerror(code), self->gid_index);
}

static void rc_build(rc_transfer *self, size_t index) {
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
        .send_flags = (last || (index + 1) % GROUP == 0 ? IBV_SEND_SIGNALED : 0) |
                      (!reading && entries && piece.length <= self->connection->inline_bytes ? IBV_SEND_INLINE : 0)};
}

static lg_status rc_prepare(lg_link *link, lg_transfer *transfer) {
    static const int ACCESS[] = {[LG_RECEIVE] = IBV_ACCESS_LOCAL_WRITE,
                                 [LG_WRITE_TARGET] = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE,
                                 [LG_READ] = IBV_ACCESS_LOCAL_WRITE,
                                 [LG_READ_TARGET] = IBV_ACCESS_REMOTE_READ};
    rc_link *owner = (rc_link *)link;
    rc_transfer *self = (rc_transfer *)transfer;
    self->connection = owner->peers[transfer->peer];
    self->queue = transfer->direction == LG_RECEIVE || lg_is_target(transfer) ? &self->connection->receives
                                                                              : &self->connection->sends;
    self->region =
        ibv_reg_mr(owner->domain, transfer->address, lg_span(transfer), (unsigned)ACCESS[transfer->direction]);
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
        rc_build(self, i);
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

static void rc_describe(lg_link *link, int peer, FILE *out) {
    rc_link *self = (rc_link *)link;
    const rc_connection *connection = self->peers[peer];
    fprintf(out, "libibverbs, firmware %s\nRC on %s, MTU %d, inline %u", self->device.fw_ver,
            self->port.link_layer == IBV_LINK_LAYER_ETHERNET ? "RoCE" : "InfiniBand", 128 << connection->own.mtu,
            connection->inline_bytes);
    if (self->routed) {
        fprintf(out, ", GID %d", self->gid_index);
    }
    fprintf(out, "\n%s:%d", ibv_get_device_name(self->context->device), self->port_number);
}

LG_EXPORT const lg_adapter linkgauge_adapter = {
    .link_size = sizeof(rc_link),
    .transfer_size = sizeof(rc_transfer),
    .open = rc_open,
    .close = rc_close,
    .address = rc_write_address,
    .connect = rc_connect,
    .disconnect = rc_disconnect,
    .prepare = rc_prepare,
    .release = rc_release,
    .key = rc_write_key,
    .aim = rc_aim,
    .post = rc_post,
    .test = rc_test,
    .describe = rc_describe,
};
