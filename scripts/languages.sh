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
share=$work/prefix/share/devmat
tests=$root/tests/clients/languages
unset LD_LIBRARY_PATH
double=$([ ! -d "$build/cuda_double" ] || echo "$build/cuda_double")

# on_each_machine FUNCTION: calls it with the device that devmat_try_gpu(0) should give.
on_each_machine() {
  CUDA_VISIBLE_DEVICES='' DEVMAT_TEST_EXPECT_GPUS=0 "$1" cpu
  if [ -z "$double" ]; then
    echo "Skipped: this build has no CUDA test double."
    return
  fi
  DEVMAT_DOUBLE_GPUS=2 DEVMAT_TEST_EXPECT_GPUS=2 LD_LIBRARY_PATH=$double "$1" gpu:0
}

with_library() { LD_LIBRARY_PATH=$lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} "$@"; }
run_java() { java -cp "/usr/share/java/jna.jar:$work" "-Djna.library.path=$lib" "$1"; }

binding_tests() {
  run_java BindingTest | sort | diff c.sizes -
  with_library mono BindingTest.exe | sort | diff c.sizes -
  ./binding_test
  echo "The bindings of Java, C# and Fortran passed on $1"
}

short_examples() {
  local language output
  for language in Java C# Fortran ctypes; do
    case $language in
      Java) output=$(run_java Multiply) ;;
      C#) output=$(with_library mono Multiply.exe) ;;
      Fortran) output=$("$work/multiply") ;;
      ctypes) output=$(with_library "$DEVMAT_PYTHON" "$root/examples/ctypes/multiply.py") ;;
    esac
    expect "$output" "found $1"
    expect "$output" "multiplied on $1: [58.0, 64.0, 139.0, 154.0]"
    expect "$output" "refused: matmul: cannot multiply (2, 3) by (2, 3)"
    echo "$language passed on $1"
  done
}

go_package() {
  "$work/go_tests"
  [ ! -f "$work/newer_go_tests" ] || "$work/newer_go_tests"
  [ -f "$work/mlp.safetensors" ] || { echo "Skipped: the Go example needs PyTorch."; return; }
  local output
  output=$("$work/serve" "$work")
  expect "$output" "requests on $1"
  echo "$output"
}

"$DEVMAT_PYTHON" "$root/scripts/abi/drift.py"

javac -Xlint:all,-path -Werror -cp /usr/share/java/jna.jar -d . "$share"/java/devmat/*.java \
  "$root/examples/java/Multiply.java" "$tests/BindingTest.java"
mcs -unsafe -warnaserror -target:library -out:Devmat.dll "$share"/csharp/*.cs
mcs -warnaserror -r:Devmat.dll -out:Multiply.exe "$root/examples/csharp/Multiply.cs"
mcs -unsafe -warnaserror -r:Devmat.dll -out:BindingTest.exe "$tests/BindingTest.cs"
read -ra link < <(pkg-config --libs devmat-rpath)
fortran() { gfortran -std=f2018 -Wall -Werror -fcheck=all,no-array-temps "$@"; }
fortran -c "$share"/fortran/{devmat_c,devmat}.f90
fortran "$root/examples/fortran/multiply.f90" devmat_c.o devmat.o "${link[@]}" -o multiply
fortran "$tests/binding_test.f90" devmat_c.o devmat.o "${link[@]}" -o binding_test

# Each struct's name and size, from the C compiler.
{
  echo '#include <devmat/devmat.h>'
  echo '#include <stdio.h>'
  echo 'int main(void) {'
  sed -nE 's/^typedef struct (devmat_\w+) \{.*/printf("\1 %zu\\n", sizeof(\1));/p' prefix/include/devmat/*.h |
    grep -v devmat_mpi_
  echo '}'
} | cc -xc -Iprefix/include -o sizes -
./sizes | sort >c.sizes
expect "$(cat c.sizes)" devmat_save_options
awk '/type, bind/ { name = $NF } /:: struct_size =/ { print name, $NF }' "$share/fortran/devmat_c.f90" | sort | diff c.sizes -
on_each_machine short_examples
on_each_machine binding_tests

cd "$root/bindings/go"
# Go's cache does not notice a change in the headers or the library, but it does notice this new path.
export CGO_CFLAGS="-O1 -I$work/prefix/include"
go vet ./...
go test -c -o "$work/go_tests" .
if [ -x "$root/build/go/bin/go" ]; then
  CC=cc CGO_ENABLED=1 GOEXPERIMENT=cgocheck2 "$root/build/go/bin/go" test -c -o "$work/newer_go_tests" .
else
  echo "Skipped: Go 1.21 or later, for WrapSlice, comes through micromamba."
fi
go build -o "$work/serve" ./examples/serve
if "$DEVMAT_PYTHON" -c 'import importlib.util as u; exit(not u.find_spec("torch"))'; then
  "$DEVMAT_PYTHON" examples/serve/make_model.py "$work"
fi
on_each_machine go_package

"$root/bindings/rust/check.sh" "$work/prefix" ${double:+"$double"}
