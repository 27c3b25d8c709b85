#!/usr/bin/env bash
# Installs a build outside the checkout, then builds and runs every other language's code against that install, on
# the CPU and on the test double. Run it through ./dev, which installs the tools.
#   languages.sh BUILD_FOLDER
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=$(cd "$1" && pwd)
# shellcheck source=scripts/expect.sh
source "$root/scripts/expect.sh"
enter_scratch_folder
cmake --install "$build" --prefix "$work/prefix" --component Unspecified >/dev/null
package=$(find "$work/prefix" -name devmat.pc)
export PKG_CONFIG_PATH=${package%/*}
lib=${PKG_CONFIG_PATH%/*}
double=$([ ! -d "$build/cuda_double" ] || echo "$build/cuda_double")

# on_each_machine FUNCTION: calls it with the device that devmat_try_gpu(0) should give.
on_each_machine() {
  CUDA_VISIBLE_DEVICES='' DEVMAT_TEST_EXPECT_GPUS=0 LD_LIBRARY_PATH=$lib "$1" cpu
  if [ -z "$double" ]; then
    echo "Skipped: this build has no CUDA test double."
    return
  fi
  DEVMAT_DOUBLE_GPUS=2 DEVMAT_TEST_EXPECT_GPUS=2 LD_LIBRARY_PATH=$double:$lib "$1" gpu:0
}

short_examples() {
  local language output
  for language in Java Fortran ctypes; do
    case $language in
      Java) output=$(java -cp "/usr/share/java/jna.jar:$work" Multiply) ;;
      Fortran) output=$("$work/multiply") ;;
      ctypes) output=$("$DEVMAT_PYTHON" "$root/examples/ctypes/multiply.py") ;;
    esac
    expect "$output" "found $1"
    expect "$output" "multiplied on $1: [58.0, 64.0, 139.0, 154.0]"
    expect "$output" "refused: matmul: cannot multiply (2, 3) by (2, 3)"
    echo "$language passed on $1"
  done
}

go_package() {
  "$work/go_tests"
  [ -f "$work/mlp.safetensors" ] || { echo "Skipped: the Go example needs PyTorch."; return; }
  local output
  output=$("$work/serve" "$work")
  expect "$output" "requests on $1"
  echo "$output"
}

"$DEVMAT_PYTHON" "$root/scripts/abi/drift.py"

javac -Xlint:all,-path -Werror -cp /usr/share/java/jna.jar -d "$work" "$root/examples/java/Multiply.java"
read -ra link < <(pkg-config --libs devmat)
gfortran -std=f2018 -Wall -Werror -J "$work" "$root/examples/fortran/multiply.f90" "${link[@]}" -o "$work/multiply"
on_each_machine short_examples

cd "$root/bindings/go"
# Go's cache does not notice a change in the headers or the library, but it does notice this new path.
export CGO_CFLAGS="-O1 -I$work/prefix/include"
go vet ./...
go test -c -o "$work/go_tests" .
go build -o "$work/serve" ./examples/serve
if "$DEVMAT_PYTHON" -c 'import importlib.util as u; exit(not u.find_spec("torch"))'; then
  "$DEVMAT_PYTHON" examples/serve/make_model.py "$work"
fi
on_each_machine go_package

"$root/bindings/rust/check.sh" "$work/prefix" ${double:+"$double"}
