#!/usr/bin/env bash
#SBATCH --job-name=linkgauge-matrix --nodes=16 --ntasks-per-node=1 --exclusive --time=60
#SBATCH --no-kill --signal=B:TERM@60
# Usage: sbatch [--nodes=N] matrix.sbatch [OPTION...], with linkgauge on PATH
# Every pair of the allocation's nodes. The job outlives a node that fails. A minute before the time limit it saves, and
# prints the command that measures the rest. It ends with status 1 if a link is bad. Options go to `linkgauge matrix`.
[[ " $*" =~ \ --(out|resume) ]] || set -- --out "linkgauge-$SLURM_JOB_ID" "$@"
exec linkgauge matrix --launcher srun "$@"
