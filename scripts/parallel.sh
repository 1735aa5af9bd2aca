#!/usr/bin/env bash
# Runs every shard of a ktour job with GNU parallel, one core each. Run it again after any
# interruption: finished shards return at once, and the others carry on from their checkpoints.
#
#   parallel.sh 16 parts csv.zst list 6x7
#   ktour merge parts/*.csv.zst -o tours.parquet
#
# Options for GNU parallel, such as --jobs or --sshloginfile, go in the variable PARALLEL.
set -euo pipefail

if (($# < 5)); then
    echo "usage: $0 SHARDS FOLDER EXTENSION COMMAND BOARD [FLAG...]" >&2
    exit 2
fi
shards=$1 folder=$2 extension=$3
shift 3
mkdir -p -- "$folder"

# With exec, a signal to this script reaches GNU parallel, which passes it on and lets the shards save.
# --workdir . gives a shard on another machine the same folder as here, where it would start at home.
exec parallel --quote --line-buffer -I '{shard}' --workdir . --termseq TERM,21000,KILL,25 \
    "${KTOUR:-ktour}" "$@" --shard "{shard}/$shards" --threads 1 \
    --checkpoint "$folder/{shard}.checkpoint" --output "$folder/{shard}.$extension" \
    < <(seq 0 $((shards - 1)))
