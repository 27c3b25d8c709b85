#include "group.hpp"

#include "structs.hpp"

using namespace devmat;
using namespace devmat::capi;

namespace {

dist::GroupOptions get_options(const devmat_group_options* given) {
  dist::GroupOptions options;
  if (given == nullptr) return options;
  const devmat_group_options o = get_struct(given, "options");
  if (o.timeout != 0) options.timeout = o.timeout;
  options.try_library = get_flags(o.flags, DEVMAT_GROUP_NO_NCCL) == 0;
  if (o.communicator != nullptr) {
    const devmat_communicator c = get_struct(o.communicator, "communicator");
    options.communicator = {c.rank, c.size, c.context, c.start_sum, c.start_broadcast, c.poll, c.describe, c.release};
  }
  return options;
}

template <class Item, class Convert>
auto get_list(const Item* items, int32_t count, const char* name, Convert convert) {
  if (count < 0) fail(Status::kInvalidArgument, "count is {}; it must be the length of {}", count, name);
  std::vector<decltype(convert(*items))> list;
  // NOLINTNEXTLINE(performance-inefficient-vector-operation): a wild count must not be allocated
  for (int32_t i = 0; i < count; ++i) list.push_back(convert(non_null(items, name)[i]));
  return list;
}

std::vector<Tensor> get_tensors(devmat_tensor* const* tensors, int32_t count) {
  return get_list(tensors, count, "tensors", [](devmat_tensor* t) { return get(t, "an entry of tensors"); });
}

std::vector<Stream*> get_streams(devmat_stream* const* streams, int32_t count) {
  return get_list(streams, streams != nullptr ? count : 0, "streams", [](devmat_stream* s) { return get_optional(s); });
}

}  // namespace

devmat_status devmat_group_create(const devmat_device* devices, int32_t count, const devmat_group_options* options,
                                  devmat_group** out) {
  return guard([&] {
    *non_null(out, "out") = nullptr;
    *out = new devmat_group(get_list(devices, count, "devices", get_device), get_options(options));
  });
}

void devmat_group_release(devmat_group* group) { delete group; }

int32_t devmat_group_rank(const devmat_group* group) { return group != nullptr ? group->value->rank() : 0; }

int32_t devmat_group_size(const devmat_group* group) { return group != nullptr ? group->value->size() : 0; }

int32_t devmat_group_device_count(const devmat_group* group) {
  return group != nullptr ? static_cast<int32_t>(group->value->devices().size()) : 0;
}

devmat_device devmat_group_device(const devmat_group* group, int32_t index) {
  return index >= 0 && index < devmat_group_device_count(group) ? group->value->devices()[index].value() : 0;
}

const char* devmat_group_transport(const devmat_group* group) {
  return group != nullptr ? group->value->transport() : "";
}

devmat_status devmat_group_all_reduce(devmat_group* group, devmat_tensor* const* tensors, int32_t count,
                                      devmat_stream* const* streams) {
  return guard([&] {
    const auto all = get_tensors(tensors, count);  // first, since a wild count of streams reads as many NULLs
    get(group, "group")->all_reduce(all, get_streams(streams, count));
  });
}

devmat_status devmat_group_broadcast(devmat_group* group, devmat_tensor* const* tensors, int32_t count, int32_t root,
                                     devmat_stream* const* streams) {
  return guard([&] {
    const auto all = get_tensors(tensors, count);
    get(group, "group")->broadcast(all, root, get_streams(streams, count));
  });
}

void devmat_group_abort(devmat_group* group) {
  if (group != nullptr) group->value->abort();
}
