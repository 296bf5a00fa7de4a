// The loader takes a driver only if it exports every table, so these are left empty.

#include <level_zero/ze_api.h>

#define UNUSED(NAME)                                                                               \
  extern "C" ze_result_t NAME##ProcAddrTable(ze_api_version_t, void *) { return ZE_RESULT_SUCCESS; }

// clang-format off
UNUSED(zeGetDeviceExp) UNUSED(zeGetImage)
UNUSED(zeGetImageExp) UNUSED(zeGetFence) UNUSED(zeGetEventExp)
UNUSED(zeGetKernelExp) UNUSED(zeGetSampler) UNUSED(zeGetPhysicalMem)
UNUSED(zeGetVirtualMem) UNUSED(zeGetFabricVertexExp) UNUSED(zeGetFabricEdgeExp)
UNUSED(zesGetDriver) UNUSED(zesGetDevice) UNUSED(zesGetScheduler)
UNUSED(zesGetPerformanceFactor) UNUSED(zesGetPower) UNUSED(zesGetFrequency)
UNUSED(zesGetEngine) UNUSED(zesGetStandby) UNUSED(zesGetFirmware)
UNUSED(zesGetMemory) UNUSED(zesGetFabricPort) UNUSED(zesGetTemperature)
UNUSED(zesGetPsu) UNUSED(zesGetFan) UNUSED(zesGetLed)
UNUSED(zesGetRas) UNUSED(zesGetDiagnostics) UNUSED(zetGetDevice)
UNUSED(zetGetContext) UNUSED(zetGetCommandList) UNUSED(zetGetModule)
UNUSED(zetGetKernel) UNUSED(zetGetMetricGroup) UNUSED(zetGetMetricGroupExp)
UNUSED(zetGetMetric) UNUSED(zetGetMetricStreamer) UNUSED(zetGetMetricQueryPool)
UNUSED(zetGetMetricQuery) UNUSED(zetGetTracerExp) UNUSED(zetGetDebug)
    // clang-format on
