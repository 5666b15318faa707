"""Data-parallel training under `torchrun`. Without it, this process is the only rank."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch
import torch.distributed as dist
from torch import Tensor


@contextmanager
def process_group() -> Iterator[None]:
    """Join the process group that `torchrun` started, if it did."""
    if "WORLD_SIZE" not in os.environ:
        yield
        return
    dist.init_process_group("gloo")
    try:
        yield
        # Gloo's threads free the last tensors late, and abort the process if Python is then ending.
        dist.barrier()
    finally:
        dist.destroy_process_group()


def rank() -> int:
    """Return this process's number. Number 0 writes the files."""
    return dist.get_rank() if dist.is_initialized() else 0


def size() -> int:
    """Return the number of processes."""
    return dist.get_world_size() if dist.is_initialized() else 1


def cores() -> int:
    """Return this process's share of its machine's cores."""
    return max(1, len(os.sched_getaffinity(0)) // int(os.environ.get("LOCAL_WORLD_SIZE", "1")))


def mean(values: Tensor) -> Tensor:
    """Return the mean of a tensor over all processes."""
    if size() == 1:
        return values
    total = values.detach().to("cpu", copy=True)
    dist.all_reduce(total)
    return torch.div(total, size()).to(values.device)
