"""Netlib's test programs, from Debian's libblas-test, with the library preloaded over the reference BLAS."""

import re
from pathlib import Path

import pytest

FOLDER = next((path.parent for path in Path("/usr/lib").glob("*/blas/xblat3d")), None)
SIZES = "0 1 3 8 17 38 65"  # their arrays end at 65
CASES = [(t, 3, ["gemm", "syrk"] if t in "sd" else ["gemm"]) for t in "sdcz"] + [(t, 2, ["gemv"]) for t in "sd"]

pytestmark = pytest.mark.skipif(FOLDER is None, reason="libblas-test is not installed")


def enlarged(settings, names):
    """The settings with larger sizes, and only these routines switched on."""
    settings = re.sub(r"^\d+ +(NUMBER OF VALUES OF N)\n.*", rf"{len(SIZES.split())} \1\n{SIZES}", settings, flags=re.M)
    return re.sub(r"^(\w+)( +)T PUT", lambda m: f"{m[1]}{m[2]}{'FT'[m[1] in names]} PUT", settings, flags=re.M)


def run(devmat_blas, program, settings):
    result = devmat_blas("--report", "--", FOLDER / program, text=settings, settings={"LD_LIBRARY_PATH": str(FOLDER)})
    assert result.returncode == 0, result.stdout + result.stderr
    assert any("65" in shape for _, shape, _ in result.report), result.stderr
    return result


@pytest.mark.parametrize(("letter", "level", "routines"), CASES)
def test_the_fortran_routines_pass_with_their_error_exits(devmat_blas, tmp_path, letter, level, routines):
    names = [(letter + routine).upper() for routine in routines]
    run(devmat_blas, f"xblat{level}{letter}", enlarged((FOLDER / f"{letter}blat{level}.in").read_text(), names))
    summary = (tmp_path / f"{letter}blat{level}.out").read_text()
    assert "*****" not in summary
    for name in names:
        assert re.search(rf"{name} +PASSED THE TESTS OF ERROR-EXITS", summary)
        assert re.search(rf"{name} +PASSED THE COMPUTATIONAL TESTS", summary)


@pytest.mark.parametrize(("letter", "level", "routines"), CASES)
def test_the_cblas_routines_pass_in_both_layouts(devmat_blas, letter, level, routines):
    names = [f"cblas_{letter}{routine}" for routine in routines]
    # These error exits depend on global variables of the reference's own CBLAS layer.
    settings = re.sub(r"^T(.*ERROR EXITS)", r"F\1", (FOLDER / f"{letter}in{level}").read_text(), flags=re.M)
    summary = run(devmat_blas, f"x{letter}cblat{level}", enlarged(settings, names)).stdout
    assert "*****" not in summary
    for name in names:
        assert len(re.findall(rf"{name} +PASSED THE (COLUMN|ROW)-MAJOR +COMPUTATIONAL TESTS", summary)) == 2
