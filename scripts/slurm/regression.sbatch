#!/usr/bin/env bash
#SBATCH --job-name=linkgauge-regression --nodes=2 --ntasks-per-node=1 --exclusive --time=60
# Usage: sbatch --nodelist=A,B regression.sbatch BASE [OPTION...], with linkgauge on PATH
# Measures two nodes, and ends with status 1 if they are slower than in the result BASE. Options go to `linkgauge run`,
# and should be those that made BASE, without --out. Make both with `--profile regression`.
set -euo pipefail
base=${1:?usage: sbatch regression.sbatch BASE [OPTION...]}
out=linkgauge-$SLURM_JOB_ID
linkgauge run --launcher srun --out "$out" "${@:2}"
linkgauge compare "$base" "$out"
