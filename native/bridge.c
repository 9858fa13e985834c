/* Exposes any adapter's table to Bridge.java. Handles are addresses, and a failure becomes a RunFailure. */
#define _GNU_SOURCE
#include "adapter.h"
#include "signals.h"

#include <dlfcn.h>
#include <jni.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

#define BRIDGE(type, name) JNIEXPORT type JNICALL Java_org_linkgauge_internal_transport_adapter_Bridge_##name
#define UNUSED __attribute__((unused))

typedef struct {
    const lg_adapter *adapter;
    lg_link *link;
    char **options;
    bool give_way;
} session;

/* As NativeLink.java lays a chain out. The actions are in the order of Step.Action. */
typedef struct {
    enum { POST, AWAIT } action;
    lg_transfer *transfer;
} step;

_Static_assert(sizeof(step) == 16, "NativeLink.java writes steps of 16 bytes");

static void *pointer(jlong handle) {
    return (void *)(intptr_t)handle;
}

static void throw_failure(JNIEnv *env, const char *message) {
    jclass failure = (*env)->FindClass(env, "org/linkgauge/internal/common/RunFailure");
    if (failure) {
        (*env)->ThrowNew(env, failure, message);
    }
}

static lg_status check(JNIEnv *env, session *self, lg_status status) {
    if (status == LG_FAILED) {
        throw_failure(env, self->link->error);
    }
    return status;
}

/* Throws if so. */
static inline bool is_abandoned(JNIEnv *env, session *self) {
    return lg_is_abandoned(self->link) && check(env, self, lg_abandoned(self->link)) == LG_FAILED;
}

static void *zeroed(JNIEnv *env, size_t size) {
    void *memory = calloc(1, size);
    if (!memory) {
        (*env)->FatalError(env, "out of native memory");
    }
    return memory;
}

/* Copies a Java array, with a NUL after it. */
static char *copy_in(JNIEnv *env, jbyteArray array) {
    jsize length = (*env)->GetArrayLength(env, array);
    char *bytes = zeroed(env, (size_t)length + 1);
    (*env)->GetByteArrayRegion(env, array, 0, length, (jbyte *)bytes);
    return bytes;
}

/* What an adapter writes to a stream. */
typedef struct {
    FILE *stream;
    char *bytes;
    size_t length;
} capture;

static void capture_begin(JNIEnv *env, capture *output) {
    output->stream = open_memstream(&output->bytes, &output->length);
    if (!output->stream) {
        (*env)->FatalError(env, "out of native memory");
    }
}

static jbyteArray capture_end(JNIEnv *env, capture *output) {
    fclose(output->stream);
    jbyteArray array = (*env)->NewByteArray(env, (jsize)output->length);
    if (array) {
        (*env)->SetByteArrayRegion(env, array, 0, (jsize)output->length, (jbyte *)output->bytes);
    }
    free(output->bytes);
    return array;
}

/* Global scope lets the library's own plug-ins, and an adapter that is not linked to it, find its symbols. */
BRIDGE(jlong, load)(JNIEnv *env, jclass type UNUSED, jbyteArray file) {
    char *name = copy_in(env, file);
    void *library;
    LG_KEEPING_SIGNALS(library = dlopen(name, RTLD_NOW | RTLD_GLOBAL));
    free(name);
    if (!library) {
        throw_failure(env, dlerror());
    }
    return (jlong)(intptr_t)library;
}

static lg_status close_session(JNIEnv *env, session *self) {
    lg_status status;
    LG_KEEPING_SIGNALS(status = self->adapter->close(self->link));
    if (!(*env)->ExceptionCheck(env)) {
        check(env, self, status);
    }
    for (char **option = self->options; *option; option++) {
        free(*option);
    }
    free(self->options);
    free(self->link);
    free(self);
    return status;
}

BRIDGE(jlong, open)(JNIEnv *env, jclass type UNUSED, jlong library, jint rank, jint ranks, jobjectArray options) {
    const lg_adapter *adapter = dlsym(pointer(library), "linkgauge_adapter");
    if (!adapter) {
        throw_failure(env, dlerror());
        return 0;
    }
    jsize count = (*env)->GetArrayLength(env, options);
    session *self = zeroed(env, sizeof *self);
    self->adapter = adapter;
    self->options = zeroed(env, ((size_t)count + 1) * sizeof *self->options);
    for (jsize i = 0; i < count; i++) {
        jbyteArray option = (*env)->GetObjectArrayElement(env, options, i);
        self->options[i] = copy_in(env, option);
        (*env)->DeleteLocalRef(env, option);
    }
    self->link = zeroed(env, adapter->link_size);
    *self->link = (lg_link){.rank = rank, .ranks = ranks, .options = self->options};
    lg_status status;
    LG_KEEPING_SIGNALS(status = adapter->open(self->link));
    if (check(env, self, status) == LG_FAILED) {
        close_session(env, self);
        return 0;
    }
    return (jlong)(intptr_t)self;
}

BRIDGE(void, close)(JNIEnv *env, jclass type UNUSED, jlong handle) {
    close_session(env, pointer(handle));
}

BRIDGE(jbyteArray, address)(JNIEnv *env, jclass type UNUSED, jlong handle, jint peer) {
    session *self = pointer(handle);
    if (is_abandoned(env, self)) {
        return NULL;
    }
    capture output;
    capture_begin(env, &output);
    lg_status status = self->adapter->address ? self->adapter->address(self->link, peer, output.stream) : LG_OK;
    jbyteArray address = capture_end(env, &output);
    check(env, self, status);
    return address;
}

BRIDGE(void, connect)(JNIEnv *env, jclass type UNUSED, jlong handle, jint peer, jbyteArray address) {
    session *self = pointer(handle);
    if (self->adapter->connect && !is_abandoned(env, self)) {
        char *bytes = copy_in(env, address);
        size_t length = (size_t)(*env)->GetArrayLength(env, address);
        lg_status status;
        LG_KEEPING_SIGNALS(status = self->adapter->connect(self->link, peer, bytes, length));
        check(env, self, status);
        free(bytes);
    }
}

BRIDGE(void, disconnect)(JNIEnv *env, jclass type UNUSED, jlong handle, jint peer) {
    session *self = pointer(handle);
    if (self->adapter->disconnect && !is_abandoned(env, self)) {
        check(env, self, self->adapter->disconnect(self->link, peer));
    }
}

/* The one call that another thread may make. */
BRIDGE(jboolean, abandon)(JNIEnv *env UNUSED, jclass type UNUSED, jlong handle) {
    lg_link *link = ((session *)pointer(handle))->link;
    link->abandoned = link->recoverable;
    return link->recoverable;
}

BRIDGE(void, recover)(JNIEnv *env, jclass type UNUSED, jlong handle) {
    session *self = pointer(handle);
    lg_status status;
    LG_KEEPING_SIGNALS(status = self->adapter->recover(self->link));
    if (check(env, self, status) == LG_OK) {
        self->link->abandoned = false;
    }
}

BRIDGE(jbyteArray, describe)(JNIEnv *env, jclass type UNUSED, jlong handle, jint peer) {
    session *self = pointer(handle);
    capture output;
    capture_begin(env, &output);
    self->adapter->describe(self->link, peer, output.stream);
    return capture_end(env, &output);
}

BRIDGE(jbyteArray, thresholds)(JNIEnv *env, jclass type UNUSED, jlong handle, jint peer) {
    session *self = pointer(handle);
    capture output;
    capture_begin(env, &output);
    if (self->adapter->thresholds) {
        self->adapter->thresholds(self->link, peer, output.stream);
    }
    return capture_end(env, &output);
}

static void release(session *self, lg_transfer *transfer) {
    self->adapter->release(self->link, transfer);
    free(transfer);
}

/* As Shape.java lists the fields. */
static lg_transfer unpack_shape(JNIEnv *env, jlongArray fields) {
    jlong field[10];
    (*env)->GetLongArrayRegion(env, fields, 0, sizeof field / sizeof *field, field);
    return (lg_transfer){.direction = (lg_direction)field[0],
                         .peer = (int)field[1],
                         .address = pointer(field[2]),
                         .size = (size_t)field[3],
                         .stride = (size_t)field[4],
                         .count = (int)field[5],
                         .result = pointer(field[6]),
                         .memory = (lg_memory)field[7],
                         .dma_buf = (int)field[8],
                         .dma_buf_start = pointer(field[9])};
}

BRIDGE(jboolean, takes)(JNIEnv *env, jclass type UNUSED, jlong handle, jlongArray fields) {
    session *self = pointer(handle);
    lg_transfer sample = unpack_shape(env, fields);
    return self->adapter->takes && self->adapter->takes(self->link, &sample);
}

BRIDGE(jlong, prepare)(JNIEnv *env, jclass type UNUSED, jlong handle, jlongArray fields) {
    session *self = pointer(handle);
    if (is_abandoned(env, self)) {
        return 0;
    }
    lg_transfer *transfer = zeroed(env, self->adapter->transfer_size);
    *transfer = unpack_shape(env, fields);
    if (check(env, self, self->adapter->prepare(self->link, transfer)) == LG_FAILED) {
        release(self, transfer);
        return 0;
    }
    return (jlong)(intptr_t)transfer;
}

BRIDGE(jbyteArray, key)(JNIEnv *env, jclass type UNUSED, jlong handle, jlong transfer) {
    session *self = pointer(handle);
    capture output;
    capture_begin(env, &output);
    lg_status status = self->adapter->key(self->link, pointer(transfer), output.stream);
    jbyteArray key = capture_end(env, &output);
    check(env, self, status);
    return key;
}

BRIDGE(void, aim)(JNIEnv *env, jclass type UNUSED, jlong handle, jlong transfer, jbyteArray key) {
    session *self = pointer(handle);
    char *bytes = copy_in(env, key);
    check(env, self,
          self->adapter->aim(self->link, pointer(transfer), bytes, (size_t)(*env)->GetArrayLength(env, key)));
    free(bytes);
}

BRIDGE(void, release)(JNIEnv *env UNUSED, jclass type UNUSED, jlong handle, jlong transfer) {
    release(pointer(handle), pointer(transfer));
}

BRIDGE(void, giveWay)(JNIEnv *env UNUSED, jclass type UNUSED, jlong handle, jboolean give_way) {
    ((session *)pointer(handle))->give_way = give_way;
}

BRIDGE(void, progress)(JNIEnv *env UNUSED, jclass type UNUSED, jlong handle) {
    session *self = pointer(handle);
    if (self->adapter->progress && !lg_is_abandoned(self->link)) {
        self->adapter->progress(self->link);
    }
}

/* No deadline here: a library can block where none could reach it. The link is abandoned, or the process ended. */
static inline lg_status await(session *self, lg_transfer *transfer) {
    const lg_adapter *adapter = self->adapter;
    if (adapter->wait && !self->give_way) {
        return adapter->wait(self->link, transfer);
    }
    lg_status status;
    while ((status = adapter->test(self->link, transfer)) == LG_PENDING) {
        if (lg_is_abandoned(self->link)) {
            return lg_abandoned(self->link);
        }
        if (self->give_way) {
            sched_yield();
        }
    }
    return status;
}

BRIDGE(void, post)(JNIEnv *env, jclass type UNUSED, jlong handle, jlong transfer) {
    session *self = pointer(handle);
    if (!is_abandoned(env, self)) {
        check(env, self, self->adapter->post(self->link, pointer(transfer)));
    }
}

BRIDGE(void, await)(JNIEnv *env, jclass type UNUSED, jlong handle, jlong transfer) {
    session *self = pointer(handle);
    if (!is_abandoned(env, self)) {
        check(env, self, await(self, pointer(transfer)));
    }
}

BRIDGE(jboolean, test)(JNIEnv *env, jclass type UNUSED, jlong handle, jlong transfer) {
    session *self = pointer(handle);
    return !is_abandoned(env, self) && check(env, self, self->adapter->test(self->link, pointer(transfer))) == LG_OK;
}

static inline bool is_single(const step *any, int action, lg_direction direction) {
    return (int)any->action == action && any->transfer->direction == direction && any->transfer->count == 1;
}

static inline lg_status take_steps(JNIEnv *env, session *self, const step *next, jint count) {
    if (is_abandoned(env, self)) {
        return LG_FAILED;
    }
    bool answers = self->adapter->answer && !self->give_way;
    for (const step *end = next + count; next < end; next++) {
        lg_status status;
        if (answers && next + 1 < end && is_single(next, AWAIT, LG_RECEIVE) && is_single(next + 1, POST, LG_SEND)) {
            status = self->adapter->answer(self->link, next[0].transfer, next[1].transfer);
            next++;
        } else {
            status =
                next->action == POST ? self->adapter->post(self->link, next->transfer) : await(self, next->transfer);
        }
        if (check(env, self, status) == LG_FAILED) {
            return LG_FAILED;
        }
    }
    return LG_OK;
}

/* The hot path: a whole exchange in one crossing from Java. */
BRIDGE(void, run)(JNIEnv *env, jclass type UNUSED, jlong handle, jlong steps, jint count) {
    take_steps(env, pointer(handle), pointer(steps), count);
}

/* The time of the steps after the first few. A return to Java between the two would set the ranks apart again. */
BRIDGE(jlong, time)(JNIEnv *env, jclass type UNUSED, jlong handle, jlong steps, jint untimed, jint count) {
    struct timespec start, end;
    if (take_steps(env, pointer(handle), pointer(steps), untimed) != LG_OK) {
        return 0;
    }
    clock_gettime(CLOCK_MONOTONIC, &start);
    take_steps(env, pointer(handle), (const step *)pointer(steps) + untimed, count - untimed);
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (jlong)(end.tv_sec - start.tv_sec) * 1000000000 + (end.tv_nsec - start.tv_nsec);
}
