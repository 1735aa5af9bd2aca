#!/usr/bin/env bash
# Finds the chessboard's extremes over its closed tours, or with `all` over all its tours. Each gets a picture
# and a row of a table. A cell stays empty if its job does not finish within the time limit.
set -euo pipefail
selection=${1:?usage: extremes.sh closed|all [TIME_LIMIT]} limit=${2:-30m}
ktour=${KTOUR:-ktour}
mkdir -p "$(dirname "$0")/extremes/$selection"
cd "$(dirname "$0")/extremes/$selection"

board=(8 --undirected --time-limit "$limit")
if [[ $selection == closed ]]; then board+=(--closed); fi

echo "goal,measure,optimum,tours" >table.csv
# The angles of 180 degrees are left out, since they are the squares without a turn.
for measure in turns crossings angle-{37,53,90,127,143} acute obtuse; do
    for goal in fewest most; do
        job=("${board[@]}" "--$goal" "$measure")
        optimum='' tours=''
        if message=$("$ktour" solve "${job[@]}" -o "$goal-$measure.svg" 2>&1); then
            optimum=${message##* }
            tours=$("$ktour" count "${job[@]}") || true
        else
            echo "$message" >&2
        fi
        echo "$goal,$measure,$optimum,$tours" >>table.csv
    done
done
