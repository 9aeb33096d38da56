"""Settings of the whole process, made once before the network runs."""

import ctypes
import platform
from dataclasses import replace
from pathlib import Path

import jax

from aeneas_model.model import Model

# From glibc's malloc.h.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -3, -4, -8
# Bytes. Only the longest texts need more at once, and a fragmented heap would hold it twice.
_LARGEST_KEPT = 400 * 2**20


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
    keep_freed_memory(_LARGEST_KEPT)


def keep_freed_memory(largest: int = 2**31 - 1) -> None:
    """XLA frees its buffers after each call, and glibc would hand them back to the kernel.

    The next call would then spend a third of its time on page faults.
    """
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_ARENA_MAX, 1)
        libc.mallopt(_M_TRIM_THRESHOLD, -1)
        if not libc.mallopt(_M_MMAP_THRESHOLD, largest):  # refused before glibc 2.35
            libc.mallopt(_M_MMAP_MAX, 0)
