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
# Slurm limits the ids of an array, by default to 1000. KTOUR_OFFSET is added to each to give its shard.
set -euo pipefail

if (($# < 5)); then
    echo "usage: sbatch --array=TASKS $0 SHARDS FOLDER EXTENSION COMMAND BOARD [FLAG...]" >&2
    exit 2
fi
shards=$1 folder=$2 extension=$3
shift 3
task=${SLURM_ARRAY_TASK_ID:?submit this with sbatch --array}
shard=$((task + ${KTOUR_OFFSET:-0}))
checkpoint=$folder/$shard.checkpoint
mkdir -p -- "$folder"

saved() { cksum 2>/dev/null <"$checkpoint" || true; }
saved_before=$(saved)

"${KTOUR:-ktour}" "$@" --shard "$shard/$shards" --threads "${SLURM_CPUS_PER_TASK:-1}" --progress \
    --checkpoint "$checkpoint" --output "$folder/$shard.$extension" &
worker=$!

save() {
    kill -TERM "$worker" 2>/dev/null || true
    wait "$worker"
}
requeue() {
    local status=0
    save || status=$?
    # It finished, or failed for a reason of its own, just in time.
    if ((status != 143)); then exit "$status"; fi
    if [[ $(saved) == "$saved_before" ]]; then
        echo "shard $shard saved nothing in its time, and would never finish: give it a longer --time" >&2
        exit 3
    fi
    # One task has the id of the whole array as its own job id, so the task must be named.
    scontrol requeue "${SLURM_ARRAY_JOB_ID}_$task"
    exit
}
trap requeue USR1
trap 'save; exit' TERM
wait "$worker"
