/* Tagged messages on an endpoint of its own, of the provider and domain that Linkgauge uses. Short ones are injected.
 */
#include "common.h"

#include <rdma/fabric.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_tagged.h>

#define REGISTERS

enum { TAG = 1, OUT = 0, IN = 1 };

struct channel {
    struct fi_info *info;
    struct fid_domain *domain;
    struct fid_av *vector;
    struct fid_cq *completions;
    struct fid_ep *endpoint;
    fi_addr_t peer;
    struct fid_mr *regions[2];
    void *descriptors[2];
    ssize_t pending;
    struct fi_context2 contexts[WINDOW];
};

/* No loop is told of its end, and shm leaves a file for each endpoint that stays open. */
static struct fid_ep *opened[8];
static int opened_count;

static void close_endpoints(void) {
    while (opened_count > 0) {
        fi_close(&opened[--opened_count]->fid);
    }
}

static void channel_open(struct channel *channel, int rank, const char *options, const char *hint, char *address) {
    static char provider[256], domain[256];
    REQUIRE(option(options, "used-protocol", provider) && option(options, "used-device", domain));
    struct fi_info *hints = fi_allocinfo();
    hints->caps = FI_TAGGED;
    hints->mode = FI_CONTEXT | FI_CONTEXT2;
    hints->ep_attr->type = FI_EP_RDM;
    hints->tx_attr->msg_order = hints->rx_attr->msg_order = FI_ORDER_SAS;
    hints->domain_attr->threading = FI_THREAD_DOMAIN;
    hints->domain_attr->data_progress = FI_PROGRESS_MANUAL;
    hints->domain_attr->mr_mode = FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT;
    hints->domain_attr->name = domain;
    hints->fabric_attr->prov_name = provider;
    REQUIRE(fi_getinfo(FI_VERSION(1, 9), NULL, NULL, 0, hints, &channel->info) == 0);
    struct fid_fabric *fabric;
    REQUIRE(fi_fabric(channel->info->fabric_attr, &fabric, NULL) == 0);
    REQUIRE(fi_domain(fabric, channel->info, &channel->domain, NULL) == 0);
    REQUIRE(fi_av_open(channel->domain, &(struct fi_av_attr){.type = FI_AV_UNSPEC}, &channel->vector, NULL) == 0);
    REQUIRE(fi_cq_open(channel->domain, &(struct fi_cq_attr){.format = FI_CQ_FORMAT_CONTEXT}, &channel->completions,
                       NULL) == 0);
    REQUIRE(fi_endpoint(channel->domain, channel->info, &channel->endpoint, NULL) == 0);
    REQUIRE(fi_ep_bind(channel->endpoint, &channel->vector->fid, 0) == 0);
    REQUIRE(fi_ep_bind(channel->endpoint, &channel->completions->fid, FI_TRANSMIT | FI_RECV) == 0);
    REQUIRE(fi_enable(channel->endpoint) == 0);
    REQUIRE(fi_getname(&channel->endpoint->fid, address, &(size_t){ADDRESS_BYTES}) == 0);
    REQUIRE(opened_count < 8 && atexit(close_endpoints) == 0);
    opened[opened_count++] = channel->endpoint;
}

static void channel_connect(struct channel *channel, int rank, const char *address) {
    REQUIRE(fi_av_insert(channel->vector, address, 1, &channel->peer, 0, NULL) == 1);
}

static void channel_register(struct channel *channel, char *out, char *in, size_t size) {
    int mode = channel->info->domain_attr->mr_mode;
    for (int side = OUT; side <= IN && (mode & FI_MR_LOCAL); side++) {
        struct fid_mr **region = &channel->regions[side];
        REQUIRE(fi_mr_reg(channel->domain, side == OUT ? out : in, size, FI_SEND | FI_RECV, 0, (uint64_t)side, 0,
                          region, NULL) == 0);
        REQUIRE(!(mode & FI_MR_ENDPOINT) ||
                (fi_mr_bind(*region, &channel->endpoint->fid, 0) == 0 && fi_mr_enable(*region) == 0));
        channel->descriptors[side] = fi_mr_desc(*region);
    }
}

static void channel_deregister(struct channel *channel) {
    for (int side = OUT; side <= IN && channel->regions[side]; side++) {
        fi_close(&channel->regions[side]->fid);
    }
}

static inline void progress(struct channel *channel) {
    struct fi_cq_entry entries[16];
    ssize_t count = fi_cq_read(channel->completions, entries, 16);
    REQUIRE(count > 0 || count == -FI_EAGAIN);
    channel->pending -= count > 0 ? count : 0;
}

static inline void transfer(struct channel *channel, int side, char *data, size_t size, int count) {
    int injected = side == OUT && size <= channel->info->tx_attr->inject_size;
    for (int i = 0; i < count;) {
        void *context = &channel->contexts[i];
        ssize_t code =
            injected ? fi_tinject(channel->endpoint, data, size, channel->peer, TAG)
            : side == OUT
                ? fi_tsend(channel->endpoint, data, size, channel->descriptors[OUT], channel->peer, TAG, context)
                : fi_trecv(channel->endpoint, data, size, channel->descriptors[IN], FI_ADDR_UNSPEC, TAG, 0, context);
        if (code == 0) {
            channel->pending += !injected;
            i++;
        } else {
            REQUIRE(code == -FI_EAGAIN);
            progress(channel);
        }
    }
    while (channel->pending > 0) {
        progress(channel);
    }
}

static inline void send_one(struct channel *channel, char *data, size_t size) {
    transfer(channel, OUT, data, size, 1);
}

static inline void receive_one(struct channel *channel, char *data, size_t size) {
    transfer(channel, IN, data, size, 1);
}

static inline void send_window(struct channel *channel, char *data, size_t size) {
    transfer(channel, OUT, data, size, WINDOW);
}

static inline void receive_window(struct channel *channel, char *data, size_t size) {
    transfer(channel, IN, data, size, WINDOW);
}

#include "loop.h"
