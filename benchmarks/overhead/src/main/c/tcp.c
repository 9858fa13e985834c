/* Spinning on a non-blocking socket, with read and write: the system calls that the JDK makes. */
#include "common.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

struct channel {
    int socket;
};

static void channel_open(struct channel *channel, int rank, const char *options, const char *hint, char *address) {
    char host[64];
    struct addrinfo *own, numeric = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
    REQUIRE(sscanf(hint, "%63s", host) == 1 && getaddrinfo(host, "0", &numeric, &own) == 0);
    channel->socket = socket(own->ai_family, SOCK_STREAM, 0);
    REQUIRE(bind(channel->socket, own->ai_addr, own->ai_addrlen) == 0 &&
            (rank == 0 || listen(channel->socket, 1) == 0));
    REQUIRE(getsockname(channel->socket, (struct sockaddr *)address, &own->ai_addrlen) == 0);
    freeaddrinfo(own);
}

static void channel_connect(struct channel *channel, int rank, const char *address) {
    if (rank == 0) {
        REQUIRE(connect(channel->socket, (const struct sockaddr *)address, sizeof(struct sockaddr_storage)) == 0);
    } else {
        int listener = channel->socket;
        channel->socket = accept(listener, NULL, NULL);
        close(listener);
    }
    REQUIRE(setsockopt(channel->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0);
    REQUIRE(fcntl(channel->socket, F_SETFL, O_NONBLOCK) == 0);
}

static inline void send_one(struct channel *channel, char *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t bytes = write(channel->socket, data + done, size - done);
        REQUIRE(bytes > 0 || errno == EAGAIN);
        done += bytes > 0 ? (size_t)bytes : 0;
    }
}

static inline void receive_one(struct channel *channel, char *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t bytes = read(channel->socket, data + done, size - done);
        REQUIRE(bytes > 0 || (bytes < 0 && errno == EAGAIN));
        done += bytes > 0 ? (size_t)bytes : 0;
    }
}

static inline void send_window(struct channel *channel, char *data, size_t size) {
    for (int i = 0; i < WINDOW; i++) {
        send_one(channel, data, size);
    }
}

static inline void receive_window(struct channel *channel, char *data, size_t size) {
    for (int i = 0; i < WINDOW; i++) {
        receive_one(channel, data, size);
    }
}

#include "loop.h"
