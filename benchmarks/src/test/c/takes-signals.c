/* An adapter whose library takes SIGSEGV at every chance, as opx does when an MPI opens it. */
#define _GNU_SOURCE
#include "adapter.h"

#include <signal.h>
#include <unistd.h>

static void on_signal(int number) {
    _exit(100 + number);
}

__attribute__((constructor)) static void take(void) {
    signal(SIGSEGV, on_signal);
}

static lg_status open_or_close(lg_link *) {
    take();
    return LG_OK;
}

static lg_status connect_peer(lg_link *, int, const void *, size_t) {
    take();
    return LG_OK;
}

LG_EXPORT const lg_adapter linkgauge_adapter = {
    .link_size = sizeof(lg_link), .open = open_or_close, .connect = connect_peer, .close = open_or_close};
