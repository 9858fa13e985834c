/* Chooses a libfabric provider, opens a reliable datagram endpoint on it, and keeps the peers' addresses. */
#define _POSIX_C_SOURCE 200809L
#include "ofi.h"

#include <rdma/fi_cm.h>
#include <signal.h>

enum { NAME_BYTES = 256, ARRIVING_WRITES = 16384 };

/* Most providers take any class and ignore it, so only those that are known to apply one get it. */
static lg_status ofi_set_class(ofi_link *self) {
    static const char *const NAMES[] = {"best-effort", "low-latency", "dedicated-access", "bulk-data"};
    static const uint32_t CLASSES[] = {FI_TC_BEST_EFFORT, FI_TC_LOW_LATENCY, FI_TC_DEDICATED_ACCESS, FI_TC_BULK_DATA};
    const char *asked = lg_option(&self->base, "traffic-class");
    if (!asked) {
        return LG_OK;
    }
    size_t applied = ofi_is(self, "cxi") ? 4 : ofi_is(self, "efa") && fi_version() >= FI_VERSION(2, 0) ? 2 : 0;
    for (size_t i = 0; i < applied; i++) {
        if (strcmp(asked, NAMES[i]) == 0) {
            self->info->tx_attr->tclass = self->info->domain_attr->tclass = CLASSES[i];
            return LG_OK;
        }
    }
    return lg_fail(&self->base,
                   "the provider %s would ignore the traffic class %s; cxi takes best-effort, low-latency, "
                   "dedicated-access and bulk-data, and efa from libfabric 2.0 the first two",
                   self->info->fabric_attr->prov_name, asked);
}

/* The hints name every mode that this adapter honours; the provider answers with those that it needs. */
static struct fi_info *ofi_hints(const lg_link *link, const char *provider) {
    bool one_sided = lg_option(link, "one-sided");
    struct fi_info *hints = fi_allocinfo();
    if (!hints) {
        return NULL;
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
    return hints;
}

static lg_status ofi_find_offers(ofi_link *self) {
    lg_link *link = &self->base;
    const char *provider = lg_option(link, "provider");
    bool one_sided = lg_option(link, "one-sided");
    struct fi_info *hints = ofi_hints(link, provider);
    if (!hints) {
        return lg_fail(link, "no memory for hints");
    }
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

/* The provider and domain stay those that host memory gets. If they cannot have FI_HMEM too, GPU memory is staged. */
static void ofi_ask_for_gpu_memory(ofi_link *self) {
    struct fi_info *hints = ofi_hints(&self->base, self->info->fabric_attr->prov_name);
    if (!hints) {
        return;
    }
    hints->caps |= FI_HMEM;
    hints->domain_attr->mr_mode |= FI_MR_HMEM;
    if (fi_getinfo(FI_VERSION(1, 11), NULL, NULL, 0, hints, &self->gpu_offers) != 0) {
        self->gpu_offers = NULL;
    }
    fi_freeinfo(hints);
    for (struct fi_info *offer = self->gpu_offers; offer; offer = offer->next) {
        if (strcmp(offer->domain_attr->name, self->info->domain_attr->name) == 0 &&
            offer->addr_format == self->info->addr_format) {
            self->info = offer;
            return;
        }
    }
}

lg_status ofi_open(lg_link *link) {
    ofi_link *self = (ofi_link *)link;
    self->peers = calloc((size_t)link->ranks, sizeof(ofi_peer));
    if (!self->peers) {
        return lg_fail(link, "no memory for %d peers", link->ranks);
    }
    if (ofi_find_offers(self) != LG_OK || ofi_choose(self) != LG_OK || ofi_set_class(self) != LG_OK) {
        return LG_FAILED;
    }
    if (lg_option(link, "gpu-memory") && !lg_option(link, "staged")) {
        ofi_ask_for_gpu_memory(self);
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

lg_status ofi_close(lg_link *link) {
    ofi_link *self = (ofi_link *)link;
    void *objects[] = {self->endpoint, self->completions, self->vector, self->domain, self->fabric};
    for (size_t i = 0; i < sizeof objects / sizeof *objects; i++) {
        if (objects[i]) {
            fi_close(objects[i]); /* each starts with its struct fid */
        }
    }
    fi_freeinfo(self->offers);
    fi_freeinfo(self->gpu_offers);
    free(self->peers);
    return LG_OK;
}

lg_status ofi_address(lg_link *link, int peer, FILE *out) {
    (void)peer;
    char name[NAME_BYTES] = "";
    size_t length = sizeof name;
    OFI_TRY(link, fi_getname, &((ofi_link *)link)->endpoint->fid, name, &length)
    fwrite(name, 1, sizeof name, out);
    return LG_OK;
}

lg_status ofi_connect(lg_link *link, int peer, const void *address, size_t length) {
    (void)length;
    ofi_link *self = (ofi_link *)link;
    ofi_peer *other = &self->peers[peer];
    int inserted = other->known ? 1 : fi_av_insert(self->vector, address, 1, &other->address, 0, NULL);
    other->known = true;
    self->connected++;
    return inserted == 1 ? LG_OK : ofi_check(link, "fi_av_insert", inserted < 0 ? inserted : -FI_EADDRNOTAVAIL);
}

/* The shm provider can crash when a peer that it has removed comes back, so it keeps them all: those of one host. */
lg_status ofi_disconnect(lg_link *link, int peer) {
    ofi_link *self = (ofi_link *)link;
    self->connected--;
    if (ofi_is(self, "shm")) {
        return LG_OK;
    }
    self->peers[peer].known = false;
    return ofi_check(link, "fi_av_remove", fi_av_remove(self->vector, &self->peers[peer].address, 1, 0));
}

void ofi_describe(lg_link *link, int peer, FILE *out) {
    (void)peer;
    const struct fi_info *info = ((ofi_link *)link)->info;
    uint32_t version = fi_version();
    fprintf(out, "libfabric %u.%u\n%s\n%s", FI_MAJOR(version), FI_MINOR(version), info->fabric_attr->prov_name,
            info->domain_attr->name);
}

void ofi_thresholds(lg_link *link, int peer, FILE *out) {
    (void)peer;
    const struct fi_info *info = ((ofi_link *)link)->info;
    fprintf(out, "%zu the provider's inject size\n%zu the provider's longest message\n", info->tx_attr->inject_size,
            info->ep_attr->max_msg_size);
}
