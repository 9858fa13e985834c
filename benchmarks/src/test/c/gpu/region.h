/* An allocation of the driver's double. */
#ifndef LINKGAUGE_REGION_H
#define LINKGAUGE_REGION_H

#include "double.h"

#include <stdint.h>

enum { HEAD_BYTES = 4096, PAGE_BYTES = 2 << 20 };

typedef enum { PLAIN, MANAGED, POOLED, FABRIC, IMPORTED, PINNED } origin;

/* The start of the file, which all its users share. */
typedef struct {
    atomic_int importers;
    int gpu;
    bool on_host;
} head;

/* Its address is also the handle of a physical allocation. */
typedef struct region {
    origin origin;
    CUdeviceptr address;
    size_t bytes;
    bool accessible;
    int users;
    int descriptor;
    head *head;
    unsigned long long id;
    struct region *next;
} region;

#pragma GCC visibility push(hidden)
region *find(CUdeviceptr address);
region *adopt(origin origin, int descriptor);
region *create(origin origin, size_t bytes);
void place(region *self, CUdeviceptr at);
CUresult drop(region *self);
CUresult allocate(CUdeviceptr *address, region *created);
CUresult release(CUdeviceptr address, origin one, origin other);
CUmemAllocationProp fabric_properties(void);
#pragma GCC visibility pop

#endif
