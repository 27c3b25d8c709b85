// Loaded at run time, so that a thread's first use of the variable takes its storage from the heap.
extern "C" [[gnu::visibility("default")]] int* thread_local_address() {
  static thread_local int value = 0;
  return &value;
}
