#!/usr/bin/env bash
# Counts one term of a sequence, and adds it to costs.csv with its forecast and its cost. Further flags,
# such as --other-order, go to ktour. It then writes the sequence's b-file from costs.csv.
set -euo pipefail
sequence=${1:?usage: term.sh SEQUENCE N [FLAG...]}
n=${2:?usage: term.sh SEQUENCE N [FLAG...]}
shift 2
ktour=$(realpath "$(command -v "${KTOUR:-ktour}")")
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

square_sums() {
    awk -v n="$n" 'BEGIN {
        for (a = 1; a <= n; a++) for (b = a + 1; b <= n; b++) if (int(sqrt(a + b)) ^ 2 == a + b) print "v" a, "v" b
    }' >"$scratch/sums.txt"
}

case $sequence in
A158651) job=("$n" --piece king) ;;
A272445) job=("$n" --piece king --start "0,0" --end "$((n - 1)),$((n - 1))") ;;
A071983) square_sums && job=("$scratch/sums.txt" --graph --undirected) ;;
A071984) square_sums && job=("$scratch/sums.txt" --graph --undirected --closed) ;;
A392000) job=("$n" --closed --undirected) ;;
*) echo "there is no job for $sequence" >&2 && exit 2 ;;
esac
job=(count "${job[@]}" --scratch "$scratch" "$@")

forecast=$("$ktour" "${job[@]}" --estimate --format json | python3 -c '
import json, sys
estimate = json.load(sys.stdin)
print(round(estimate["seconds"], 1), round(estimate["bytes_of_memory"] / 1024), sep=",")')
count=$(/usr/bin/time --output "$scratch/cost" --format %e,%M "$ktour" "${job[@]}")
echo "$sequence,$n,$*,$count,$forecast,$(<"$scratch/cost")" | tee -a costs.csv

# A392000 is a table, whose terms are named by their boards.
if [[ $sequence != A392000 ]]; then
    awk -F, -v sequence="$sequence" '$1 == sequence { print $2, $4 }' costs.csv | sort -n | uniq >"b${sequence#A}.txt"
fi
