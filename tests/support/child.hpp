#pragma once

#include <sys/types.h>

#include <functional>

namespace devmat::test {

// Runs `body`, and returns the exit code of a child that exists to do so. A hang ends the process.
int run_as_child(const std::function<void()>& body);

// Waits for the child, and returns its status as waitpid() gives it.
int status_of(pid_t child);

// Runs `body` in a forked child, and returns its status.
int status_of_forked(const std::function<void()>& body);

// The same, but fails if the child does.
void in_forked_child(const std::function<void()>& body);

}  // namespace devmat::test
