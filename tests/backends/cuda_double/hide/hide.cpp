// With LD_AUDIT=libcuda_double_hide.so, the loader finds no library whose path contains DEVMAT_DOUBLE_HIDE: not the
// double's, and not a real one elsewhere on the machine. An auditor would get a second C library, so this uses none.
#include <link.h>

namespace {

const char* hidden = nullptr;

// What follows `prefix` in `text`, or null.
const char* after(const char* text, const char* prefix) {
  for (; *prefix != '\0'; ++prefix, ++text) {
    if (*text != *prefix) return nullptr;
  }
  return text;
}

bool is_hidden(const char* name) {
  if (hidden == nullptr || *hidden == '\0') return false;
  if (*hidden == '^') return after(name, hidden + 1) != nullptr;
  for (; *name != '\0'; ++name) {
    if (after(name, hidden) != nullptr) return true;
  }
  return false;
}

[[gnu::constructor]] void read_environment(int /*argc*/, char** /*argv*/, char** environment) {
  for (; *environment != nullptr && hidden == nullptr; ++environment)
    hidden = after(*environment, "DEVMAT_DOUBLE_HIDE=");
}

}  // namespace

unsigned la_version(unsigned version) { return version; }

char* la_objsearch(const char* name, uintptr_t* /*cookie*/, unsigned /*flag*/) {
  return const_cast<char*>(is_hidden(name) ? "/hidden/by/the/test/double" : name);
}
