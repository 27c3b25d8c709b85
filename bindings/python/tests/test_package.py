"""The package as a whole: its import, command, stub, docstrings, and its reach over the C interface."""

import ast
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import devmat as dm
from support import run_python

ROOT = Path(__file__).parents[3]
SOURCE = ROOT / "bindings/python"


def test_importing_loads_no_other_package_and_no_driver(device: dm.Device) -> None:
    code = """
        import sys
        before = set(sys.modules)
        import devmat as dm
        dm.tensor([[1.0]]) @ dm.ones(1, 1) + [1], dm.gpu(0)
        print({name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
        print(sys.platform == "linux" and "libcuda" in open("/proc/self/maps").read())
    """
    assert run_python(code).split() == ["{'devmat'}", "False"]


def test_the_command_runs() -> None:
    result = subprocess.run([sys.executable, "-m", "devmat", "devices"], capture_output=True, text=True, check=True)
    assert dm.cpu().name in result.stdout


def test_each_status_has_its_exception() -> None:
    header = (ROOT / "include/devmat/base.h").read_text()
    codes = {name: int(code) for name, code in re.findall(r"#define DEVMAT_ERROR_(\w+) (\d+)", header)}
    other_names = {"OutOfRange": "INDEX", "File": "IO", "DType": "DTYPE"}
    ours = {}
    for name, kind in vars(dm).items():
        if stem := name.endswith("Error") and name.removesuffix("Error"):
            ours[other_names.get(stem, re.sub("(?<=.)([A-Z])", r"_\1", stem).upper())] = kind.status
    del codes["INTERNAL"]  # a plain Error
    assert ours == codes


def test_every_public_name_has_a_docstring() -> None:
    public = {
        name: getattr(dm, name) for name in dir(dm) if name[0] != "_" and not isinstance(getattr(dm, name), dm.DType)
    }
    for module in (dm.nn, dm.optim):
        public |= {
            name: value
            for name, value in vars(module).items()
            if name[0] != "_" and getattr(value, "__module__", "") == module.__name__
        }
    public["Module"] = dm.nn.Module
    for name, kind in list(public.items()):
        if inspect.isclass(kind) and not issubclass(kind, dm.Error):
            public |= {
                f"{name}.{member}": getattr(kind, member)
                for member, value in vars(kind).items()
                if member[0] != "_" and hasattr(value, "__get__")
            }
    # nanobind puts the signature first.
    assert [name for name, value in public.items() if not re.sub(r"^\w+\(.*\) -> .*", "", value.__doc__ or "")] == []


def test_the_stub_is_up_to_date(tmp_path: Path) -> None:
    pytest.importorskip("nanobind")
    fresh = tmp_path / "_core.pyi"
    build = os.environ.get("DEVMAT_BUILD_FOLDER", ROOT / "build/dev")
    subprocess.run([ROOT / "scripts/python-stub.sh", sys.executable, build, fresh], check=True)

    def definitions(path: Path) -> set[str]:
        nodes = ast.walk(ast.parse(path.read_text()))
        # Python has the buffer methods only from 3.12 on.
        return {ast.unparse(n) for n in nodes if isinstance(n, ast.FunctionDef) and not n.name.endswith("buffer__")}

    assert definitions(fresh) == definitions(SOURCE / "devmat/_core.pyi"), "run ./dev generate"


def test_the_extension_covers_the_c_interface() -> None:
    headers = "".join(path.read_text() for path in (ROOT / "include/devmat").glob("*.h"))
    declared = set(re.findall(r"^DEVMAT_API [^(]*\b(devmat_\w+)\(", headers, re.M))
    used = set(re.findall(r"devmat_\w+", "".join(path.read_text() for path in SOURCE.glob("src/*"))))
    # A call and its _into form, or these shorthands, do what another that is used does.
    shorthands = {
        "load",
        "file_find",
        "file_metadata_value",
        "group_device",
        "group_device_count",
        "model_layer",
        "model_layer_count",
        "status_name",
        "tensor_zeros",
        "tensor_ones",
        "tensor_wrap",
        "gpu",
        "host_gemm",
        "host_gemm_complex",
        "host_gemm_triangle",
        "plan_create",
        "plan_release",
        "plan_run",
    }
    left = {name.removesuffix("_into") for name in declared} - {name.removesuffix("_into") for name in used}
    assert left == {f"devmat_{name}" for name in shorthands}
