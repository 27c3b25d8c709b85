"""pip's build back end: scikit-build-core's, which also asks for NVIDIA's compiler where there is no CUDA toolkit."""

import os
import re
import subprocess
from pathlib import Path
from typing import TypeAlias

from scikit_build_core import build
from scikit_build_core.build import *  # noqa: F403

Settings: TypeAlias = dict[str, str | list[str]] | None

SCRIPTS = Path(__file__).parent


def cmake_setting(name: str, settings: Settings) -> str:
    """A CMake variable as the user gave it to pip, with -C or in the environment; empty if they did not."""
    given = [os.environ.get(variable, "") for variable in ("CMAKE_ARGS", "SKBUILD_CMAKE_ARGS", "SKBUILD_CMAKE_DEFINE")]
    for key, values in (settings or {}).items():
        given += [f"{key}={value}" for value in ([values] if isinstance(values, str) else values)]
    found = re.findall(rf"(?:\b|-D){name}(?::\w+)?=([^\s;]*)", " ".join(given))
    return found[-1] if found else ""


def cuda_requirements(settings: Settings) -> list[str]:
    off = ("OFF", "0", "NO", "N", "FALSE")
    if os.name != "posix" or cmake_setting("DEVMAT_CUDA", settings).upper() in off:
        return []
    if cmake_setting("CUDAToolkit_ROOT", settings):
        return []
    hidden = cmake_setting("CMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit", settings).upper() not in ("", *off)
    if subprocess.call(["sh", SCRIPTS / "needs-cuda-wheels.sh", *(["--ignore-toolkit"] if hidden else [])]) != 0:
        return []
    return [line for line in (SCRIPTS / "cuda-requirements.txt").read_text().splitlines() if not line.startswith("#")]


def get_requires_for_build_wheel(config_settings: Settings = None) -> list[str]:  # type: ignore[no-redef]
    return build.get_requires_for_build_wheel(config_settings) + cuda_requirements(config_settings)


def get_requires_for_build_editable(config_settings: Settings = None) -> list[str]:  # type: ignore[no-redef]
    return build.get_requires_for_build_editable(config_settings) + cuda_requirements(config_settings)
