#!/usr/bin/env bash
# Rebuilds the folder of the chessboard's extremes: a picture and a row of a table for each.
set -euo pipefail
cd "$(dirname "$0")/extremes"
ktour=${KTOUR:-ktour}

# The straight angles, of 180 degrees, are the squares without a turn.
echo "goal,measure,optimum,tours" >closed.csv
for measure in angle-{37,53,90,127,143} acute obtuse turns crossings; do
    for goal in fewest most; do
        job=(8 --closed --undirected "--$goal" "$measure" --memory 12GiB)
        "$ktour" solve "${job[@]}" -o "$goal-$measure.svg"
        found=$("$ktour" count "${job[@]}" --format csv | awk -F, 'END { print $5 "," $4 }')
        echo "$goal,$measure,$found" >>closed.csv
    done
done
