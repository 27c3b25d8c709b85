#!/usr/bin/env bash
# gpu-bundle.sh BUILD BUNDLE: builds what a machine with a GPU needs, and copies it into one folder that can be moved
# (docs/gpu-testing.md). Run it through ./dev, which configures the build.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/expect.sh
source scripts/expect.sh
build=$1
bundle=$2
most_bytes=48000000
images=${DEVMAT_FASHION_MNIST:-/usr/share/datasets/fashion-mnist}/t10k-images-idx3-ubyte.gz

[ -f "$images" ] || fail "there is no $images. Install dataset-fashion-mnist, or name its folder in DEVMAT_FASHION_MNIST."
[ -f "$build/tests/packaging/gpu_bundle/all.cu" ] || fail "the bundle needs Linux and a CUDA compiler"
cmake --build "$build" --parallel "$(nproc)" --target gpu_bundle

# The programs find the library by a relative path, so the folders are as in the build.
rm -rf "$bundle"
mkdir -p "$bundle"/{bin,lib,python/devmat/bin,bench,data,tests,bindings/python/tests}
cp "$build"/bin/{devmat,main_job,one_rank_group,bench_gpu,example_own_kernel} \
  "$build"/bin/{conformance,cuda,dist,process,reliability}_test "$bundle/bin"
[ ! -f "$build/bin/vulkan_test" ] || cp "$build"/bin/{bench_vulkan,vulkan_test} "$bundle/bin"
cp "$build/tests/packaging/gpu_bundle/libdevmat.so.1" "$bundle/lib"
cp -r "$build/cuda_double" "$bundle"
cp "$build"/python/devmat/_core.*.so bindings/python/devmat/{*.py,*.pyi,py.typed} "$bundle/python/devmat"
ln -s ../../../bin/devmat "$bundle/python/devmat/bin"
strip --strip-unneeded "$bundle"/{bin/*,lib/*,cuda_double/*,python/devmat/*.so}

cp -r tests/data "$bundle/tests"
cp -r bindings/python/tests "$bundle/bindings/python"
find "$bundle" -name __pycache__ -prune -exec rm -r {} +
cp bench/experiments/log_beside_pytorch.py "$bundle/bench"
cp tests/packaging/gpu_bundle/{run,steps.sh} pyproject.toml LICENSE "$bundle"
gzip -dc "$images" >"$bundle/data/fashion-mnist-images-idx3-ubyte"
licence=/usr/share/doc/dataset-fashion-mnist/copyright
[ ! -f $licence ] || cp $licence "$bundle/data/fashion-mnist-copyright"
echo "$("$bundle/bin/devmat" --version), $(git describe --always --dirty 2>/dev/null || echo "no commit")" >"$bundle/VERSION"

bytes=$(du -sb "$bundle" | cut -f1)
[ "$bytes" -lt $most_bytes ] || fail "$bundle has $bytes bytes, and must stay under $most_bytes"
echo "$bundle has $((bytes / 1000000)) MB. Copy it to a machine with a GPU, and start its script run."
