// A device runs all its work in the order of the calls, so a stream never has to wait for another of the same device.
#include "backend/vulkan/stream.hpp"

#include "backend/vulkan/ops/execute.hpp"
#include "core/error.hpp"
#include "core/streams/graph.hpp"

namespace devmat::vulkan {
namespace {

void run_command(Card& card, const Command& command, const Resources& resources) {
  const Job job{card, resources};
  std::visit(
      [&](const auto& which) {
        if constexpr (Executable<decltype(which)>) {
          execute(job, which);
        } else {
          fail(Status::kInternal, "{} was given a command that it does not run", card.device());
        }
      },
      command);
}

class VulkanEvent final : public Event {
 public:
  explicit VulkanEvent(Card& card) noexcept : Event(card), card_(card) {}
  ~VulkanEvent() override {
    if (query_ != VK_NULL_HANDLE) card_.keep_query(query_);
  }

  void record(bool timed) {
    if (timed && card_.physical().timestamp_bits > 0) card_.queue().write_timestamp(query_ = card_.take_query());
    batch_ = card_.queue().last_batch();
  }

  bool done() override { return card_.queue().has_ended(batch_); }

  double seconds_since(Event& start) override {
    const uint32_t bits = card_.physical().timestamp_bits;
    if (bits == 0) fail(Status::kUnsupported, "{} has no clock; time it on the host instead", card_.device());
    // The counter may wrap, and the start may be the later of the two.
    const auto ticks =
        static_cast<int64_t>((time() - static_cast<VulkanEvent&>(start).time()) << (64 - bits)) >> (64 - bits);
    return static_cast<double>(ticks) * card_.physical().properties.limits.timestampPeriod * 1e-9;
  }

 private:
  void block() override { card_.queue().wait_for(batch_); }

  uint64_t time() const {
    Context& context = card_.context();
    uint64_t ticks = 0;
    DEVMAT_VK(context, vkGetQueryPoolResults, context.handle(), query_, 0, 1, sizeof(ticks), &ticks, sizeof(ticks),
              VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    return ticks;
  }

  Card& card_;
  uint64_t batch_ = 0;
  VkQueryPool query_ = VK_NULL_HANDLE;
};

// Recording a command into a batch costs little beside checking it, which a replay skips.
class VulkanGraph final : public Graph {
 public:
  VulkanGraph(Card& card, Recording recording) noexcept : Graph(card, std::move(recording)), card_(card) {}

  void launch(Stream& /*stream*/) override {
    for (const Command& command : recording().commands()) run_command(card_, command, recording().resources());
  }

 private:
  Card& card_;
};

class VulkanStream final : public Stream {
 public:
  explicit VulkanStream(Card& card) noexcept : Stream(card, Kind::kOwn), card_(card) {}

  void* native_handle() const noexcept override { return nullptr; }

 private:
  void run(const Command& command, const Resources& resources) override { run_command(card_, command, resources); }
  Ref<Event> record(bool timed) override {
    Ref<VulkanEvent> event = make_ref<VulkanEvent>(card_);
    event->record(timed);
    return event;
  }
  void queue_wait(Event& /*event*/) override {}
  bool query() override { return card_.queue().has_ended(card_.queue().last_batch()); }
  void block() override { card_.block(); }
  Ref<Graph> compile(Recording recording) override { return make_ref<VulkanGraph>(card_, std::move(recording)); }

  Card& card_;
};

}  // namespace

Ref<Stream> make_stream(Card& card) { return make_ref<VulkanStream>(card); }

}  // namespace devmat::vulkan
