"""Fixtures for the tests of the built command and library. DEVMAT_BUILD_DIR names the build folder."""

import os
from pathlib import Path

import pytest
from built import Command, Library

ROOT = Path(__file__).resolve().parents[3]


@pytest.fixture(scope="session")
def build() -> Path:
    return Path(os.environ.get("DEVMAT_BUILD_DIR", ROOT / "build" / "dev")).resolve()


@pytest.fixture(scope="session")
def library(build: Path) -> Library:
    return Library(build)


@pytest.fixture
def devmat(build: Path, tmp_path: Path) -> Command:
    """The command, in a scratch folder, with any real GPU hidden."""
    return Command(build / "bin" / "devmat", tmp_path, {"CUDA_VISIBLE_DEVICES": ""})


@pytest.fixture
def on_double(build: Path, tmp_path: Path) -> Command:
    """The command with two devices of the CUDA test double."""
    double = build / "cuda_double"
    if not (double / "libcuda.so.1").exists():
        pytest.skip("this build has no CUDA test double")
    settings = {"LD_LIBRARY_PATH": str(double), "DEVMAT_DOUBLE_GPUS": "2", "CUDA_VISIBLE_DEVICES": "0,1"}
    return Command(build / "bin" / "devmat", tmp_path, settings)


@pytest.fixture(scope="session")
def public_files() -> Path:
    """Other projects' test files, which are not ours to ship."""
    folder = Path(os.environ.get("DEVMAT_PUBLIC_FILES", ROOT.parent / "shared" / "files"))
    if not folder.is_dir():
        pytest.skip(f"{folder} is absent; DEVMAT_PUBLIC_FILES can name another folder")
    return folder


@pytest.fixture(scope="session")
def minilm() -> Path:
    hub = pytest.importorskip("huggingface_hub")
    try:
        return Path(hub.hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", "model.safetensors"))
    except Exception as error:  # its HTTP client has errors of its own
        pytest.skip(f"cannot download all-MiniLM-L6-v2: {error}")
