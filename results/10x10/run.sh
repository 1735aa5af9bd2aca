#!/usr/bin/env bash
# Counts whichever shards of closed 10x10 are missing here, or those of them that are named, and adds
# what each cost to costs.csv. It wants 20 GiB of memory, and 70 GB free in the scratch folder.
set -euo pipefail
scratch=$(realpath "${1:?usage: run.sh SCRATCH_FOLDER [SHARD...]}")
shift
ktour=$(realpath "$(command -v "${KTOUR:-ktour}")")
cd "$(dirname "$0")"

shards=64
wanted=("$@")
(($#)) || mapfile -t wanted < <(seq 0 $((shards - 1)))
for shard in "${wanted[@]}"; do
    [[ -e $shard.json ]] && continue
    cost=$(mktemp)
    /usr/bin/time --output "$cost" --format "$shard,%e,%U,%S,%M" \
        "$ktour" count 10 --closed --undirected --memory 20GiB --scratch "$scratch" \
        --shard "$shard/$shards" -o "$shard.json"
    cat "$cost" >>costs.csv
    rm "$cost"
done
"$ktour" merge ./*.json
