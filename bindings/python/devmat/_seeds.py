"""Where calls that get no seed take theirs from."""

import os
from _thread import allocate_lock

from devmat import _core
from devmat.errors import InvalidArgumentError, StateError

_FAR_APART = 0x9E3779B97F4A7C15  # 2**64 over the golden ratio, whose multiples stay clear of small seeds


def derive(seed: int, index: int) -> int:
    """Number `index` of the SplitMix64 sequence that starts from `seed`, as the library derives seeds."""
    z = (seed + (index + 1) * _FAR_APART) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


class _Sequences:
    """What calls take their turns from: random numbers, and the seeds of models. Without a seed, the first is new."""

    def __init__(self, seed: int | None, models: int) -> None:
        self.seeded = seed is not None
        self.seeds = {"numbers": int.from_bytes(os.urandom(8), "little") if seed is None else seed, "models": models}
        self.offsets = dict.fromkeys(self.seeds, 0)
        self.forks = 0
        self.lock = allocate_lock()

    def take(self, sequence: str, count: int) -> tuple[int, int]:
        with self.lock:
            self.offsets[sequence] += count
            return self.seeds[sequence], self.offsets[sequence] - count


_sequences = _Sequences(None, models=0)


def _count_fork() -> None:
    _sequences.forks += 1


def _branch_off() -> None:
    """A child's sequences differ from its parent's and its siblings', and repeat from run to run if the parent's do."""
    global _sequences
    numbers, models = (derive(seed, _sequences.forks) for seed in _sequences.seeds.values())
    _sequences = _Sequences(numbers if _sequences.seeded else None, models)


os.register_at_fork(before=_count_fork, after_in_child=_branch_off)


def manual_seed(seed: int) -> None:
    """Restart the sequences that rand(), randn(), new layers and Dropout use when they get no seed."""
    global _sequences
    _sequences = _Sequences(seed.__index__() % 2**64, models=seed.__index__() % 2**64)


def model_seed(seed: int | None) -> int:
    if seed is not None:
        return seed.__index__() % 2**64
    first, turn = _sequences.take("models", 1)
    return (first + (turn + 1) * _FAR_APART) % 2**64


def position(result: _core.Tensor, seed: int | None, offset: int) -> tuple[int, int]:
    """The seed and the offset of the random numbers that are to fill `result`."""
    if seed is not None:
        return seed.__index__() % 2**64, offset
    if offset:
        raise InvalidArgumentError(f"offset is {offset}, but there is no seed whose sequence it could count in")
    if _core.is_recording(result):
        raise StateError(
            "a graph cannot record random numbers with no seed, since each replay would repeat them; "
            "assign new ones to a tensor before each replay, or give a seed if they may repeat"
        )
    return _sequences.take("numbers", result.size)
