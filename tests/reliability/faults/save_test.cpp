// A save is killed, or finds the disk full, at each of its calls to the system in turn.
#include <csignal>
#include <filesystem>

#include "reliability/faults/injection.hpp"
#include "support/child.hpp"
#include "support/files.hpp"
#include "support/support.hpp"

namespace devmat::test {
namespace {

// The file's name, and whether the file system has unnamed files.
class InterruptedSave : public testing::TestWithParam<std::tuple<std::string, bool>> {
 protected:
  // Only children use the library, so that this process has no threads to lose in a fork.
  void SetUp() override {
    in_forked_child([&] { save_with(Trouble::kNone, 0); });
    whole_ = folder_.read(name_);
  }

  void save_with(Trouble trouble, int64_t nth) const {
    if (!unnamed_files_) refuse_unnamed_files();
    const Tensor t = arange(0, 100, 1, DType::float32, cpu());
    static const nn::Model model = nn::Linear(5, 5);  // each new one would have other values
    const Trainer trainer({.max_epochs = 1});
    const std::string path = folder_ / name_;
    const Injection injection(trouble, nth);
    if (name_ == "t.npy") return save(path, t);
    if (name_ == "checkpoint") return trainer.save(model, path);
    save_named(path, {{"a", t}, {"b", t}}, {{}, name_ == "deflated.npz", {}});
  }

  const std::string name_ = std::get<0>(GetParam());
  const bool unnamed_files_ = std::get<1>(GetParam());
  const ScratchFolder folder_;
  std::string whole_;
};

INSTANTIATE_TEST_SUITE_P(Of, InterruptedSave,
                         testing::Combine(testing::Values("t.npy", "t.npz", "deflated.npz", "t.safetensors",
                                                          "checkpoint"),
                                          testing::Bool()));

TEST_P(InterruptedSave, AKillLeavesTheEarlierFileOrTheWholeNewOne) {
  std::string versions;
  for (int64_t nth = 1;; ++nth) {
    folder_.write(name_, "earlier");
    const int status = status_of_forked([&] { save_with(Trouble::kKill, nth); });
    if (status == 0) break;
    ASSERT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) << nth;
    const std::string found = folder_.read(name_);
    versions += found == "earlier" ? 'e' : found == whole_ ? 'w' : '?';
  }
  EXPECT_THAT(versions, testing::MatchesRegex("e{5,}w"));
  for (const std::string& name : folder_.names()) {
    if (name != name_) {
      EXPECT_THAT(name, testing::MatchesRegex(R"(\.devmat-.*\.tmp)"));
    }
  }
}

TEST_P(InterruptedSave, AFullDiskIsAStatusAndLeavesOnlyTheEarlierFile) {
  in_forked_child([&] {
    int refusals = 0;
    for (int64_t nth = 1; nth == 1 || has_struck(); ++nth) {
      folder_.write(name_, "earlier");
      const bool refused =
          fails([&] { save_with(Trouble::kFullDisk, nth); }, DEVMAT_ERROR_IO, {name_, "No space left"});
      refusals += refused ? 1 : 0;
      EXPECT_EQ(folder_.read(name_), refused ? "earlier" : whole_) << nth;
      EXPECT_THAT(folder_.names(), testing::ElementsAre(name_)) << nth;
    }
    EXPECT_GE(refusals, 4);
  });
}

}  // namespace
}  // namespace devmat::test
