/* Opens an RDMA port, and gives each peer a reliable connection with its own queue pair and completion queue. */
#define _DEFAULT_SOURCE
#include "verbs.h"

#include <endian.h>
#include <sys/random.h>
#include <sys/resource.h>

enum { DEPTH = 512, USUAL_INLINE = 220, INLINE_STEP = 16 };

/* A partition key is a partition's number, and a bit that full members have. Two limited members cannot talk. */
enum { FULL_MEMBER = 0x8000, PARTITION = 0x7fff, DEFAULT_PARTITION = 0x7fff };

/* A lost packet is sent again after 4.096 us * 2^16, which is 0.27 s, and one that found no receive after 10 us. */
/* Soft-RoCE takes 7 retries to mean that it should never give up. */
enum { ACK_TIMEOUT = 16, RETRIES = 6, RNR_TIMER = 1, RNR_FOREVER = 7, HOP_LIMIT = 64 };

static inline uint32_t least(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

/* Queues and buffers alike count against the locked-memory limit, and the kernel says only that memory is short. */
lg_status rc_fail(lg_link *link, const char *what, int code) {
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

/* Takes the port's first key of full membership, or else its first; of the partition asked for, if one is. */
static lg_status rc_choose_partition(rc_link *self) {
    const char *asked = lg_option(&self->base, "partition-key");
    long wanted = asked ? strtol(asked, NULL, 16) & PARTITION : 0;
    uint32_t *chosen = &self->own.partition_key;
    for (uint16_t index = 0; index < self->port.pkey_tbl_len && !(*chosen & FULL_MEMBER); index++) {
        __be16 entry;
        uint16_t key = ibv_query_pkey(self->context, self->port_number, index, &entry) == 0 ? be16toh(entry) : 0;
        if (index == 0 && !asked) {
            self->own.first_key = key;
        }
        if ((key & PARTITION) && (!asked || (key & PARTITION) == wanted) && (!*chosen || (key & FULL_MEMBER))) {
            *chosen = key;
            self->partition_index = index;
        }
    }
    if (*chosen) {
        return LG_OK;
    }
    return lg_fail(&self->base,
                   "the port has no partition key%s%s; the subnet manager assigns them, and "
                   "/sys/class/infiniband/%s/ports/%d/pkeys lists them",
                   asked ? " " : "", asked ? asked : "", ibv_get_device_name(self->context->device), self->port_number);
}

lg_status rc_open(lg_link *link) {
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
    if (rc_choose_partition(self) != LG_OK) {
        return LG_FAILED;
    }
    self->inline_bytes = (uint32_t)lg_number(link, "inline", USUAL_INLINE);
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
    link->recoverable = true;
    self->domain = ibv_alloc_pd(self->context);
    return self->domain ? LG_OK : rc_fail(link, "allocate a protection domain", errno);
}

lg_status rc_disconnect(lg_link *link, int peer) {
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
    int code = connection->pair ? ibv_destroy_qp(connection->pair) : 0;
    if (connection->completions) {
        ibv_destroy_cq(connection->completions);
    }
    free(connection);
    return code == 0 ? LG_OK : rc_fail(link, "destroy a queue pair", code);
}

/* Once a queue pair is destroyed, the adapter has let go of the memory of its requests, and drops packets for it. */
lg_status rc_recover(lg_link *link) {
    lg_status status = LG_OK;
    for (int peer = 0; ((rc_link *)link)->connections; peer++) {
        status = rc_disconnect(link, peer) == LG_OK ? status : LG_FAILED;
    }
    return status;
}

lg_status rc_close(lg_link *link) {
    rc_link *self = (rc_link *)link;
    rc_recover(link);
    if (self->domain) {
        ibv_dealloc_pd(self->domain);
    }
    if (self->context) {
        ibv_close_device(self->context);
    }
    free(self->peers);
    return LG_OK;
}

/* Returns an error number. Broadcom's driver refuses an inline size without setting one. */
static int rc_try_pair(rc_link *self, rc_connection *connection, uint32_t inline_bytes) {
    struct ibv_qp_init_attr attributes = {.send_cq = connection->completions,
                                          .recv_cq = connection->completions,
                                          .cap = {.max_send_wr = (uint32_t)connection->sends.room,
                                                  .max_recv_wr = (uint32_t)connection->receives.room,
                                                  .max_send_sge = 1,
                                                  .max_recv_sge = 1,
                                                  .max_inline_data = inline_bytes},
                                          .qp_type = IBV_QPT_RC};
    errno = 0;
    connection->pair = ibv_create_qp(self->domain, &attributes);
    return connection->pair ? 0 : errno ? errno : EINVAL;
}

/* No call tells how much a device can send inline, so the size is lowered until it agrees. A refusal costs little. */
static lg_status rc_create_pair(rc_link *self, rc_connection *connection) {
    uint32_t depth = least(DEPTH, (uint32_t)self->device.max_qp_wr);
    connection->sends.room = connection->receives.room = depth;
    connection->completions = ibv_create_cq(self->context, 2 * (int)depth, NULL, NULL, 0);
    if (!connection->completions) {
        return rc_fail(&self->base, "create a completion queue", errno);
    }
    int code;
    while ((code = rc_try_pair(self, connection, self->inline_bytes)) == EINVAL && self->inline_bytes > 0) {
        if (lg_option(&self->base, "inline")) {
            return lg_fail(&self->base, "the device cannot send %u bytes inline; lower --inline", self->inline_bytes);
        }
        self->inline_bytes = (self->inline_bytes - 1) / INLINE_STEP * INLINE_STEP;
    }
    return code == 0 ? LG_OK : rc_fail(&self->base, "create a queue pair", code);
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

lg_status rc_write_address(lg_link *link, int peer, FILE *out) {
    rc_link *self = (rc_link *)link;
    if (!self->peers[peer] && rc_add_connection(self, peer) != LG_OK) {
        return LG_FAILED;
    }
    fwrite(&self->peers[peer]->own, sizeof(rc_address), 1, out);
    return LG_OK;
}

static bool rc_can_talk(uint32_t key, uint32_t other) {
    return (key & PARTITION) && !((key ^ other) & PARTITION) && ((key | other) & FULL_MEMBER);
}

lg_status rc_connect(lg_link *link, int peer, const void *address, size_t length) {
    rc_link *self = (rc_link *)link;
    rc_connection *connection = self->peers[peer];
    rc_address *own = &connection->own, other;
    if (lg_unpack(link, &other, sizeof other, address, length) != LG_OK) {
        return LG_FAILED;
    }
    uint16_t partition_index = self->partition_index;
    /* A head node is a full member of the default partition too, and so may have chosen another than its peer. */
    if (!rc_can_talk(own->partition_key, other.partition_key) && rc_can_talk(own->first_key, other.first_key)) {
        own->partition_key = own->first_key;
        partition_index = 0;
    } else if (!rc_can_talk(own->partition_key, other.partition_key)) {
        return lg_fail(link,
                       "the partition key 0x%04x cannot reach rank %d, which has 0x%04x; with --partition-key, name a "
                       "partition that both ports are in, and one as a full member",
                       own->partition_key, peer, other.partition_key);
    }
    own->mtu = least(own->mtu, other.mtu);
    own->longest = least(own->longest, other.longest);
    own->reads = least(own->reads, other.reads);
    struct ibv_qp_attr state = {.qp_state = IBV_QPS_INIT,
                                .pkey_index = partition_index,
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

void rc_describe(lg_link *link, int peer, FILE *out) {
    rc_link *self = (rc_link *)link;
    const rc_connection *connection = self->peers[peer];
    fprintf(out, "libibverbs, firmware %s\nRC on %s, MTU %d, inline %u", self->device.fw_ver,
            self->port.link_layer == IBV_LINK_LAYER_ETHERNET ? "RoCE" : "InfiniBand", 128 << connection->own.mtu,
            self->inline_bytes);
    if ((connection->own.partition_key & PARTITION) != DEFAULT_PARTITION) {
        fprintf(out, ", partition 0x%04x", connection->own.partition_key & PARTITION);
    }
    if (self->routed) {
        fprintf(out, ", GID %d", self->gid_index);
    }
    fprintf(out, "\n%s:%d", ibv_get_device_name(self->context->device), self->port_number);
}

void rc_thresholds(lg_link *link, int peer, FILE *out) {
    const rc_connection *connection = ((rc_link *)link)->peers[peer];
    fprintf(out, "%u --inline\n%d --mtu\n%u the port's longest message\n", ((rc_link *)link)->inline_bytes,
            128 << connection->own.mtu, connection->own.longest);
}
