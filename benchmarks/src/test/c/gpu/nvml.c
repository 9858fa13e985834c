/* NVML. Even GPUs have a driver with the versioned call for the fabric, and odd ones only the older call. */
#include "double.h"

#include <limits.h>
#include <nvml.h>
#include <stdint.h>

static int users;

static int gpu_of(nvmlDevice_t device) {
    return (int)((uintptr_t)device >> 32) - 1;
}

nvmlReturn_t nvmlInit(void) {
    users++;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlShutdown(void) {
    users--;
    return NVML_SUCCESS;
}

const char *nvmlErrorString(nvmlReturn_t result) {
    return result == NVML_SUCCESS ? "success" : "error";
}

nvmlReturn_t nvmlDeviceGetHandleByIndex(unsigned gpu, nvmlDevice_t *device) {
    REQUIRE(users > 0, NVML_ERROR_UNINITIALIZED);
    REQUIRE(gpu < double_number("DOUBLE_GPUS", 4), NVML_ERROR_INVALID_ARGUMENT);
    *device = (nvmlDevice_t)((uintptr_t)(gpu + 1) << 32);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char *uuid, nvmlDevice_t *device) {
    unsigned gpu;
    REQUIRE(sscanf(uuid, "GPU-d0000000-0000-0000-0000-%x", &gpu) == 1, NVML_ERROR_NOT_FOUND);
    return nvmlDeviceGetHandleByIndex(gpu, device);
}

nvmlReturn_t nvmlDeviceGetHandleByPciBusId(const char *address, nvmlDevice_t *device) {
    unsigned bus;
    REQUIRE(sscanf(address, "000d:%x:03.0", &bus) == 1, NVML_ERROR_NOT_FOUND);
    return nvmlDeviceGetHandleByIndex(bus - 0xb0, device);
}

nvmlReturn_t nvmlDeviceGetCount(unsigned *count) {
    REQUIRE(users > 0, NVML_ERROR_UNINITIALIZED);
    *count = (unsigned)double_number("DOUBLE_GPUS", 4);
    return NVML_SUCCESS;
}

/* It does not see the ranks, as a real one may not yet when the first of them asks. */
nvmlReturn_t nvmlDeviceGetComputeRunningProcesses(nvmlDevice_t device, unsigned *count, nvmlProcessInfo_t *processes) {
    REQUIRE(*count == 0 && !processes, NVML_ERROR_INVALID_ARGUMENT);
    *count = gpu_of(device) == double_number("DOUBLE_BUSY", -1);
    return *count ? NVML_ERROR_INSUFFICIENT_SIZE : NVML_SUCCESS;
}

/* Even GPUs count as NVLink 5 does, in bytes for each link, and odd ones in KiB. No counter begins at 0. */
nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t device, int count, nvmlFieldValue_t *values) {
    REQUIRE(users > 0, NVML_ERROR_UNINITIALIZED);
    long bytes = double_count_nvlink(gpu_of(device), 0);
    for (nvmlFieldValue_t *each = values; each < values + count; each++) {
        bool by_link = gpu_of(device) % 2 == 0;
        bool known = by_link ? each->fieldId == NVML_FI_DEV_NVLINK_COUNT_RCV_BYTES && each->scopeId < 18
                             : each->fieldId == NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_RX && each->scopeId == UINT_MAX;
        each->nvmlReturn = known && bytes >= 0 ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
        each->valueType = NVML_VALUE_TYPE_UNSIGNED_LONG_LONG;
        each->value.ullVal = (1ULL << 40) + (unsigned long long)bytes / (by_link ? 18 : 1024);
    }
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *name, unsigned length) {
    REQUIRE(length >= NVML_DEVICE_NAME_V2_BUFFER_SIZE, NVML_ERROR_INSUFFICIENT_SIZE);
    sprintf(name, "Test double %d", gpu_of(device));
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlSystemGetDriverVersion(char *version, unsigned length) {
    REQUIRE(length >= NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE, NVML_ERROR_INSUFFICIENT_SIZE);
    strcpy(version, "0.1");
    return NVML_SUCCESS;
}

#define CONSTANT(function, number)                                                                                     \
    nvmlReturn_t function(nvmlDevice_t device, unsigned *value) {                                                      \
        *value = number;                                                                                               \
        return device ? NVML_SUCCESS : NVML_ERROR_INVALID_ARGUMENT;                                                    \
    }

CONSTANT(nvmlDeviceGetIndex, (unsigned)gpu_of(device))
CONSTANT(nvmlDeviceGetCurrPcieLinkGeneration, 4)
CONSTANT(nvmlDeviceGetCurrPcieLinkWidth, 8)
CONSTANT(nvmlDeviceGetMaxPcieLinkGeneration, 5)
CONSTANT(nvmlDeviceGetMaxPcieLinkWidth, 16)

nvmlReturn_t nvmlDeviceGetNvLinkState(nvmlDevice_t device, unsigned link, nvmlEnableState_t *active) {
    REQUIRE(device && link < 18, NVML_ERROR_INVALID_ARGUMENT);
    *active = link == 7 ? NVML_FEATURE_DISABLED : NVML_FEATURE_ENABLED;
    return NVML_SUCCESS;
}

#define DESCRIBE_FABRIC(info, device)                                                                                  \
    memset((info)->clusterUuid, 0xab, NVML_GPU_FABRIC_UUID_LEN);                                                       \
    (info)->status = NVML_SUCCESS;                                                                                     \
    (info)->cliqueId = 7 + (double_fabric_is("split") ? (unsigned)gpu_of(device) : 0);                                 \
    (info)->state = double_fabric_is("none") ? NVML_GPU_FABRIC_STATE_NOT_SUPPORTED : NVML_GPU_FABRIC_STATE_COMPLETED;

nvmlReturn_t nvmlDeviceGetGpuFabricInfoV(nvmlDevice_t device, nvmlGpuFabricInfoV_t *any) {
    nvmlGpuFabricInfo_v2_t *info = (nvmlGpuFabricInfo_v2_t *)any;
    REQUIRE(gpu_of(device) % 2 == 0, NVML_ERROR_NOT_SUPPORTED);
    if (info->version != nvmlGpuFabricInfo_v2) {
        fputs("misuse of NVML: a wrong version word\n", stderr);
        return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
    }
    info->healthMask = 0x1a8 | (double_fabric_is("apart") ? NVML_GPU_FABRIC_HEALTH_MASK_DEGRADED_BW_TRUE
                                                          : NVML_GPU_FABRIC_HEALTH_MASK_DEGRADED_BW_FALSE);
    DESCRIBE_FABRIC(info, device)
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetGpuFabricInfo(nvmlDevice_t device, nvmlGpuFabricInfo_t *info) {
    DESCRIBE_FABRIC(info, device)
    return NVML_SUCCESS;
}
