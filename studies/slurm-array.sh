#!/usr/bin/env bash
# Usage: sbatch [--array=1-N] slurm-array.sh STUDY.toml FOLDER [SHARDS]
# Each task runs one shard into the shared folder, and the last to end writes the whole report.
# Submit it again, whole or as in --array=3,7, to finish what ran out of time.
#SBATCH --array=1-16
#SBATCH --cpus-per-task=4
#SBATCH --time=08:00:00
set -euo pipefail

# The size of an array that is submitted again says nothing of the number of shards, so the folder's number stands.
shard_count() {
  local lock newest="" last=${SLURM_ARRAY_TASK_MAX:-$SLURM_ARRAY_TASK_ID}
  for lock in "$1"/loadline-store/shard-*-of-*.lock; do
    if [[ $lock -nt $newest ]]; then newest=$lock; fi
  done
  if [[ $newest =~ -of-([0-9]+)\.lock$ ]] && ((BASH_REMATCH[1] >= last)); then
    echo "${BASH_REMATCH[1]}"
  elif ((last <= SLURM_ARRAY_TASK_COUNT)); then
    echo "$SLURM_ARRAY_TASK_COUNT"
  else
    echo 16
  fi
}

exec loadline study "$1" --out "$2" --shard "$SLURM_ARRAY_TASK_ID/${3:-$(shard_count "$2")}" \
  --threads "${SLURM_CPUS_PER_TASK:-1}"
