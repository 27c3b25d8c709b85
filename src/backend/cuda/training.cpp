#include "backend/cuda/kernels/training.hpp"

#include "backend/cuda/execute.hpp"

namespace devmat::cuda {
namespace {

template <class RowCommand>
void launch_rows(CudaStream& stream, const char* kernel, const RowCommand& command) {
  stream.launch(kernel, stream.blocks_for(command.rows, kTrainingRowsPerBlock), kTrainingThreads, command);
}

template <class FlatCommand>
void launch_elements(CudaStream& stream, const char* kernel, const FlatCommand& command) {
  stream.launch(kernel, stream.blocks_for(command.size, 2 * kTrainingThreads), kTrainingThreads, command);
}

}  // namespace

void execute(CudaStream& stream, const Chain& chain) { launch_elements(stream, "chain_rule", chain); }

void execute(CudaStream& stream, const LayerNorm& norm) { launch_rows(stream, "layer_norm", norm); }

void execute(CudaStream& stream, const LayerNormBackward& norm) { launch_rows(stream, "layer_norm_backward", norm); }

void execute(CudaStream& stream, const Loss& loss) {
  Loss watched = loss;
  watched.fault = stream.fault();
  launch_rows(stream, "loss_rows", watched);
}

void execute(CudaStream& stream, const Update& update) { launch_elements(stream, "update_parameter", update); }

}  // namespace devmat::cuda
