#!/usr/bin/env bash
# Rebuilds the files in this folder. It takes about eight minutes on two cores, and wants 8 GiB of
# memory. The best tours, the magic tours and the long counts are kept, and README.md has their commands.
set -euo pipefail
cd "$(dirname "$0")"
cargo build --release --locked
ktour() { cargo run --release --quiet -- "$@"; }

ktour list 5 -o tours-5x5.csv
ktour list 5 --distinct | ktour draw 5 - -o distinct-5x5.svg
ktour list 6 --closed --distinct --symmetry any | ktour draw 6 - -o symmetric-6x6.svg
ktour count 8 --closed --undirected --by move -o moves-8x8.svg
ktour solve 6 --closed --animate --coordinates -o animated-6x6.svg
ktour tree 5 --without all --split-depth 0,1,2,3,4 --workers 16 -o tree-5x5.html
ktour tree 5 --without all --split-depth 0,3 --workers 16 -o timeline-5x5.svg
ktour trace 5 -o trace-5x5.html
ktour trace 5 --without pruning -o trace-5x5-textbook.html
ktour bench -o bench.json --plot scaling.svg >bench.txt

jobs=(
    "5x5" "5x5 --distinct"
    "6x6" "6x6 --closed --undirected" "6x6 --closed --distinct"
    "7x7" "7x8 --undirected" "7x8 --closed --undirected"
    "8x8 --closed --undirected" "8x8"
    "8x8 --closed --distinct" "8x8 --closed --distinct --symmetry half-turn"
    "9x10 --closed --undirected --symmetry half-turn" "10x10 --closed --distinct --symmetry quarter-turn"
    "8x8 --closed --undirected --require d4-e6"
    "5x40 --closed --undirected" "6x40 --closed --undirected" "7x22 --closed --undirected"
)
kept=$(grep -E '^(9x9,all|(9x10|10x10),undirected closed),' counts.csv)
{
    echo "board,selection,count,engine,threads,seconds,published,source"
    for job in "${jobs[@]}"; do
        read -r board flags <<<"$job"
        read -ra arguments <<<"$job"
        measured=$(ktour count "${arguments[@]}" --memory 8GiB --format csv | tail -n 1 | cut -d, -f1,3-)
        published=$(grep -m 1 ",$board,knight,$flags," ../tests/data/published.csv | cut -d, -f5- || echo ,)
        echo "$measured,$published"
    done
    echo "$kept"
} >counts.csv
