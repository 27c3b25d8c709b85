#version 460
// Variants: float32 float64 integer
#include "common.glsl"

// A merge sort in which each candidate finds its own place, and a run keeps only its best k. The first pass sorts runs
// of kFirstRun elements; each later one joins runs in pairs; the last writes the results.
CONSTANT(0, kType);
CONSTANT(1, kMerges);
ARGUMENTS {
  Loop starts;
  int64_t dtype, smallest, row_length, k, value_stride, index_stride;
  int64_t run;  // the elements that one run of `from` stands for
  int64_t from, from_pitch, to, to_pitch;  // candidates, and how many a row has room for; `to` is 0 at the end
};
DEFINE_LOCATE(locate, starts)

const int kFirstRun = 32;

// core/commands/top_k.hpp's.
struct Candidate {
  uint64_t key;
  int64_t index;
};

bool precedes(Candidate a, Candidate b) { return a.key > b.key || (a.key == b.key && a.index < b.index); }

uint64_t rank_key(T x) {
#ifdef INTEGER
  const uint64_t key = uint64_t(x) ^ (unsigned_work ? 0 : uint64_t(1) << 63);
#else
  const uint64_t key = is_nan(x) ? ~WORD(0) : to_word(x) > kSign ? ~to_word(x) : to_word(x) | kSign;
#endif
  return smallest != 0 ? ~key : key;
}

Candidate load_candidate(int64_t row, int64_t place) {
  const int64_t at = from + (row * from_pitch + place) * 16;
  return Candidate(load64(at), int64_t(load64(at + 8)));
}

// Gives a candidate its place in run `number`, which stands for `length` elements.
void put(int64_t row, int64_t number, int64_t length, int64_t place, Candidate candidate) {
  if (place >= k) return;
  if (to != 0) {
    const int64_t at = to + (row * to_pitch + number * min(length, k) + place) * 16;
    store_bits(at, 8, candidate.key);
    store_bits(at + 8, 8, uint64_t(candidate.index));
    return;
  }
  const i64vec4 at = locate(row);
  const int size = size_of(TYPE(kType, dtype));
  if (at[0] != 0) store_bits(at[0] + place * value_stride, size, load_bits(at[2] + candidate.index * size, size));
  if (at[1] != 0) store_bits(at[1] + place * index_stride, 8, uint64_t(candidate.index));
}

shared uint64_t keys[GROUP_SIZE];

void sort_first_runs(int64_t item) {
  const int64_t padded = divide_up(row_length, kFirstRun) * kFirstRun;
  const int64_t row = quotient(item, padded);
  const int64_t index = item - row * padded;
  const bool present = row < starts.size && index < row_length;
  const Type type = TYPE(kType, dtype);
  uint64_t key = 0;
  if (present) key = rank_key(load(locate(row)[2] + index * size_of(type), type));
  keys[local_index()] = key;
  barrier();
  const int own = local_index() % kFirstRun;
  int place = 0;
  for (int other = 0; other < kFirstRun; ++other) {
    const uint64_t other_key = keys[local_index() - own + other];
    place += int(other_key > key || (other_key == key && other < own));
  }
  if (present) put(row, index >> findLSB(kFirstRun), kFirstRun, place, Candidate(key, index));
}

int64_t kept_in(int64_t number) { return clamp(row_length - number * run, 0, min(run, k)); }

void merge_runs(int64_t item) {
  const int64_t row = quotient(item, from_pitch);
  const int64_t slot = item - row * from_pitch;
  const int64_t number = quotient(slot, min(run, k));
  const int64_t own = slot - number * min(run, k);
  if (row >= starts.size || own >= kept_in(number)) return;
  const Candidate candidate = load_candidate(row, slot);
  const int64_t partner = (number ^ 1) * min(run, k);
  int64_t low = 0;
  for (int64_t high = kept_in(number ^ 1); low < high;) {
    const int64_t middle = (low + high) >> 1;
    if (precedes(load_candidate(row, partner + middle), candidate)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  put(row, number >> 1, 2 * run, own + low, candidate);
}

void main() {
  work_as(dtype);
  const int64_t item = global_index();
  if (kMerges != 0) {
    merge_runs(item);
  } else {
    sort_first_runs(item);
  }
}
