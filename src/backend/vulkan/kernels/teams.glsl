// A workgroup as teams of kTeam invocations, each of which takes one part of one row; ops/teams.hpp plans them. Only
// shared memory passes values between members, so no subgroup size is assumed.
layout(constant_id = 5) const int kTeam = 1;

// The last arguments of such a kernel. With `across`, neighbouring invocations take neighbouring rows.
#define TEAM_ARGUMENTS int64_t rows, row_length, parts, span, across

struct Member {
  int64_t row;  // the last one, for a team that has none
  int64_t part;
  int64_t first;  // its elements are first, first + kTeam, ... below `end`
  int64_t end;
  int rank;
  int step;  // from one member's local index to the next
  bool leads;
};

Member join_team(int64_t rows, int64_t row_length, int64_t parts, int64_t span, int64_t across) {
  const int teams = GROUP_SIZE / kTeam;
  Member me;
  me.rank = across != 0 ? local_index() / teams : local_index() % kTeam;
  me.step = across != 0 ? teams : 1;
  const int64_t block = quotient(group_index(), parts);
  const int64_t row = block * teams + (across != 0 ? local_index() % teams : local_index() / kTeam);
  me.row = min(row, rows - 1);
  me.part = group_index() - block * parts;
  me.first = me.part * span + me.rank;
  me.end = row < rows ? min((me.part + 1) * span, row_length) : 0;
  me.leads = row < rows && me.rank == 0;
  return me;
}
#define JOIN_TEAM() join_team(rows, row_length, parts, span, across)
#define FOR_SHARE(i, me) for (int64_t i = me.first; i < me.end; i += kTeam)

// Defines name(me, value), which gives every member the merge of the team's values. All invocations must call it.
#define DEFINE_TEAM_MERGE(name, Value, merge)                                                            \
  shared Value name##_values[GROUP_SIZE];                                                                \
  Value name(Member me, Value value) {                                                                   \
    if (kTeam == 1) return value;                                                                        \
    barrier();                                                                                           \
    name##_values[local_index()] = value;                                                                \
    barrier();                                                                                           \
    for (int width = kTeam / 2; width > 0; width /= 2) {                                                 \
      if (me.rank < width) {                                                                             \
        value = merge(value, name##_values[local_index() + width * me.step]);                            \
        name##_values[local_index()] = value;                                                            \
      }                                                                                                  \
      barrier();                                                                                         \
    }                                                                                                    \
    return name##_values[local_index() - me.rank * me.step];                                             \
  }
