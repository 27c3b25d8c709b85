// The C++17 wrapper: ownership by RAII, failures as devmat::Error. It is header-only, and calls only the C interface.
#pragma once

#include "devmat/cpp/device.hpp"
#include "devmat/cpp/dlpack.hpp"
#include "devmat/cpp/dtype.hpp"
#include "devmat/cpp/elementwise.hpp"
#include "devmat/cpp/error.hpp"
#include "devmat/cpp/file.hpp"
#include "devmat/cpp/gather.hpp"
#include "devmat/cpp/group.hpp"
#include "devmat/cpp/linear.hpp"
#include "devmat/cpp/matmul.hpp"
#include "devmat/cpp/print.hpp"
#include "devmat/cpp/reduce.hpp"
#include "devmat/cpp/sequence.hpp"
#include "devmat/cpp/stream.hpp"
#include "devmat/cpp/tensor.hpp"
