/* The link of the libfabric adapter, which ofi_link.c sets up and ofi.c sends on. */
#ifndef LINKGAUGE_OFI_H
#define LINKGAUGE_OFI_H

#include "pieces.h"

#include <rdma/fabric.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>

typedef struct ofi_transfer ofi_transfer;

/* Each peer has an equal share of the receive queue, so that none can starve another. */
typedef struct {
    fi_addr_t address;
    bool known;
    uint64_t epoch; /* the part of each tag that changes when either end recovers */
    size_t receiving;
    lg_backlog incoming;
} ofi_peer;

typedef struct {
    lg_link base;
    struct fi_info *offers;
    struct fi_info *gpu_offers;
    struct fi_info *info;
    const char *device; /* NULL if the provider does not tell */
    struct fid_fabric *fabric;
    struct fid_domain *domain;
    struct fid_av *vector;
    struct fid_cq *completions;
    struct fid_ep *endpoint;
    ofi_peer *peers;
    size_t connected;
    bool one_sided;
    bool notices; /* whether a message tells a target of writes, as they carry no completion data */
    lg_backlog outgoing;
    ofi_transfer *targets;
    int long_transfers; /* those prepared whose messages are too long to inject */
    uint32_t regions;
    uint32_t generation; /* how often it has recovered */
} ofi_link;

static inline lg_status ofi_check(lg_link *link, const char *call, ssize_t code) {
    return code == 0 ? LG_OK : lg_fail(link, "%s: %s", call, fi_strerror((int)-code));
}

#define OFI_TRY(link, function, ...)                                                                                   \
    if (ofi_check(link, #function, function(__VA_ARGS__)) != LG_OK) {                                                  \
        return LG_FAILED;                                                                                              \
    }

lg_status ofi_open(lg_link *link);
lg_status ofi_close(lg_link *link);
lg_status ofi_address(lg_link *link, int peer, FILE *out);
lg_status ofi_connect(lg_link *link, int peer, const void *address, size_t length);
lg_status ofi_disconnect(lg_link *link, int peer);
lg_status ofi_recover(lg_link *link);
void ofi_describe(lg_link *link, int peer, FILE *out);
void ofi_thresholds(lg_link *link, int peer, FILE *out);

static inline bool ofi_is(const ofi_link *self, const char *provider) {
    return strcmp(self->info->fabric_attr->prov_name, provider) == 0;
}

#endif
