"""NVML, nvidia-smi and how cards are identified."""
import ctypes
import os
import subprocess
import time

from ctypes import byref, c_uint64
from harness import case, cuda, get, get_last, kernel, launch, nvml, same, start, upload

UNINITIALIZED, NOT_SUPPORTED, INSUFFICIENT_SIZE = 1, 3, 7


def first_card():
    nvml.nvmlInit_v2()
    return get_last(nvml.nvmlDeviceGetHandleByIndex_v2, 0)


def nvml_index(device):
    uuid, bus = ctypes.create_string_buffer(16), ctypes.create_string_buffer(32)
    cuda.cuDeviceGetUuid_v2(uuid, device)
    cuda.cuDeviceGetPCIBusId(bus, 32, device)
    h = uuid.raw.hex()
    card = get_last(nvml.nvmlDeviceGetHandleByUUID, f"GPU-{h[:8]}-{h[8:12]}-{h[12:16]}-{h[16:20]}-{h[20:]}".encode())
    same(get_last(nvml.nvmlDeviceGetHandleByPciBusId_v2, bus), card)
    return get_last(nvml.nvmlDeviceGetIndex, card)


@case("--devices 2")
def orders_differ():
    nvml.nvmlDeviceGetCount_v2(byref(c_uint64()), expect=UNINITIALIZED)
    start()
    first_card()
    same([nvml_index(0), nvml_index(1)], [1, 0])


@case("--devices 3")
def visible_devices():
    listing = subprocess.check_output(["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"], text=True).split()
    os.environ["CUDA_VISIBLE_DEVICES"] = f"{listing[1][:12]},2,9,0"
    start()
    first_card()
    same([nvml_index(device) for device in range(get(cuda.cuDeviceGetCount))], [1, 0])


@case("--hang-launch 1")
def readings_follow_load():
    card, count, memory = first_card(), ctypes.c_uint(0), (c_uint64 * 3)()
    nvml.nvmlDeviceGetComputeRunningProcesses_v3(card, byref(count), None)
    idle = get_last(nvml.nvmlDeviceGetPowerUsage, card)
    start()
    launch(kernel(""), 1, 1, upload(bytes(4096)), 0)
    time.sleep(0.3)
    began, energy = time.monotonic(), get_last(nvml.nvmlDeviceGetTotalEnergyConsumption, card)
    time.sleep(0.5)
    mean = (get_last(nvml.nvmlDeviceGetTotalEnergyConsumption, card) - energy) / (time.monotonic() - began)
    power = get_last(nvml.nvmlDeviceGetPowerUsage, card)
    assert power > idle and abs(mean / power - 1) < 0.2, (idle, power, mean)
    same(get_last(nvml.nvmlDeviceGetCurrentClocksEventReasons, card), 0)
    nvml.nvmlDeviceGetMemoryInfo(card, memory)
    same(memory[2], 4096)
    nvml.nvmlDeviceGetComputeRunningProcesses_v3(card, byref(count), None, expect=INSUFFICIENT_SIZE)
    nvml.nvmlDeviceGetComputeRunningProcesses_v3(card, byref(count), memory)
    same((count.value, memory[0] % 2**32), (1, os.getpid()))


@case("--throttle --other-process")
def throttled_and_shared():
    card = first_card()
    same(get_last(nvml.nvmlDeviceGetCurrentClocksThrottleReasons, card), 0x24)
    assert get_last(nvml.nvmlDeviceGetClockInfo, card, 1) < get_last(nvml.nvmlDeviceGetMaxClockInfo, card, 1)
    nvml.nvmlDeviceGetComputeRunningProcesses_v3(card, byref(c_uint64()), None, expect=INSUFFICIENT_SIZE)


@case("--nvml-unsupported")
def sensors_declined():
    nvml.nvmlDeviceGetPowerUsage(first_card(), byref(c_uint64()), expect=NOT_SUPPORTED)


@case("--no-nvml")
def nvml_absent():
    start()
    for directory in os.environ["LD_LIBRARY_PATH"].split(":")[:3]:
        assert not os.path.exists(f"{directory}/libnvidia-ml.so.1")
