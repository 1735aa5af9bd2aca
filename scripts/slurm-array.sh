#!/usr/bin/env bash
#SBATCH --job-name=ktour
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@90
#
# Runs one shard of a ktour job as a task of a Slurm array. A task that is preempted, killed or
# submitted again carries on from its checkpoint, and one near its time limit requeues itself.
#
#   sbatch --array=0-15 -c 8 --mem=8G slurm-array.sh 16 parts json count 8 --closed
#   ktour merge parts/*.json
#
# The number of shards is an argument, so that --array can name just the missing ones.
set -euo pipefail

if (($# < 5)); then
    echo "usage: sbatch --array=TASKS $0 SHARDS FOLDER EXTENSION COMMAND BOARD [FLAG...]" >&2
    exit 2
fi
shards=$1 folder=$2 extension=$3
shift 3
task=${SLURM_ARRAY_TASK_ID:?submit this with sbatch --array}
mkdir -p -- "$folder"

"${KTOUR:-ktour}" "$@" --shard "$task/$shards" --threads "${SLURM_CPUS_PER_TASK:-1}" --progress \
    --checkpoint "$folder/$task.checkpoint" --output "$folder/$task.$extension" &
worker=$!

save() {
    kill -TERM "$worker" 2>/dev/null || true
    wait "$worker"
}
trap 'save || scontrol requeue "$SLURM_JOB_ID"; exit' USR1
trap 'save; exit' TERM
wait "$worker"
