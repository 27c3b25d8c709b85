"""What each of two MPI processes does for test_group.py."""

import os

from mpi4py import MPI

import devmat as dm


def fit(trainer: dm.Trainer, seed: int) -> tuple[dm.nn.Module, dm.History]:
    x = dm.randn(15, 3, seed=0)  # uneven halves, and a last batch of one row
    net = dm.nn.Sequential(dm.nn.Linear(3, 4), dm.nn.Tanh(), dm.nn.Linear(4, 2)).initialize(seed=seed)
    return net, trainer.fit(net, (x, (x[:, 0] > 0).astype("int64")), batch_size=7, optimizer=dm.optim.Adam(lr=0.05))


def main() -> None:
    comm = MPI.COMM_WORLD
    if visible := os.environ.get("CUDA_VISIBLE_DEVICES", "0,1"):
        os.environ["CUDA_VISIBLE_DEVICES"] = visible.split(",")[comm.rank]
    device = dm.try_gpu()
    with dm.Group(device, comm) as group:
        assert (group.rank, group.size) == (comm.rank, 2)
        for dtype in ("float32", "float64", "bfloat16", "int8", "int32", "int64"):
            x = dm.tensor([1, -2], dtype, device) * (comm.rank + 1)
            group.all_reduce(x)
            assert x.tolist() == [3, -6]
        x = dm.full(3, float(comm.rank), device=device)
        group.broadcast(x, root=1)
        assert x.tolist() == [1, 1, 1]
        trainer = dm.Trainer(3, group=group)

    net, history = fit(trainer, seed=comm.rank)  # all start from the first's parameters
    alone, expected = fit(dm.Trainer(3), seed=0)
    assert abs(history.train_loss[-1] - expected.train_loss[-1]) < 1e-5
    for ours, theirs in zip(net.parameters(), alone.parameters(), strict=True):
        assert abs(ours.to("cpu") - theirs).max() < 1e-4
    del trainer

    # The second process never comes. MPI cannot take the exchange back, so this goes last.
    if comm.rank == 0:
        try:
            dm.Group("cpu", comm, timeout=0.2)
        except dm.CommunicationError:
            pass
        else:
            raise AssertionError("a group formed with no partner")
    print("passed on", device, flush=True)


if __name__ == "__main__":
    main()
