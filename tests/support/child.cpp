#include "support/child.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

namespace devmat::test {

int run_as_child(const std::function<void()>& body) {
  constexpr unsigned kSecondsAllowed = 120;
  alarm(kSecondsAllowed);
  try {
    body();
  } catch (const std::exception& error) {
    ADD_FAILURE() << error.what();
  }
  fflush(stdout);
  return testing::Test::HasFailure() ? 1 : 0;
}

int status_of(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

int status_of_forked(const std::function<void()>& body) {
  fflush(stdout);
  const pid_t child = fork();
  if (child == 0) _exit(run_as_child(body));
  return child > 0 ? status_of(child) : -1;
}

void in_forked_child(const std::function<void()>& body) {
  EXPECT_EQ(status_of_forked(body), 0) << "in the forked child";
}

}  // namespace devmat::test
