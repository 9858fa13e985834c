#!/usr/bin/env bash
#SBATCH --job-name=linkgauge-pair --nodes=2 --ntasks-per-node=1 --exclusive --time=30
# Usage: sbatch pair.sbatch [OPTION...], with linkgauge on PATH
# Latency and bandwidth between two nodes. Each fork is one job step. Options go to `linkgauge run`.
[[ " $*" =~ \ --(pattern|profile) ]] || set -- --pattern pingpong,unidirectional "$@"
[[ " $*" =~ \ --out ]] || set -- --out "linkgauge-$SLURM_JOB_ID" "$@"
exec linkgauge run --launcher srun "$@"
