#include "backend/vulkan/ops/teams.hpp"

namespace devmat::vulkan {

size_t scratch_bytes(Card& /*card*/, const Loss& loss) { return shares_bytes(loss.rows, loss.width); }

void execute(const Job& job, const ActivationBackward& step) {
  Launch(job, "activation_backward", variant_for(step.dtype), step.derivative)
      .add(step.output, step.upstream, step.kept, step.size, step.probability,
           step.probability < 1 ? 1 / (1 - step.probability) : 0)
      .run_over(step.size);
}

void execute(const Job& job, const Loss& loss) {
  const bool mse = loss.kind == LossKind::kMse;
  Launch launch(job, "loss", variant_for(loss.dtype), loss.kind);
  launch
      .add(loss.scores, loss.gradient, loss.output, loss.target, loss.target_dtype,
           mse ? 2 * loss.scale / static_cast<double>(loss.width) : loss.scale)
      .fault(job, Fault::kLabel);
  run_rows(job, launch, loss.rows, loss.width, mse ? 1 : 3);
}

void execute(const Job& job, const Update& update) {
  Launch(job, "update", variant_for(update.dtype))
      .add(update.value, update.gradient, update.first, update.second, update.gate, job.card.has_float64() ? 8 : 4,
           update.taken, update.size, update.trial)
      .add(update.shrink, update.decay, update.rate, update.beta1, 1 - update.beta1, update.beta2, 1 - update.beta2,
           update.second_correction, update.epsilon)
      .run_over(update.size, 32);
}

}  // namespace devmat::vulkan
