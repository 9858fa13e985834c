/*
 * For libraries that limit the length of a message or the number in flight. A transfer's messages are cut into pieces,
 * and the pieces for which the library has no room yet wait in a backlog, in the order of their posting.
 */
#ifndef LINKGAUGE_PIECES_H
#define LINKGAUGE_PIECES_H

#include "adapter.h"

/* An adapter's own transfer struct starts with this one. Both ends of a transfer must cut it by the same limit. */
typedef struct lg_pieces {
    lg_transfer base;
    size_t limit;
    size_t per_message;
    size_t total;
    size_t issued;
    size_t finished;
    struct lg_pieces *next;
} lg_pieces;

typedef struct {
    size_t offset; /* from the transfer's address */
    size_t length;
} lg_piece;

typedef struct {
    lg_pieces *first;
    lg_pieces *last;
} lg_backlog;

/* Hands the library the pieces from `issued` on, counting them there. LG_PENDING: there is no room for the rest. */
typedef lg_status lg_issue(lg_link *link, lg_pieces *pieces);

static inline void lg_cut(lg_pieces *self, size_t limit) {
    self->limit = limit;
    self->per_message = self->base.size <= limit ? 1 : (self->base.size - 1) / limit + 1;
    self->total = self->per_message * (size_t)self->base.count;
}

static inline lg_piece lg_piece_at(const lg_pieces *self, size_t index) {
    if (self->per_message == 1) {
        return (lg_piece){index * self->base.stride, self->base.size};
    }
    size_t within = index % self->per_message * self->limit;
    size_t rest = self->base.size - within;
    return (lg_piece){index / self->per_message * self->base.stride + within, rest < self->limit ? rest : self->limit};
}

static inline lg_status lg_resume(lg_link *link, lg_backlog *backlog, lg_issue *issue) {
    for (; backlog->first; backlog->first = backlog->first->next) {
        lg_status status = issue(link, backlog->first);
        if (status != LG_OK) {
            return status == LG_PENDING ? LG_OK : LG_FAILED;
        }
    }
    return LG_OK;
}

static inline lg_status lg_submit(lg_link *link, lg_backlog *backlog, lg_pieces *pieces, lg_issue *issue) {
    pieces->issued = pieces->finished = 0;
    pieces->next = NULL;
    *(backlog->first ? &backlog->last->next : &backlog->first) = pieces;
    backlog->last = pieces;
    return lg_resume(link, backlog, issue);
}

#endif
