/*
 * Sends on a reliable connection of its own, with the port, GID, MTU and inline limit that Linkgauge uses. A send is
 * not waited for, since its buffer never changes and the next receive must be posted before the answer comes.
 */
#include "common.h"

#include <infiniband/verbs.h>

#define REGISTERS

struct place {
    union ibv_gid gid;
    uint32_t queue_pair;
    uint16_t lid;
};

struct channel {
    struct ibv_pd *domain;
    struct ibv_cq *completions;
    struct ibv_qp *pair;
    struct ibv_qp_attr state;
    struct ibv_mr *out;
    struct ibv_mr *in;
    size_t inline_bytes;
    int sending;
    int receiving;
};

static int number_after(const char *text, const char *words, int fallback) {
    const char *found = strstr(text, words);
    return found ? atoi(found + strlen(words)) : fallback;
}

static void channel_open(struct channel *channel, int rank, const char *options, const char *hint, char *address) {
    char name[256], used[256];
    REQUIRE(option(options, "used-device", name) && option(options, "used-protocol", used));
    uint8_t port = (uint8_t)number_after(name, ":", 1), gid = (uint8_t)number_after(used, "GID ", 0);
    name[strcspn(name, ":")] = '\0';
    struct ibv_device **device = ibv_get_device_list(NULL);
    while (strcmp(ibv_get_device_name(*device), name) != 0) {
        device++;
    }
    struct ibv_context *context = ibv_open_device(*device);
    REQUIRE(context && (channel->domain = ibv_alloc_pd(context)));
    REQUIRE((channel->completions = ibv_create_cq(context, 4 * WINDOW, NULL, NULL, 0)));
    channel->inline_bytes = (size_t)number_after(used, "inline ", 0);
    struct ibv_qp_init_attr pair = {.send_cq = channel->completions,
                                    .recv_cq = channel->completions,
                                    .cap = {2 * WINDOW, 2 * WINDOW, 1, 1, (uint32_t)channel->inline_bytes},
                                    .qp_type = IBV_QPT_RC};
    REQUIRE((channel->pair = ibv_create_qp(channel->domain, &pair)));
    struct ibv_port_attr attributes;
    struct place own = {.queue_pair = channel->pair->qp_num};
    REQUIRE(ibv_query_port(context, port, &attributes) == 0 && ibv_query_gid(context, port, gid, &own.gid) == 0);
    own.lid = attributes.lid;
    memcpy(address, &own, sizeof own);
    channel->state = (struct ibv_qp_attr){
        .port_num = port,
        .path_mtu = (enum ibv_mtu)__builtin_ctz((unsigned)number_after(used, "MTU ", 0) / 128),
        .min_rnr_timer = 1,
        .timeout = 16,
        .retry_cnt = 7,
        .rnr_retry = 7,
        .ah_attr = {.sl = (uint8_t)number_after(options, "\nservice-level=", 0),
                    .port_num = port,
                    .is_global = strstr(used, "GID ") != NULL,
                    .grh = {.sgid_index = gid,
                            .hop_limit = 64,
                            .traffic_class = (uint8_t)number_after(options, "\ntraffic-class=", 0)}}};
}

static void enter(struct channel *channel, enum ibv_qp_state state, int fields) {
    channel->state.qp_state = state;
    REQUIRE(ibv_modify_qp(channel->pair, &channel->state, IBV_QP_STATE | fields) == 0);
}

static void channel_connect(struct channel *channel, int rank, const char *address) {
    struct place peer;
    memcpy(&peer, address, sizeof peer);
    channel->state.dest_qp_num = peer.queue_pair;
    channel->state.ah_attr.dlid = peer.lid;
    channel->state.ah_attr.grh.dgid = peer.gid;
    enter(channel, IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
    enter(channel, IBV_QPS_RTR,
          IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
              IBV_QP_MIN_RNR_TIMER);
    enter(channel, IBV_QPS_RTS,
          IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC);
}

static inline void progress(struct channel *channel) {
    struct ibv_wc done[16];
    int count = ibv_poll_cq(channel->completions, 16, done);
    REQUIRE(count >= 0);
    for (int i = 0; i < count; i++) {
        REQUIRE(done[i].status == IBV_WC_SUCCESS);
        channel->sending -= (int)done[i].wr_id;
        channel->receiving -= done[i].wr_id == 0;
    }
}

static void channel_register(struct channel *channel, char *out, char *in, size_t size) {
    REQUIRE((channel->out = ibv_reg_mr(channel->domain, out, size, 0)));
    REQUIRE((channel->in = ibv_reg_mr(channel->domain, in, size, IBV_ACCESS_LOCAL_WRITE)));
}

static void channel_deregister(struct channel *channel) {
    while (channel->sending > 0) {
        progress(channel);
    }
    ibv_dereg_mr(channel->out);
    ibv_dereg_mr(channel->in);
}

/* Only the last send asks for a completion, and its number says how many that stands for. */
static inline void send_some(struct channel *channel, char *data, size_t size, int count) {
    struct ibv_sge memory = {(uintptr_t)data, (uint32_t)size, channel->out->lkey};
    struct ibv_send_wr requests[WINDOW], *refused;
    for (int i = 0; i < count; i++) {
        requests[i] = (struct ibv_send_wr){.wr_id = (uint64_t)count,
                                           .next = i + 1 < count ? &requests[i + 1] : NULL,
                                           .sg_list = &memory,
                                           .num_sge = 1,
                                           .opcode = IBV_WR_SEND,
                                           .send_flags = (i + 1 < count ? 0 : IBV_SEND_SIGNALED) |
                                                         (size <= channel->inline_bytes ? IBV_SEND_INLINE : 0)};
    }
    while (channel->sending > WINDOW) {
        progress(channel);
    }
    REQUIRE(ibv_post_send(channel->pair, requests, &refused) == 0);
    channel->sending += count;
}

static inline void receive_some(struct channel *channel, char *data, size_t size, int count) {
    struct ibv_sge memory = {(uintptr_t)data, (uint32_t)size, channel->in->lkey};
    struct ibv_recv_wr requests[WINDOW], *refused;
    for (int i = 0; i < count; i++) {
        requests[i] =
            (struct ibv_recv_wr){.next = i + 1 < count ? &requests[i + 1] : NULL, .sg_list = &memory, .num_sge = 1};
    }
    REQUIRE(ibv_post_recv(channel->pair, requests, &refused) == 0);
    for (channel->receiving = count; channel->receiving > 0;) {
        progress(channel);
    }
}

static inline void send_one(struct channel *channel, char *data, size_t size) {
    send_some(channel, data, size, 1);
}

static inline void receive_one(struct channel *channel, char *data, size_t size) {
    receive_some(channel, data, size, 1);
}

static inline void send_window(struct channel *channel, char *data, size_t size) {
    send_some(channel, data, size, WINDOW);
}

static inline void receive_window(struct channel *channel, char *data, size_t size) {
    receive_some(channel, data, size, WINDOW);
}

#include "loop.h"
