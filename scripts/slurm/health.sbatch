#!/usr/bin/env bash
#SBATCH --job-name=linkgauge-health --nodes=8 --ntasks-per-node=1 --exclusive --time=10 --no-kill
# Usage: sbatch [--nodes=N] health.sbatch [--drain] [OPTION...], with linkgauge on PATH
#    or: bash health.sbatch [--drain] --from RESULT
# Checks the allocation's nodes with the health profile, or takes a stored result, and prints the scontrol command that
# drains each node which is blamed by itself. Only --drain runs them. Options go to `linkgauge matrix`.
set -uo pipefail
drain=false
if [[ ${1:-} == --drain ]]; then
  drain=true
  shift
fi

status=0
if [[ ${1:-} == --from && $# == 2 ]]; then
  result=$2
else
  result=linkgauge-${SLURM_JOB_ID:?submit this with sbatch, or give --from RESULT}
  linkgauge matrix --profile health --launcher srun --out "$result" "$@" || status=$?
  ((status != 2)) || exit 2
fi

hosts=$(linkgauge export --format drain -- "$result") || exit
while IFS= read -r host; do
  [[ -n $host ]] || continue
  ((status)) || status=1
  # To scontrol, ALL and a list such as n[1-9] or a,b are many nodes.
  if [[ ! $host =~ ^[[:alnum:]][[:alnum:]._-]*$ || ${host^^} == ALL ]]; then
    echo "health.sbatch: '$host' is not the name of one node, so it is left alone" >&2
    continue
  fi
  command=(scontrol update "NodeName=$host" State=DRAIN "Reason=Linkgauge: see $(realpath -- "$result")")
  echo "${command[*]:0:4} ${command[4]@Q}"
  if $drain; then
    "${command[@]}" || status=3
  fi
done <<<"$hosts"
exit "$status"
