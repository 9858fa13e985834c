/* Chooses a libfabric provider, opens a reliable datagram endpoint on it, and keeps the peers' addresses. */
#define _POSIX_C_SOURCE 200809L
#include "ofi.h"
#include "signals.h"

#include <rdma/fi_cm.h>
#include <strings.h>

enum { NAME_BYTES = 256, ARRIVING_WRITES = 16384, FEWEST_PEERS = 16, USUAL_PEERS = 1024 };

/* An epoch lies above the rank and the bit of notices, and within the 48 bits of cxi. */
enum { EPOCH_SHIFT = 33, EPOCH_MASK = 0x7fff };

typedef struct {
    char name[NAME_BYTES];
    uint32_t generation;
} ofi_name;

/*
 * Below version 1.18, efa leaves the RDMA of its first two generations of adapters unused. Later versions have longer
 * structures, which the headers of this build may not know.
 */
static uint32_t ofi_api(void) {
    return fi_version() < FI_VERSION(1, 18) ? fi_version() : FI_VERSION(1, 18);
}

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
    hints->caps = FI_TAGGED | (one_sided ? FI_RMA : 0);
    /* Asked for remote peers alone, opx has no path within a host, and efa a slower one. */
    if (lg_option(link, "several-hosts")) {
        hints->caps |= FI_REMOTE_COMM | FI_LOCAL_COMM;
    }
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

/* Below a verbs endpoint is one queue for as many peers as this variable says, which is too long for some devices. */
static void ofi_expect_peers(int ranks) {
    if (ranks < USUAL_PEERS) {
        char peers[16];
        snprintf(peers, sizeof peers, "%d", ranks < FEWEST_PEERS ? FEWEST_PEERS : ranks);
        setenv("FI_UNIVERSE_SIZE", peers, 0);
    }
}

static lg_status ofi_find_offers(ofi_link *self) {
    lg_link *link = &self->base;
    const char *provider = lg_option(link, "provider");
    bool one_sided = lg_option(link, "one-sided");
    struct fi_info *hints = ofi_hints(link, provider);
    if (!hints) {
        return lg_fail(link, "no memory for hints");
    }
    int code = fi_getinfo(ofi_api(), NULL, NULL, 0, hints, &self->offers);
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

static bool ofi_is_by(const struct fi_info *offer, const char *provider) {
    return strcmp(offer->fabric_attr->prov_name, provider) == 0;
}

/* The number of an Omni-Path adapter, by the kernel's name for it or by that of opx; or -1. */
static int ofi_unit(const char *device) {
    int unit;
    return sscanf(device, "hfi1_%d", &unit) == 1 || sscanf(device, "ib%d", &unit) == 1 ? unit : -1;
}

/* Some providers add to a device's name, as in rdmap0s6-rdm. Any offer of opx serves for any of its adapters. */
static bool ofi_is_on(const struct fi_info *offer, const char *device) {
    const char *name = offer->domain_attr->name;
    size_t length = strlen(device);
    return (strncmp(name, device, length) == 0 && (name[length] == '\0' || name[length] == '-')) ||
           (ofi_is_by(offer, "opx") && strncmp(device, "hfi1_", 5) == 0);
}

/* The first offer of a provider on a device. NULL stands for any. */
static struct fi_info *ofi_first(struct fi_info *offer, const char *provider, const char *device) {
    while (offer && ((provider && !ofi_is_by(offer, provider)) || (device && !ofi_is_on(offer, device)))) {
        offer = offer->next;
    }
    return offer;
}

/* Intel's psm3 comes before verbs on any RDMA adapter, but it is made for Intel's, and by default uses no RDMA. */
static struct fi_info *ofi_best(struct fi_info *offers, const char *device) {
    struct fi_info *first = ofi_first(offers, NULL, device), *verbs = ofi_first(offers, "verbs;ofi_rxm", device);
    if (!verbs || !ofi_is_by(first, "psm3")) {
        return first;
    }
    for (struct fi_info *offer = first; offer; offer = ofi_first(offer->next, "psm3", device)) {
        const char *vendor = offer->nic && offer->nic->device_attr ? offer->nic->device_attr->vendor_id : NULL;
        if (vendor && strtol(vendor, NULL, 16) == 0x8086) {
            return first;
        }
    }
    return verbs;
}

/* With no domain asked for, the best provider stays, but on the nearest adapter or the usual interface if it can. */
static lg_status ofi_choose(ofi_link *self) {
    const char *asked = lg_option(&self->base, "domain");
    self->info = ofi_best(self->offers, asked);
    if (!self->info) {
        return lg_fail(&self->base,
                       "libfabric offers no domain '%s'; its first offer is %s on %s, and fi_info lists all", asked,
                       self->offers->fabric_attr->prov_name, self->offers->domain_attr->name);
    }
    /* The adapters of verbs may lead to different networks, so there ranks keep to one unless they are told otherwise.
     */
    bool one_network = ofi_is(self, "cxi") || ofi_is(self, "efa") || ofi_is(self, "opx");
    const char *preferred[] = {one_network ? lg_option(&self->base, "near-domain") : NULL,
                               lg_option(&self->base, "usual-domain")};
    for (size_t i = 0; !asked && i < sizeof preferred / sizeof *preferred; i++) {
        struct fi_info *offer = ofi_first(self->info, self->info->fabric_attr->prov_name, preferred[i]);
        if (preferred[i] && offer) {
            self->info = offer;
            break;
        }
    }
    self->device = self->info->domain_attr->name;
    /* Whatever its domain is called, opx takes the adapter that this variable names, or else the nearest. */
    if (ofi_is(self, "opx")) {
        self->device = asked && ofi_unit(asked) >= 0 ? asked : NULL;
        if (self->device) {
            char unit[16];
            snprintf(unit, sizeof unit, "%d", ofi_unit(asked));
            setenv("FI_OPX_HFI_SELECT", unit, 1);
        }
    }
    return LG_OK;
}

static bool ofi_is_set(const char *variable) {
    const char *value = getenv(variable);
    return value &&
           !(strcmp(value, "1") && strcasecmp(value, "on") && strcasecmp(value, "yes") && strcasecmp(value, "true"));
}

/* Both cxi and opx offer completion data even where only their messages can carry it. */
static bool ofi_writes_carry_data(const ofi_link *self) {
    if (ofi_is(self, "cxi")) {
        return fi_version() >= FI_VERSION(2, 5) && ofi_is_set("FI_CXI_ENABLE_WRITEDATA");
    }
    return self->info->domain_attr->cq_data_size >= sizeof self->regions &&
           (!ofi_is(self, "opx") || fi_version() >= FI_VERSION(2, 1));
}

static lg_status ofi_open_domain(ofi_link *self) {
    int code = fi_domain(self->fabric, self->info, &self->domain, NULL);
    if (code == -FI_ENOSYS && ofi_is(self, "cxi")) {
        return lg_fail(&self->base,
                       "this rank has no Slingshot VNI on %s; the scheduler grants one, so start the ranks with "
                       "srun or PALS and not over ssh, and within one node set SLURM_NETWORK=single_node_vni",
                       self->device);
    }
    return ofi_check(&self->base, "fi_domain", code);
}

/* The provider and domain stay those that host memory gets. If they cannot have FI_HMEM too, GPU memory is staged. */
static void ofi_ask_for_gpu_memory(ofi_link *self) {
    struct fi_info *hints = ofi_hints(&self->base, self->info->fabric_attr->prov_name);
    if (!hints) {
        return;
    }
    hints->caps |= FI_HMEM;
    hints->domain_attr->mr_mode |= FI_MR_HMEM;
    if (fi_getinfo(ofi_api(), NULL, NULL, 0, hints, &self->gpu_offers) != 0) {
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

static lg_status ofi_open_endpoint(ofi_link *self) {
    lg_link *link = &self->base;
    /* The queue is a ring, so every entry that it has beyond need costs cache, and with that latency. */
    size_t in_flight = self->info->tx_attr->size + self->info->rx_attr->size;
    struct fi_av_attr vector = {.type = self->info->domain_attr->av_type};
    struct fi_cq_attr completions = {.format = self->one_sided ? FI_CQ_FORMAT_DATA : FI_CQ_FORMAT_CONTEXT,
                                     .size = in_flight + (self->one_sided ? ARRIVING_WRITES : 0)};
    OFI_TRY(link, fi_av_open, self->domain, &vector, &self->vector, NULL)
    OFI_TRY(link, fi_cq_open, self->domain, &completions, &self->completions, NULL)
    int code;
    LG_KEEPING_SIGNALS(code = fi_endpoint(self->domain, self->info, &self->endpoint, NULL));
    if (ofi_check(link, "fi_endpoint", code) != LG_OK) {
        return LG_FAILED;
    }
    OFI_TRY(link, fi_ep_bind, self->endpoint, &self->vector->fid, 0)
    OFI_TRY(link, fi_ep_bind, self->endpoint, &self->completions->fid, FI_TRANSMIT | FI_RECV)
    OFI_TRY(link, fi_enable, self->endpoint)
    return LG_OK;
}

lg_status ofi_open(lg_link *link) {
    ofi_link *self = (ofi_link *)link;
    self->peers = calloc((size_t)link->ranks, sizeof(ofi_peer));
    if (!self->peers) {
        return lg_fail(link, "no memory for %d peers", link->ranks);
    }
    ofi_expect_peers(link->ranks);
    if (ofi_find_offers(self) != LG_OK || ofi_choose(self) != LG_OK) {
        return LG_FAILED;
    }
    if (lg_option(link, "gpu-memory") && !lg_option(link, "staged")) {
        ofi_ask_for_gpu_memory(self);
    }
    if (ofi_set_class(self) != LG_OK) {
        return LG_FAILED;
    }
    self->one_sided = lg_option(link, "one-sided");
    self->notices = self->one_sided && !ofi_writes_carry_data(self);
    /*
     * With shm, which several providers use within a host, a peer copies to and from this process by itself. And
     * ofi_rxm crashes as it closes in the midst of a write, or on verbs in the midst of any message.
     */
    link->recoverable = ofi_is(self, "tcp") || ofi_is(self, "net") || (ofi_is(self, "tcp;ofi_rxm") && !self->one_sided);
    /* Here opx takes SIGSEGV, and shm in fi_endpoint. The JVM's other threads cannot wait for the bridge's guard. */
    int code;
    LG_KEEPING_SIGNALS(code = fi_fabric(self->info->fabric_attr, &self->fabric, NULL));
    if (ofi_check(link, "fi_fabric", code) != LG_OK || ofi_open_domain(self) != LG_OK) {
        return LG_FAILED;
    }
    return ofi_open_endpoint(self);
}

/* Closing an endpoint discards its operations and ends its connections. The domain stays, with the transfers' regions.
 */
lg_status ofi_recover(lg_link *link) {
    ofi_link *self = (ofi_link *)link;
    /* A long message is fetched by a read, and libfabric 1.17 crashes as it closes if half of one has arrived. */
    if (ofi_is(self, "tcp;ofi_rxm") && self->long_transfers > 0) {
        return lg_fail(link, "the provider %s cannot drop messages of more than %zu bytes",
                       self->info->fabric_attr->prov_name, self->info->tx_attr->inject_size);
    }
    OFI_TRY(link, fi_close, &self->endpoint->fid)
    self->endpoint = NULL;
    OFI_TRY(link, fi_close, &self->completions->fid)
    self->completions = NULL;
    OFI_TRY(link, fi_close, &self->vector->fid)
    self->vector = NULL;
    memset(self->peers, 0, (size_t)link->ranks * sizeof *self->peers);
    self->connected = 0;
    self->outgoing = (lg_backlog){0};
    self->targets = NULL;
    self->generation++;
    return ofi_open_endpoint(self);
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
    ofi_name own = {.generation = ((ofi_link *)link)->generation};
    size_t length = sizeof own.name;
    OFI_TRY(link, fi_getname, &((ofi_link *)link)->endpoint->fid, own.name, &length)
    fwrite(&own, sizeof own, 1, out);
    return LG_OK;
}

lg_status ofi_connect(lg_link *link, int peer, const void *address, size_t length) {
    ofi_link *self = (ofi_link *)link;
    ofi_peer *other = &self->peers[peer];
    ofi_name given;
    if (lg_unpack(link, &given, sizeof given, address, length) != LG_OK) {
        return LG_FAILED;
    }
    other->epoch = (uint64_t)((self->generation + given.generation) & EPOCH_MASK) << EPOCH_SHIFT;
    int inserted = other->known ? 1 : fi_av_insert(self->vector, given.name, 1, &other->address, 0, NULL);
    other->known = true;
    self->connected++;
    return inserted == 1 ? LG_OK : ofi_check(link, "fi_av_insert", inserted < 0 ? inserted : -FI_EADDRNOTAVAIL);
}

/*
 * An address is removed only where that frees a connection. Removing one while the provider's own acknowledgements
 * are in flight is undefined, and shm, which efa uses within a host, can crash when a removed peer comes back.
 */
lg_status ofi_disconnect(lg_link *link, int peer) {
    ofi_link *self = (ofi_link *)link;
    self->connected--;
    if (!strstr(self->info->fabric_attr->prov_name, "ofi_rxm") && !ofi_is(self, "tcp") && !ofi_is(self, "net")) {
        return LG_OK;
    }
    self->peers[peer].known = false;
    return ofi_check(link, "fi_av_remove", fi_av_remove(self->vector, &self->peers[peer].address, 1, 0));
}

void ofi_describe(lg_link *link, int peer, FILE *out) {
    (void)peer;
    const ofi_link *self = (ofi_link *)link;
    uint32_t version = fi_version();
    fprintf(out, "libfabric %u.%u\n%s%s\n%s", FI_MAJOR(version), FI_MINOR(version), self->info->fabric_attr->prov_name,
            self->notices ? ", writes confirmed by a message" : "", self->device ? self->device : "");
}

void ofi_thresholds(lg_link *link, int peer, FILE *out) {
    (void)peer;
    const struct fi_info *info = ((ofi_link *)link)->info;
    fprintf(out, "%zu the provider's inject size\n%zu the provider's longest message\n", info->tx_attr->inject_size,
            info->ep_attr->max_msg_size);
}
