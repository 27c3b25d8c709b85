"""The GPU chapter of Dive into Deep Learning, in PyTorch's spelling."""

import pytest

import devmat as torch
from devmat import _torch_names, nn
from support import run_python


def test_devices_are_named_without_a_gpu() -> None:
    assert [(d.type, d.index) for d in (torch.device("cuda:1"), torch.device("cuda", 2))] == [("cuda", 1), ("cuda", 2)]
    assert [torch.device(name).type for name in ("cpu", "vulkan:0")] == ["cpu", "vulkan"]
    assert torch.cuda.device_count() == torch.num_gpus()
    assert torch.cuda.is_available() == (torch.num_gpus() > 0)
    torch.cuda.synchronize()
    x = torch.tensor([1, 2, 3])
    assert x.cpu() is x
    with pytest.raises(torch.NoDeviceError):
        x.cuda(torch.num_gpus())
    for other in ("cpu", "vulkan:0"):
        with pytest.raises(torch.InvalidArgumentError, match="not a CUDA device"):
            x.cuda(other)


def test_cuda_counts_no_other_platform() -> None:
    code = "import devmat as dm; print(dm.cuda.device_count(), dm.gpu(0).type)"
    assert run_python(code, DEVMAT_GPU_PLATFORM="vulkan", CUDA_VISIBLE_DEVICES="") == "0 vulkan"


def test_the_lesson_on_two_gpus(gpu: torch.Device, second_gpu: torch.Device) -> None:
    x = torch.ones(2, 3, device=torch.device("cuda:0"))
    y = torch.rand(2, 3, device=torch.device("cuda:1"))
    z = x.cuda(1)
    assert (x.device, z.device, x.cpu().cuda().device) == (gpu, second_gpu, gpu)
    assert z.cuda(1) is z and z.cuda() is z
    torch.cuda.synchronize(1)
    assert torch.allclose((y + z).cpu(), y.cpu() + 1)
    net = nn.Sequential(nn.LazyLinear(1)).to(device=gpu)
    assert net(x).device == net[0].weight.data.device == gpu
    assert net.cuda(1).device == second_gpu and net.cpu().device == "cpu"


def test_mm_and_data(device: torch.Device) -> None:
    x = torch.ones(2, 3, device=device)
    assert torch.mm(x, x.T).tolist() == [[3, 3], [3, 3]]
    with pytest.raises(torch.ShapeError, match="use @"):
        torch.mm(x, x[0])
    layer = nn.Linear(3, 2, device=device)
    layer.weight.data = x
    layer.weight.data -= 0.5
    assert layer.weight.tolist() == [[0.5] * 3] * 2


def test_dim_and_keepdim_are_axis_and_keepdims() -> None:
    x = torch.rand(3, 1, 4, seed=0)
    for name in ("sum", "mean", "prod", "min", "max", "argmin", "argmax", "norm", "var", "std", "any", "all"):
        function = getattr(torch, name)
        assert function(x, dim=0, keepdim=True).tolist() == function(x, axis=0, keepdims=True).tolist()
    for name in ("softmax", "log_softmax", "cumsum", "argsort", "squeeze", "unsqueeze"):
        assert getattr(x, name)(dim=1).tolist() == getattr(x, name)(axis=1).tolist()
        with pytest.raises(TypeError, match="one argument"):
            getattr(x, name)(1, dim=1)
    assert x.top_k(2, dim=0)[0].shape == (2, 1, 4)
    assert torch.concatenate([x, x], dim=1).shape == torch.stack([x[:, 0]] * 2, dim=1).shape == (3, 2, 4)


def test_each_other_name_gives_devmats_way() -> None:
    owners: dict[str, list[object]] = {
        "x": [torch.ones(1)],
        "dm": [torch],
        "dm.cuda": [torch.cuda],
        "dm.nn": [nn],
        "net": [nn.ReLU(), nn.Sequential()],
    }
    for key, table in _torch_names.WAYS.items():
        for names, way in table.items():
            for owner, name in ((owner, name) for owner in owners[key] for name in names.split()):
                with pytest.raises(AttributeError) as error:
                    getattr(owner, name)
                assert str(error.value).endswith(f"has no attribute {name!r}; use {way}")
    with pytest.raises(AttributeError, match=r"'Tensor' object has no attribute 'nothing'$"):
        torch.ones(1).nothing  # type: ignore[attr-defined]  # noqa: B018
