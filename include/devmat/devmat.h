/* The whole C interface. base.h states the rules that every function follows. */
#ifndef DEVMAT_DEVMAT_H
#define DEVMAT_DEVMAT_H

#include "devmat/base.h"
#include "devmat/device.h"
#include "devmat/dlpack.h"
#include "devmat/dtype.h"
#include "devmat/elementwise.h"
#include "devmat/file.h"
#include "devmat/gather.h"
#include "devmat/graph.h"
#include "devmat/group.h"
#include "devmat/linear.h"
#include "devmat/matmul.h"
#include "devmat/memory.h"
#include "devmat/model.h"
#include "devmat/packed.h"
#include "devmat/plan.h"
#include "devmat/print.h"
#include "devmat/reduce.h"
#include "devmat/sequence.h"
#include "devmat/stream.h"
#include "devmat/tensor.h"
#include "devmat/trainer.h"
#include "devmat/training.h"
#include "devmat/transfer.h"
#include "devmat/transformer.h"
#include "devmat/view.h"

#endif
