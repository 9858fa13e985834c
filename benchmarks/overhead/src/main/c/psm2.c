/* Blocking sends, on the endpoint that the rank has opened: PSM2 allows a process only one. */
#include "common.h"

#include <psm2.h>
#include <psm2_mq.h>

enum { TAG = 2 };

struct channel {
    psm2_epconn_t peer;
    psm2_mq_req_t requests[WINDOW];
};

static void channel_open(struct channel *channel, int rank, const char *options, const char *hint, char *address) {
    psm2_epinfo_t own;
    REQUIRE(psm2_ep_query(&(int){1}, &own) == PSM2_OK);
    memcpy(address, &own.epid, sizeof own.epid);
}

static void channel_connect(struct channel *channel, int rank, const char *address) {
    psm2_epid_t peer;
    memcpy(&peer, address, sizeof peer);
    REQUIRE(psm2_ep_epid_lookup(peer, &channel->peer) == PSM2_OK);
}

static inline void send_one(struct channel *channel, char *data, size_t size) {
    REQUIRE(psm2_mq_send(channel->peer.mq, channel->peer.addr, 0, TAG, data, (uint32_t)size) == PSM2_OK);
}

static inline void receive_one(struct channel *channel, char *data, size_t size) {
    psm2_mq_irecv(channel->peer.mq, TAG, UINT64_MAX, 0, data, (uint32_t)size, NULL, channel->requests);
    REQUIRE(psm2_mq_wait(channel->requests, NULL) == PSM2_OK);
}

static inline void finish_window(struct channel *channel) {
    for (int i = 0; i < WINDOW; i++) {
        REQUIRE(psm2_mq_wait(&channel->requests[i], NULL) == PSM2_OK);
    }
}

static inline void send_window(struct channel *channel, char *data, size_t size) {
    for (int i = 0; i < WINDOW; i++) {
        psm2_mq_isend(channel->peer.mq, channel->peer.addr, 0, TAG, data, (uint32_t)size, NULL, &channel->requests[i]);
    }
    finish_window(channel);
}

static inline void receive_window(struct channel *channel, char *data, size_t size) {
    for (int i = 0; i < WINDOW; i++) {
        psm2_mq_irecv(channel->peer.mq, TAG, UINT64_MAX, 0, data, (uint32_t)size, NULL, &channel->requests[i]);
    }
    finish_window(channel);
}

#include "loop.h"
