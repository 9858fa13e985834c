/*
 * Several libraries replace signal handlers as they load or open, and not all have a switch against it. HotSpot needs
 * its own in normal running: a null check or a safepoint is a SIGSEGV.
 */
#ifndef LINKGAUGE_SIGNALS_H
#define LINKGAUGE_SIGNALS_H

#include <signal.h>

enum { LG_STANDARD_SIGNALS = 32 };

typedef struct {
    struct sigaction of[LG_STANDARD_SIGNALS];
} lg_handlers;

static inline void lg_save_handlers(lg_handlers *saved) {
    for (int number = 1; number < LG_STANDARD_SIGNALS; number++) {
        sigaction(number, NULL, &saved->of[number]);
    }
}

/* A library may keep a signal that nothing handled before. */
static inline void lg_restore_handlers(const lg_handlers *saved) {
    for (int number = 1; number < LG_STANDARD_SIGNALS; number++) {
        if (saved->of[number].sa_handler != SIG_DFL) {
            sigaction(number, &saved->of[number], NULL);
        }
    }
}

/* Runs a statement, and takes back the signals that it took. */
#define LG_KEEPING_SIGNALS(...)                                                                                        \
    do {                                                                                                               \
        lg_handlers handlers;                                                                                          \
        lg_save_handlers(&handlers);                                                                                   \
        __VA_ARGS__;                                                                                                   \
        lg_restore_handlers(&handlers);                                                                                \
    } while (0)

#endif
