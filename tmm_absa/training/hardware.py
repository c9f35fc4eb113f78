"""Threads and precision to suit the machine."""

import os
from argparse import Namespace

import torch
from transformers import TrainingArguments

from tmm_absa.cores import usable_cores
from tmm_absa.messages import note


def device_flags(given: Namespace) -> dict[str, bool]:
    # Without `use_cpu`, a machine with no GPU refuses bf16, and processes launched on it would each train alone.
    on_cpu = (
        given.use_cpu
        or os.environ.get("ACCELERATE_USE_CPU", "").lower() == "true"
        or not torch.accelerator.is_available()
    )
    return {"use_cpu": on_cpu, **_precision_flags(given, on_cpu)}


def _precision_flags(given: Namespace, on_cpu: bool) -> dict[str, bool]:
    """Mixed precision where it is faster, unless `--bf16` or `--fp16` is given either way, or the launcher chose."""
    chosen = (
        given.bf16 is not None or given.fp16 is not None or os.environ.get("ACCELERATE_MIXED_PRECISION", "no") != "no"
    )
    if chosen or not (on_cpu or torch.cuda.is_available()):
        return {"bf16": bool(given.bf16), "fp16": bool(given.fp16)}
    if on_cpu:
        return {"bf16": bool(torch.cpu.get_capabilities().get("avx512_bf16")), "fp16": False}
    bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
    return {"bf16": bf16, "fp16": not bf16}


def use_hardware(training: TrainingArguments, threads: int | None) -> None:
    # `accelerate launch` sets OMP_NUM_THREADS=1 even for one process.
    launched_on_one_thread = "ACCELERATE_MIXED_PRECISION" in os.environ and os.environ.get("OMP_NUM_THREADS") == "1"
    if threads is None and launched_on_one_thread and training.device.type == "cpu":
        threads = max(1, usable_cores() // int(os.environ.get("LOCAL_WORLD_SIZE", 1)))
    if threads:
        torch.set_num_threads(threads)
    if training.device.type == "cpu" and training.mixed_precision == "bf16":
        # oneDNN keeps a kernel for each shape. Batches seldom repeat one, and its default of 1,024 doubles the memory.
        for cache in "ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY":
            os.environ.setdefault(cache, "64")
    torch.backends.cuda.enable_cudnn_sdp(False)  # as in prediction: it plans anew for each shape
    # DataParallel would split a packed batch's rows from its aspects. Several GPUs go through `accelerate launch`.
    if training.n_gpu > 1:
        note(
            f"Using 1 of {training.n_gpu} GPUs; for all: accelerate launch --multi_gpu --num_processes {training.n_gpu}"
        )
    training._n_gpu = min(training.n_gpu, 1)
    training.dataloader_pin_memory &= training.device.type == "cuda"


def hardware_name(device: torch.device, processes: int = 1) -> str:
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else device.type.upper()
    if device.type == "cpu":
        name = f"{torch.cpu.get_capabilities()['cpu_name']} CPU, {torch.get_num_threads()} thread(s)"
    return name if processes == 1 else f"{processes} × {name}"
