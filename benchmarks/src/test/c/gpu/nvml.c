/* NVML. Even GPUs have a driver with the versioned call for the fabric, and odd ones only the older call. */
#include "double.h"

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

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char *uuid, nvmlDevice_t *device) {
    unsigned gpu;
    REQUIRE(users > 0, NVML_ERROR_UNINITIALIZED);
    REQUIRE(sscanf(uuid, "GPU-d0000000-0000-0000-0000-%x", &gpu) == 1, NVML_ERROR_NOT_FOUND);
    *device = (nvmlDevice_t)((uintptr_t)(gpu + 1) << 32);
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
    DESCRIBE_FABRIC(info, device)
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetGpuFabricInfo(nvmlDevice_t device, nvmlGpuFabricInfo_t *info) {
    DESCRIBE_FABRIC(info, device)
    return NVML_SUCCESS;
}
