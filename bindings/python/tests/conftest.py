"""A test that takes `device` runs on the CPU and on the first GPU. Those that need a GPU have the mark `gpu`."""

import os
from collections.abc import Iterator

import pytest
from hypothesis import HealthCheck, settings

import devmat as dm

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("seeded"), derandomize=False, max_examples=1000)
settings.load_profile("seeded")


def pytest_sessionstart() -> None:
    # Otherwise a double that failed to load would only skip tests.
    if expected := os.environ.get("DEVMAT_TEST_EXPECT_GPUS"):
        assert dm.num_gpus() == int(expected), dm.gpu_diagnosis()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Function]) -> None:
    for item in items:
        if {"gpu", "second_gpu"} & set(item.fixturenames):
            item.add_marker("gpu")


def require(index: int) -> dm.Device:
    if not dm.try_gpu(index).is_gpu:
        pytest.skip(f"there is no gpu:{index}")
    return dm.gpu(index)


@pytest.fixture(scope="session")
def gpu() -> dm.Device:
    return require(0)


@pytest.fixture(scope="session")
def cuda(gpu: dm.Device) -> dm.Device:
    if gpu.get("platform") != "cuda":
        pytest.skip("only CUDA has this")
    return gpu


@pytest.fixture(scope="session")
def second_gpu() -> dm.Device:
    return require(1)


@pytest.fixture(scope="session", params=["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def device(request: pytest.FixtureRequest) -> dm.Device:
    return dm.cpu() if request.param == "cpu" else require(0)


@pytest.fixture(autouse=True)
def restore_the_default_device() -> Iterator[None]:
    yield
    dm.set_default_device("cpu")
