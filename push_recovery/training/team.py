"""The processes that train together under `torchrun`. Without it, the team is this one alone."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, distributed


@contextmanager
def joined() -> Iterator[None]:
    """Be part of the team that `torchrun` started, if it did."""
    if "WORLD_SIZE" not in os.environ:
        yield
        return
    distributed.init_process_group("gloo")
    try:
        yield
        # Gloo's threads free the last tensors late, and abort the process if Python is then ending.
        distributed.barrier()
    finally:
        distributed.destroy_process_group()


def rank() -> int:
    """Return this process's number. Number 0 writes the files."""
    return distributed.get_rank() if distributed.is_initialized() else 0


def size() -> int:
    """Return the number of processes."""
    return distributed.get_world_size() if distributed.is_initialized() else 1


def cores() -> int:
    """Return this process's share of its machine's cores."""
    return max(1, len(os.sched_getaffinity(0)) // int(os.environ.get("LOCAL_WORLD_SIZE", "1")))


def mean(values: Tensor) -> Tensor:
    """Return the mean of a tensor over all processes."""
    if size() == 1:
        return values
    total = values.detach().to("cpu", copy=True)
    distributed.all_reduce(total)
    return torch.div(total, size()).to(values.device)
