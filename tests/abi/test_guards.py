"""Each guard fails on a deliberate break, and accepts what the interface may do. They run on a small one here."""

import shutil
import tempfile
from pathlib import Path

import generate
import headers
import pytest
from guard import BASELINE, PINS, Guard

HEADER = """\
/* A small interface. */
#ifndef DEVMAT_SMALL_H
#define DEVMAT_SMALL_H

#include <stddef.h>
#include <stdint.h>

#define DEVMAT_ABI_VERSION 1

typedef struct devmat_tensor devmat_tensor;
typedef struct devmat_stream devmat_stream;

typedef int32_t devmat_status;
#define DEVMAT_OK 0
#define DEVMAT_ERROR 1

typedef struct devmat_options {
  size_t struct_size;
  int32_t rows;
  int32_t columns;
  void (*report)(void* context, int64_t done);
  int32_t last;
  uint32_t reserved;
} devmat_options;

/* Counts the elements. */
devmat_status devmat_count(const devmat_tensor* t, int32_t axis, int64_t* out);
void devmat_apply(const devmat_options* options, void (*done)(void*));

#endif
"""
SMALL, MAP = "include/devmat/small.h", "capi/devmat.map"
ADDED = ("#endif", "void devmat_added(void);\n#endif")


def edit(root: Path, old: str, new: str, name: str = SMALL) -> None:
    text = (root / name).read_text()
    assert text.count(old) == 1
    (root / name).write_text(text.replace(old, new))


def guard_of(root: Path) -> Guard:
    return Guard(root, Path(tempfile.mkdtemp(dir=root)))


@pytest.fixture(scope="module")
def released(tmp_path_factory: pytest.TempPathFactory) -> Guard:
    root = tmp_path_factory.mktemp("released")
    for folder in ("include/devmat", "capi", "tests/abi"):
        (root / folder).mkdir(parents=True)
    (root / SMALL).write_text(HEADER)
    (root / "include/devmat/devmat.h").write_text('#include "devmat/small.h"\n')
    (root / MAP).write_text("DEVMAT_1 { global: devmat_*; local: *; };\n")
    guard = guard_of(root)
    guard.renew(allow_breaks=True)
    return guard


@pytest.fixture
def root(released: Guard, tmp_path: Path) -> Path:
    return Path(shutil.copytree(released.root, tmp_path / "copy"))


def test_an_unchanged_interface_passes(root: Path, released: Guard) -> None:
    guard = guard_of(root)
    assert guard.breaks() + guard.unpinned() + guard.mismatches(released.stub) + guard.header_faults() == []
    assert guard.now["devmat_options.report"] == "16: void (*)(void*, int64_t)"
    assert "/" not in (root / BASELINE).read_text().replace("</", "").replace("/>", "")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("devmat_count(", "devmat_total(", "1 Removed"),
        ("int32_t axis", "int64_t axis", "devmat_count"),
        ("int32_t axis", "uint32_t axis", "devmat_count"),
        ("int32_t axis, ", "", "devmat_count"),
        ("int64_t* out", "double* out", "devmat_count"),
        ("const devmat_tensor* t", "const devmat_stream* t", "devmat_count"),
        ("const devmat_tensor* t", "devmat_tensor* t", "devmat_count"),
        ("devmat_status devmat_count", "void devmat_count", "devmat_count"),
        ("(*done)(void*)", "(*done)(void*, int32_t)", "devmat_apply"),
        ("typedef int32_t", "typedef int64_t", "devmat_status was int32_t"),
        ("DEVMAT_ERROR 1", "DEVMAT_ERROR 2", "DEVMAT_ERROR was 1, and is now 2"),
        ("#define DEVMAT_ERROR 1\n", "", "DEVMAT_ERROR was removed"),
        ("rows;\n  int32_t columns;", "columns;\n  int32_t rows;", "devmat_options.rows was 8"),
        ("int64_t done", "double done", "devmat_options.report was"),
        ("uint32_t reserved;", "int32_t too_early;", "too_early lies within"),
    ],
)
def test_a_break_fails_and_is_not_renewed(root: Path, old: str, new: str, words: str) -> None:
    before = [(root / name).read_text() for name in (PINS, BASELINE)]
    edit(root, old, new)
    assert words in "\n".join(guard_of(root).renew(allow_breaks=False))
    assert [(root / name).read_text() for name in (PINS, BASELINE)] == before


def test_moving_a_function_to_another_version_is_a_break(root: Path) -> None:
    edit(root, "\n", "\nDEVMAT_2 { global: devmat_count; } DEVMAT_1;\n", MAP)
    assert "devmat_count" in "\n".join(guard_of(root).breaks())


def test_additions_pass_once_they_are_pinned(root: Path) -> None:
    edit(root, *ADDED)
    edit(root, "\n", "\nDEVMAT_2 { global: devmat_added; } DEVMAT_1;\n", MAP)
    edit(root, "VERSION 1", "VERSION 2\n#define DEVMAT_NEW 7")
    edit(root, "reserved;", "reserved;\n  int64_t later;")
    edit(root, "int32_t axis", "int32_t renamed")
    guard = guard_of(root)
    assert guard.breaks() + guard.mismatches(guard.stub) == []
    unpinned = {fault.split()[0] for fault in guard.unpinned()}
    assert unpinned == {"DEVMAT_ABI_VERSION", "DEVMAT_NEW", "sizeof(devmat_options)", "devmat_options.later"}
    assert guard.renew(allow_breaks=False) + guard.unpinned() == []
    assert "name='devmat_added' version='DEVMAT_2'" in (root / BASELINE).read_text()


def test_the_library_must_export_exactly_what_is_declared(root: Path, released: Guard) -> None:
    edit(root, *ADDED)
    edit(root, "VERSION 1", "VERSION 2")
    guard = guard_of(root)
    assert released.mismatches(guard.stub) == ["devmat_added@@DEVMAT_1 is exported, but no header declares it"]
    assert guard.mismatches(released.stub) == [
        "devmat_added@@DEVMAT_1 is declared, but the library does not export it",
        "DEVMAT_ABI_VERSION is 2, but the version script has DEVMAT_1",
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("void devmat_other(int32_t needs_an_include);", "int32_t"),
        ("void devmat_other(void* class);", "-std=c++17"),
        ("void devmat_other();", "-std=c99"),
        ("void devmat_other(void);", "devmat.h does not include other.h"),
    ],
)
def test_a_header_must_stand_alone(root: Path, text: str, words: str) -> None:
    (root / "include/devmat/other.h").write_text(text + "\n")
    assert words in "\n".join(guard_of(root).header_faults())


@pytest.mark.parametrize("field", ["int32_t columns;", "uint32_t reserved;"])
def test_a_struct_may_have_no_padding(root: Path, field: str) -> None:
    edit(root, field, "")
    (only,) = guard_of(root).header_faults()
    assert "padding" in only


def test_a_part_of_the_wrapper_must_stand_alone(root: Path) -> None:
    (root / "include/devmat/cpp").mkdir()
    (root / "include/devmat/cpp/part.hpp").write_text("inline devmat_status fine() { return 0; }\n")
    (root / "include/devmat/devmat.hpp").write_text('#include "devmat/devmat.h"\n#include "devmat/cpp/part.hpp"\n')
    (only,) = guard_of(root).header_faults()
    assert "part.hpp" in only


def test_the_wrapper_must_be_cpp17(root: Path) -> None:
    (root / "include/devmat/devmat.hpp").write_text("template <class T> concept Newer = true;\n")
    assert len(guard_of(root).header_faults()) == 2


@pytest.mark.parametrize(
    "text",
    [
        "enum { DEVMAT_A };",
        "#define DEVMAT_A (1 + 1)",
        "#define DEVMAT_A(x) {x}",
        "void devmat_a(long n);",
        "void devmat_a(double x, ...);",
    ],
)
def test_what_no_binding_could_follow_is_refused(root: Path, text: str) -> None:
    edit(root, "#endif", f"{text}\n#endif")
    with pytest.raises(headers.HeaderError, match=r"small\.h"):
        headers.read(root / "include")


@pytest.mark.parametrize(
    ("old", "new", "files"),
    [("ERROR 1", "ERROR 2", {"sys.rs", "reference.md"}), ("Counts the", "Sums the", {"reference.md"})],
)
def test_generated_files_may_not_drift(root: Path, old: str, new: str, files: set[str]) -> None:
    for path, text in generate.drifted(root).items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    assert generate.drifted(root) == {}
    edit(root, old, new)
    assert files <= {path.name for path in generate.drifted(root)}


def test_the_version_script_keeps_released_versions(root: Path) -> None:
    (root / MAP).write_text(generate.drifted(root)[root / MAP])
    edit(root, *ADDED)
    edit(root, "VERSION 1", "VERSION 2")
    (root / MAP).write_text(generate.drifted(root)[root / MAP])
    guard = guard_of(root)
    assert guard.breaks() + guard.mismatches(guard.stub) + guard.renew(allow_breaks=False) == []
    assert "name='devmat_added' version='DEVMAT_2'" in (root / BASELINE).read_text()


def test_a_plain_operation_is_forwarded_where_no_source_calls_it(root: Path) -> None:
    flip = "devmat_status devmat_flip(const devmat_tensor* x, devmat_stream* stream, devmat_tensor** out);"
    edit(root, "#endif", f"/* Reverses. */\n{flip}\n#endif")
    with pytest.raises(headers.HeaderError, match="declare ops::flip"):
        generate.drifted(root)
    for name, text in {"src/ops/flip.hpp": "Tensor flip(", "bindings/go/flip.go": "C.devmat_flip(x"}.items():
        (root / name).parent.mkdir(parents=True)
        (root / name).write_text(text)
    forwarding = {
        path.suffix for path, text in generate.drifted(root).items() if "generated" in path.name and "flip" in text
    }
    assert forwarding == {".cpp", ".hpp", ".py", ".rs"}
