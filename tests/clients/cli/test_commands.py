"""The devices, inspect and selftest subcommands, and the command line itself."""

import json
import re
from pathlib import Path

import gguf
import numpy as np
import pytest
import safetensors.numpy
from built import Command


def test_usage(devmat: Command) -> None:
    assert re.fullmatch(r"devmat \d+\.\d+\.\d+\n", devmat("--version"))
    assert "--transpose-b" in devmat("matmul", "--help")
    assert "selftest" in devmat.refuses(status=2)
    assert "multiply" in devmat.refuses("multiply", status=2)
    assert "B is required" in devmat.refuses("matmul", "a.npy", status=2)
    assert "empty" in devmat.refuses("inspect", "", status=2)


def test_devices_without_a_gpu_gives_the_diagnosis(devmat: Command) -> None:
    report = json.loads(devmat("devices", "--json", DEVMAT_NUM_THREADS="3"))
    assert report["gpus"] == []
    assert report["cpu"]["threads"] == 3
    text = devmat("devices")
    assert report["cpu"]["name"] in text
    assert report["diagnosis"] and report["diagnosis"] in text


def test_devices_lists_the_cards(on_double: Command) -> None:
    settings = {"DEVMAT_DOUBLE_MEMORY_MIB": "1024,2048", "DEVMAT_DOUBLE_CAPABILITY": "80,90"}
    gpus = json.loads(on_double("devices", "--json", **settings))["gpus"]
    assert [(gpu["device"], gpu["name"], gpu["total_memory"], gpu["compute_capability"]) for gpu in gpus] == [
        ("gpu:0", "test double 0", 1 << 30, "8.0"),
        ("gpu:1", "test double 1", 2 << 30, "9.0"),
    ]
    assert re.search(r"gpu:1 +test double 1 +9\.0 .* / 2\.0 GiB .* cuBLAS", on_double("devices", **settings))


def test_devices_shows_readings_and_processes(on_double: Command) -> None:
    if not (Path(on_double.settings["LD_LIBRARY_PATH"]) / "libnvidia-ml.so.1").exists():
        pytest.skip("the test double was built without NVML")
    text = on_double("devices", DEVMAT_DOUBLE_USED_MIB="0,512")
    assert re.search(r"gpu:1 .* 11% +41 C +61 / 301 W", text)
    assert re.search(r"gpu:1 +4242 +512\.0 MiB", text)


def test_devices_survives_missing_readings_and_a_broken_card(on_double: Command) -> None:
    settings = {"DEVMAT_DOUBLE_NVML_INIT_ERROR": "9", "DEVMAT_DOUBLE_RETAIN_ERROR": "46,0"}
    report = json.loads(on_double("devices", "--json", **settings))
    assert [(gpu["device"], gpu["temperature"], gpu["processes"]) for gpu in report["gpus"]] == [("gpu:1", None, None)]
    assert "gpu:0" in report["diagnosis"]


def test_devices_says_how_to_install_cublas(on_double: Command, tmp_path: Path) -> None:
    text = on_double("devices", DEVMAT_CUBLAS=str(tmp_path))
    assert "built-in" in text
    assert "pip install nvidia-cublas" in text


def test_selftest_passes_on_the_cpu(devmat: Command) -> None:
    assert devmat("selftest").endswith("says why.\n5 of 5 checks passed.\n")


def test_selftest_passes_on_every_device(on_double: Command) -> None:
    text = on_double("selftest")
    assert "transfers to and from gpu:1" in text
    assert text.endswith("19 of 19 checks passed.\n")


def test_selftest_notices_lost_precision(on_double: Command) -> None:
    result = on_double.run("selftest", DEVMAT_DOUBLE_ALWAYS_TF32="1", CUDA_VISIBLE_DEVICES="0")
    assert result.returncode == 1
    assert "FAILED  GEMM in float32: element" in result.stdout


def test_inspect_lists_tensors_and_metadata(devmat: Command, tmp_path: Path) -> None:
    arrays = {"weight": np.zeros((64, 8), "f4"), "bias": np.zeros(3, "f2")}
    safetensors.numpy.save_file(arrays, tmp_path / "m.safetensors", {"format": "np"})
    assert devmat("inspect", "m.safetensors").splitlines() == [
        "safetensors, 2 tensors, 2.0 KiB",
        "",
        "Name    Type     Shape    Size",
        "weight  float32  (64, 8)  2.0 KiB",
        "bias    float16  (3,)     6 B",
        "",
        "Metadata  Value",
        "format    np",
    ]


def test_inspect_says_what_cannot_be_loaded(devmat: Command, tmp_path: Path) -> None:
    np.savez(tmp_path / "a.npz", z=np.zeros(2, "c8"))
    assert "cannot be loaded: its dtype" in devmat("inspect", "a.npz")
    (entry,) = json.loads(devmat("inspect", "--json", "a.npz"))["tensors"]
    assert (entry["dtype"], entry["stored_dtype"], entry["shape"], entry["bytes"]) == (None, "<c8", [2], 16)
    assert "complex" in entry["problem"]


def test_text_from_a_file_cannot_steer_the_terminal_or_break_json(devmat: Command, tmp_path: Path) -> None:
    hostile = '\x1b[2J\r\n\x7f\x9b\u202e"\\é'
    safetensors.numpy.save_file({hostile: np.zeros(1), "x": np.zeros(1)}, tmp_path / "m", {hostile: hostile})
    as_json = devmat("inspect", "--json", "m")
    assert hostile in [entry["name"] for entry in json.loads(as_json)["tensors"]]
    assert json.loads(as_json)["metadata"] == {hostile: hostile}
    table = devmat("inspect", "m")
    assert table.count(r'\x1b[2J\x0d\x0a\x7f\u009b\u202e"\é') == 3
    errors = [devmat.refuses("matmul", name, name) for name in ("m", "m:missing", hostile)]
    assert all(error.count("\n") == 1 for error in errors)
    assert all(text.replace("\n", "").isprintable() for text in (as_json, table, *errors))


def test_inspect_lists_a_gguf_file_and_a_sharded_model(devmat: Command, tmp_path: Path) -> None:
    writer = gguf.GGUFWriter(tmp_path / "m.gguf", "llama")
    writer.add_float32("epsilon", 0.5)
    writer.add_array("tokens", ["a", "b"])
    writer.add_tensor("weight", np.zeros((2, 34), "u1"), raw_dtype=gguf.GGMLQuantizationType.Q8_0)
    writer.add_tensor("other", np.zeros((1, 110), "u1"), raw_dtype=gguf.GGMLQuantizationType.Q3_K)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    table = " ".join(devmat("inspect", "m.gguf").split())
    assert table.startswith("gguf, 2 tensors, 178 B") and table.endswith(
        "epsilon 0.5 general.architecture llama tokens string[2]"
    )
    assert "weight Q8_0 (2, 32) 68 B other Q3_K (1, 256) 110 B cannot be loaded: devmat lacks Q3_K" in table
    metadata = json.loads(devmat("inspect", "--json", "m.gguf"))["metadata"]
    assert metadata == {"general.architecture": "llama", "epsilon": 0.5, "tokens": ["a", "b"]}

    for name in "ab":
        safetensors.numpy.save_file({name: np.zeros(2)}, tmp_path / name)
    (tmp_path / "index.json").write_text(json.dumps({"weight_map": {"a": "a", "b": "b"}}))
    assert devmat("inspect", "index.json").startswith("safetensors, 2 tensors, 32 B")
