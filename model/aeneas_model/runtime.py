"""Settings of the whole process, made once before the network runs."""

import ctypes
import platform
from dataclasses import replace
from pathlib import Path

import jax

from aeneas_model.model import Model

# From glibc's malloc.h.
_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -4, -8


def for_inference(model: Model) -> Model:
    """The model in the precision that its file allows and the hardware is quickest at."""
    return (
        replace(model, network=model.quick_network)
        if model.description.tolerates_bfloat16
        else model
    )


def prepare(compilation_cache: Path) -> None:
    jax.config.update("jax_compilation_cache_dir", str(compilation_cache))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    if jax.config.values["jax_default_matmul_precision"] is None:
        # Accelerators would otherwise round the operands of every product.
        jax.config.update("jax_default_matmul_precision", "float32")
    if platform.libc_ver()[0] == "glibc":
        # XLA frees its buffers after each call. If glibc hands them back to the kernel, the
        # next call spends a third of its time on page faults.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_ARENA_MAX, 1)
        libc.mallopt(_M_TRIM_THRESHOLD, -1)
        libc.mallopt(_M_MMAP_MAX, 0)
