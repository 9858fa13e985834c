/* Tagged messages on a UCP worker of its own. */
#include "common.h"

#include <ucp/api/ucp.h>

static const ucp_request_param_t DEFAULTS = {.op_attr_mask = 0};

struct channel {
    ucp_worker_h worker;
    ucp_ep_h endpoint;
};

static void channel_open(struct channel *channel, int rank, const char *options, const char *hint, char *address) {
    ucp_config_t *config;
    char device[256];
    REQUIRE(ucp_config_read(NULL, NULL, &config) == UCS_OK);
    if (option(options, "device", device) || option(options, "interface", device)) {
        REQUIRE(ucp_config_modify(config, "NET_DEVICES", device) == UCS_OK);
    }
    ucp_context_h context;
    REQUIRE(ucp_init(&(ucp_params_t){.field_mask = UCP_PARAM_FIELD_FEATURES, .features = UCP_FEATURE_TAG}, config,
                     &context) == UCS_OK);
    ucp_config_release(config);
    REQUIRE(ucp_worker_create(context, &(ucp_worker_params_t){.field_mask = 0}, &channel->worker) == UCS_OK);
    ucp_address_t *own;
    size_t length;
    REQUIRE(ucp_worker_get_address(channel->worker, &own, &length) == UCS_OK && length <= ADDRESS_BYTES);
    memcpy(address, own, length);
    ucp_worker_release_address(channel->worker, own);
}

static void channel_connect(struct channel *channel, int rank, const char *address) {
    ucp_ep_params_t peer = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS, .address = (const ucp_address_t *)address};
    REQUIRE(ucp_ep_create(channel->worker, &peer, &channel->endpoint) == UCS_OK);
}

static inline void finish(struct channel *channel, void *request) {
    if (request) {
        REQUIRE(!UCS_PTR_IS_ERR(request));
        while (ucp_request_check_status(request) == UCS_INPROGRESS) {
            ucp_worker_progress(channel->worker);
        }
        ucp_request_free(request);
    }
}

static inline void send_one(struct channel *channel, char *data, size_t size) {
    finish(channel, ucp_tag_send_nbx(channel->endpoint, data, size, 1, &DEFAULTS));
}

static inline void receive_one(struct channel *channel, char *data, size_t size) {
    finish(channel, ucp_tag_recv_nbx(channel->worker, data, size, 1, ~(ucp_tag_t)0, &DEFAULTS));
}

static inline void send_window(struct channel *channel, char *data, size_t size) {
    void *requests[WINDOW];
    for (int i = 0; i < WINDOW; i++) {
        requests[i] = ucp_tag_send_nbx(channel->endpoint, data, size, 1, &DEFAULTS);
    }
    for (int i = 0; i < WINDOW; i++) {
        finish(channel, requests[i]);
    }
}

static inline void receive_window(struct channel *channel, char *data, size_t size) {
    void *requests[WINDOW];
    for (int i = 0; i < WINDOW; i++) {
        requests[i] = ucp_tag_recv_nbx(channel->worker, data, size, 1, ~(ucp_tag_t)0, &DEFAULTS);
    }
    for (int i = 0; i < WINDOW; i++) {
        finish(channel, requests[i]);
    }
}

#include "loop.h"
