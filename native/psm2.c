/* Tagged messages through PSM2, the library of Omni-Path. A message's tag is its sender's rank. */
#include "pieces.h"

#include <psm2.h>
#include <psm2_mq.h>

/* A length has 32 bits, and parts of the library take it as signed. */
enum { PIECE_BYTES = 1 << 30 };

/* Far below where PSM2 begins to wait for the receiver. A lone send this short is done at once, with no request. */
enum { SHORT_BYTES = 256 };

static const int64_t CLOSING_NS = 2000000000;

/* An endpoint address is a few bytes of state and no connection, so it is kept for the peer's next turn. */
typedef struct {
    lg_link base;
    bool initialized;
    int major;
    int minor;
    psm2_ep_t endpoint;
    psm2_epid_t id;
    psm2_mq_t queue;
    psm2_epaddr_t *peers;
} opa_link;

typedef struct {
    lg_pieces pieces;
    psm2_mq_req_t *requests;
} opa_transfer;

static inline lg_status opa_check(lg_link *link, const char *call, psm2_error_t code) {
    return code == PSM2_OK ? LG_OK : lg_fail(link, "%s: %s", call, psm2_error_get_string(code));
}

static lg_status opa_open(lg_link *link) {
    opa_link *self = (opa_link *)link;
    self->peers = calloc((size_t)link->ranks, sizeof(psm2_epaddr_t));
    if (!self->peers) {
        return lg_fail(link, "no memory for %d peers", link->ranks);
    }
    self->major = PSM2_VERNO_MAJOR;
    self->minor = PSM2_VERNO_MINOR;
    psm2_error_register_handler(NULL, PSM2_ERRHANDLER_NO_HANDLER);
    psm2_error_t code = psm2_init(&self->major, &self->minor);
    if (code != PSM2_OK) {
        return lg_fail(link, "psm2_init: %s; PSM2 needs an Omni-Path adapter (/dev/hfi1_0) and its driver",
                       psm2_error_get_string(code));
    }
    self->initialized = true;
    struct psm2_ep_open_opts options;
    psm2_ep_open_opts_get_defaults(&options);
    options.affinity = PSM2_EP_OPEN_AFFINITY_SKIP;
    options.unit = lg_number(link, "unit", options.unit);
    options.port = lg_number(link, "unit-port", options.port);
    options.outsl = lg_number(link, "service-level", options.outsl);
    psm2_uuid_t job = {0};
    const char *name = lg_option(link, "job");
    for (size_t i = 0; name && name[i]; i++) {
        job[i % sizeof job] = (uint8_t)(job[i % sizeof job] * 31 + name[i]);
    }
    if (opa_check(link, "psm2_ep_open", psm2_ep_open(job, &options, &self->endpoint, &self->id)) != LG_OK) {
        self->endpoint = NULL;
        return LG_FAILED;
    }
    return opa_check(link, "psm2_mq_init", psm2_mq_init(self->endpoint, PSM2_MQ_ORDERMASK_ALL, NULL, 0, &self->queue));
}

/* The close's own status is ignored: all messages have arrived, and the peers may be gone. */
static lg_status opa_close(lg_link *link) {
    opa_link *self = (opa_link *)link;
    if (self->queue) {
        psm2_mq_finalize(self->queue);
    }
    if (self->endpoint) {
        psm2_ep_close(self->endpoint, PSM2_EP_CLOSE_GRACEFUL, CLOSING_NS);
    }
    if (self->initialized) {
        psm2_finalize();
    }
    free(self->peers);
    return LG_OK;
}

static lg_status opa_address(lg_link *link, int peer, FILE *out) {
    (void)peer;
    fwrite(&((opa_link *)link)->id, sizeof(psm2_epid_t), 1, out);
    return LG_OK;
}

static lg_status opa_connect(lg_link *link, int peer, const void *address, size_t length) {
    opa_link *self = (opa_link *)link;
    psm2_epid_t id;
    psm2_error_t own = PSM2_OK;
    if (self->peers[peer]) {
        return LG_OK;
    }
    if (lg_unpack(link, &id, sizeof id, address, length) != LG_OK) {
        return LG_FAILED;
    }
    psm2_error_t code = psm2_ep_connect(self->endpoint, 1, &id, NULL, &own, &self->peers[peer], 0);
    return opa_check(link, "psm2_ep_connect", code == PSM2_OK || own == PSM2_OK ? code : own);
}

/* A library that is built for CUDA still takes every address for the host's unless PSM2_CUDA is set. */
static bool opa_takes(lg_link *link, const lg_transfer *sample) {
    (void)link;
    const char *enabled = getenv("PSM2_CUDA");
    uint32_t features = 0;
    psm2_info_query(PSM2_INFO_QUERY_FEATURE_MASK, &features, 0, NULL);
    return sample->memory == LG_DEVICE && (features & PSM2_INFO_QUERY_FEATURE_CUDA) && enabled && atoi(enabled) != 0;
}

static lg_status opa_prepare(lg_link *link, lg_transfer *transfer) {
    opa_transfer *self = (opa_transfer *)transfer;
    lg_cut(&self->pieces, PIECE_BYTES);
    self->requests = calloc(self->pieces.total, sizeof(psm2_mq_req_t));
    return self->requests ? LG_OK : lg_fail(link, "no memory for %zu requests", self->pieces.total);
}

static void opa_release(lg_link *link, lg_transfer *transfer) {
    (void)link;
    free(((opa_transfer *)transfer)->requests);
}

static lg_status opa_post(lg_link *link, lg_transfer *transfer) {
    opa_link *owner = (opa_link *)link;
    opa_transfer *self = (opa_transfer *)transfer;
    bool sending = transfer->direction == LG_SEND;
    if (sending && transfer->count == 1 && transfer->size <= SHORT_BYTES) {
        self->pieces.finished = 1;
        return opa_check(link, "psm2_mq_send",
                         psm2_mq_send(owner->queue, owner->peers[transfer->peer], 0, (uint64_t)link->rank,
                                      transfer->address, (uint32_t)transfer->size));
    }
    self->pieces.finished = 0;
    for (size_t i = 0; i < self->pieces.total; i++) {
        lg_piece piece = lg_piece_at(&self->pieces, i);
        char *at = transfer->address + piece.offset;
        psm2_error_t code = sending ? psm2_mq_isend(owner->queue, owner->peers[transfer->peer], 0, (uint64_t)link->rank,
                                                    at, (uint32_t)piece.length, NULL, &self->requests[i])
                                    : psm2_mq_irecv(owner->queue, (uint64_t)transfer->peer, UINT64_MAX, 0, at,
                                                    (uint32_t)piece.length, NULL, &self->requests[i]);
        if (code != PSM2_OK) {
            return opa_check(link, sending ? "psm2_mq_isend" : "psm2_mq_irecv", code);
        }
    }
    return LG_OK;
}

static inline lg_status opa_finish(lg_link *link, opa_transfer *self, bool waiting) {
    for (; self->pieces.finished < self->pieces.total; self->pieces.finished++) {
        psm2_mq_req_t *request = &self->requests[self->pieces.finished];
        psm2_mq_status_t status;
        psm2_error_t code = waiting ? psm2_mq_wait(request, &status) : psm2_mq_test(request, &status);
        if (code == PSM2_MQ_INCOMPLETE) {
            return LG_PENDING;
        }
        if (opa_check(link, "a message failed", code == PSM2_OK ? status.error_code : code) != LG_OK) {
            return LG_FAILED;
        }
    }
    return LG_OK;
}

static void opa_progress(lg_link *link) {
    psm2_poll(((opa_link *)link)->endpoint);
}

static lg_status opa_test(lg_link *link, lg_transfer *transfer) {
    opa_progress(link);
    return opa_finish(link, (opa_transfer *)transfer, false);
}

static lg_status opa_wait(lg_link *link, lg_transfer *transfer) {
    return opa_finish(link, (opa_transfer *)transfer, true);
}

static lg_status opa_answer(lg_link *link, lg_transfer *arrival, lg_transfer *reply) {
    opa_transfer *in = (opa_transfer *)arrival;
    if (reply->size > SHORT_BYTES || in->pieces.total != 1 || in->pieces.finished) {
        return opa_wait(link, arrival) == LG_OK ? opa_post(link, reply) : LG_FAILED;
    }
    psm2_mq_t queue = ((opa_link *)link)->queue;
    psm2_epaddr_t peer = ((opa_link *)link)->peers[reply->peer];
    in->pieces.finished = ((opa_transfer *)reply)->pieces.finished = 1;
    psm2_mq_status_t status;
    psm2_error_t code = psm2_mq_wait(in->requests, &status);
    if (code != PSM2_OK || status.error_code != PSM2_OK) {
        return opa_check(link, "a message failed", code == PSM2_OK ? status.error_code : code);
    }
    return opa_check(link, "psm2_mq_send",
                     psm2_mq_send(queue, peer, 0, (uint64_t)link->rank, reply->address, (uint32_t)reply->size));
}

static void opa_describe(lg_link *link, int peer, FILE *out) {
    opa_link *self = (opa_link *)link;
    psm2_info_query_arg_t about[2] = {{.mq = self->queue}, {.epaddr = self->peers[peer]}};
    uint32_t path = 0;
    psm2_info_query(PSM2_INFO_QUERY_CONFIG, &path, 2, about);
    fprintf(out, "PSM2 API %d.%d\n", self->major, self->minor);
    if (path & PSM2_INFO_QUERY_CONFIG_AMSH) {
        fputs("shm\nmemory", out);
    } else if (path & PSM2_INFO_QUERY_CONFIG_IPS) {
        char device[128] = "";
        about[1] = (psm2_info_query_arg_t){.length = sizeof device};
        psm2_info_query(PSM2_INFO_QUERY_DEVICE_NAME, device, 2, about);
        fprintf(out, "hfi\n%.127s", device);
    }
}

static void opa_thresholds(lg_link *link, int peer, FILE *out) {
    (void)peer;
    uint64_t shared = 0, fabric = 0;
    psm2_mq_getopt(((opa_link *)link)->queue, PSM2_MQ_RNDV_SHM_SZ, &shared);
    psm2_mq_getopt(((opa_link *)link)->queue, PSM2_MQ_RNDV_HFI_SZ, &fabric);
    fprintf(out, "%u PSM2_MQ_RNDV_SHM_THRESH\n%u PSM2_MQ_RNDV_HFI_THRESH\n", (unsigned)shared, (unsigned)fabric);
}

LG_EXPORT const lg_adapter linkgauge_adapter = {
    .link_size = sizeof(opa_link),
    .transfer_size = sizeof(opa_transfer),
    .open = opa_open,
    .close = opa_close,
    .address = opa_address,
    .connect = opa_connect,
    .takes = opa_takes,
    .prepare = opa_prepare,
    .release = opa_release,
    .post = opa_post,
    .test = opa_test,
    .wait = opa_wait,
    .answer = opa_answer,
    .progress = opa_progress,
    .describe = opa_describe,
    .thresholds = opa_thresholds,
};
