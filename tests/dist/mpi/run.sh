#!/usr/bin/env bash
# run.sh COMMAND...: keeps the command's MPI jobs on this machine, over shared memory.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

export DEVMAT_DOUBLE_NCCL_FOLDER=$folder DEVMAT_NUM_THREADS=1 TMPDIR=$folder
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
export OMPI_MCA_btl_vader_backing_directory=$folder OMPI_MCA_plm=isolated OMPI_MCA_oob_tcp_if_include=lo
# Containers run as root, and may have fewer cores than ranks.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_hwloc_base_binding_policy=none
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
# Open MPI does not free all that it allocates.
export ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}detect_leaks=0
"$@"
