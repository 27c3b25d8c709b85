import os
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
BUILD = Path(os.environ.get("DEVMAT_BUILD_DIR", HERE.parents[2] / "build" / "dev")).resolve()


@pytest.fixture(scope="session")
def library():
    path = BUILD / "lib" / "libdevmat_blas.so.1"
    if not path.exists():
        pytest.skip("this build has no libdevmat_blas")
    return path


@pytest.fixture
def double():
    """The settings for the CUDA test double."""
    if not (BUILD / "cuda_double" / "libcuda.so.1").exists():
        pytest.skip("this build has no CUDA test double")
    return {"LD_LIBRARY_PATH": str(BUILD / "cuda_double"), "CUDA_VISIBLE_DEVICES": "0", "DEVMAT_NUM_THREADS": "1"}


@pytest.fixture
def devmat_blas(library, tmp_path):
    """Runs `devmat blas` with these arguments. The result also has the report, as {(routine, shape, device): calls}."""

    def run(*arguments, settings=None, text=""):
        result = subprocess.run(
            [BUILD / "bin" / "devmat", "blas", *arguments],
            cwd=tmp_path,
            env=os.environ | {"CUDA_VISIBLE_DEVICES": "", "PYTHONPATH": str(HERE)} | (settings or {}),
            input=text,
            capture_output=True,
            text=True,
        )
        rows = [line.split() for line in result.stderr.splitlines()]
        result.report = {(row[0], row[1], row[2]): int(row[3]) for row in rows if len(row) == 5 and row[3].isdigit()}
        return result

    return run
