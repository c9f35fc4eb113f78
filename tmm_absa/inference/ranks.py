"""Work shared among the processes of `accelerate launch`.

Only the first process reads and writes; it deals chunks to the others, so machines need no shared disk.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from itertools import islice
from typing import Any

from tmm_absa.inference.records import Record
from tmm_absa.messages import UserError

Chunk = list[Record]
Predict = Callable[[Chunk], Chunk]


def world_size() -> int:
    return int(os.environ.get("WORLD_SIZE", 1))


def is_first() -> bool:
    return int(os.environ.get("RANK", 0)) == 0


def own_device(asked: str | None) -> str | None:
    """The device for this process: each one on a machine takes another GPU."""
    if world_size() == 1 or asked not in (None, "cuda"):
        return asked
    import torch

    gpus = torch.cuda.device_count()
    return f"cuda:{int(os.environ.get('LOCAL_RANK', 0)) % gpus}" if gpus else asked


@contextmanager
def process_group() -> Iterator[None]:
    """Join the other processes, if there are any, and let them go when the first is done or has met a mistake."""
    if world_size() == 1:
        yield
        return
    import torch.distributed as dist

    # Imported once the group exists, the model's libraries keep it alive, and its threads then abort the exit.
    import modeling_tmm  # noqa: F401

    # Only records travel, never tensors, and the others wait for as long as the first takes to check the input.
    dist.init_process_group("gloo", timeout=timedelta(days=1))
    try:
        yield
    except (UserError, OSError):
        _let_go()
        raise
    _let_go()


def predict_in_order(predict: Predict, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """On the first process: each chunk's predictions, whichever process made them."""
    if world_size() == 1:
        yield from map(predict, chunks)
        return
    chunks = iter(chunks)
    while hand := list(islice(chunks, world_size())):
        results = _gather(predict, _deal(hand + [[]] * (world_size() - len(hand))))
        for result in results[: len(hand)]:
            if isinstance(result, str):
                raise UserError(result)
            yield result


def serve(predict: Predict) -> None:
    """On every other process: predict what is dealt, until the first lets go."""
    while (chunk := _deal(None)) is not None:
        _gather(predict, chunk)


def _let_go() -> None:
    import torch.distributed as dist

    if is_first():
        _deal([None] * world_size())
    dist.destroy_process_group()


def _deal(hand: list[Any] | None) -> Any:
    import torch.distributed as dist

    mine = [None]
    dist.scatter_object_list(mine, hand)
    return mine[0]


def _gather(predict: Predict, chunk: Chunk) -> list[Chunk | str]:
    import torch.distributed as dist

    try:
        result: Chunk | str = predict(chunk) if chunk else []
    except (UserError, OSError) as error:
        result = str(error)  # for the first process to report, once
    results: list[Any] = [None] * world_size()
    dist.gather_object(result, results if is_first() else None)
    return results
