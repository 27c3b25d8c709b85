#include <algorithm>

#include "backend/cpu/ops/execute.hpp"
#include "backend/cpu/ops/walk.hpp"

namespace devmat::cpu {
namespace {

template <class Word>
void fill_words(const Loop<1>& loop, uint64_t bits) {
  const auto word = static_cast<Word>(bits);
  const int64_t stride = loop.strides[0][loop.ndim - 1];
  walk(loop, (512 << 10) / sizeof(Word), [&](const int64_t(&at)[1], int64_t count) {
    Word* to = static_cast<Word*>(loop.data[0]) + at[0];
    if (stride == 1) {
      std::fill_n(to, count, word);
    } else {
      for (int64_t i = 0; i < count; ++i) to[i * stride] = word;
    }
  });
}

}  // namespace

void execute(const Fill& fill) {
  visit_word(fill.item_size, [&]<class Word>(Word) { fill_words<Word>(fill.loop, fill.bits); });
}

}  // namespace devmat::cpu
