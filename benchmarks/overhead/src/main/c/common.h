/* What each C loop includes first. A failure ends the rank, and the job reports what it printed. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter" /* few libraries need all that loop.h passes */

enum { WINDOW = 64, ADDRESS_BYTES = 8192 };

#define REQUIRE(condition)                                                                                             \
    do {                                                                                                               \
        if (!(condition)) {                                                                                            \
            fprintf(stderr, "the C loop failed at %s:%d: %s\n", __FILE__, __LINE__, #condition);                       \
            _Exit(3);                                                                                                  \
        }                                                                                                              \
    } while (0)

/* Copies the value of a transport option, and returns whether it is set. */
static inline int option(const char *options, const char *name, char value[static 256]) {
    char key[64];
    snprintf(key, sizeof key, "\n%s=", name);
    const char *found = strstr(options, key);
    return found && sscanf(found + strlen(key), "%255[^\n]", value) == 1;
}
