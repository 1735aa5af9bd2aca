#!/usr/bin/env bash
# Runs the shipped scripts under GNU parallel and a one-node Slurm on the loopback interface,
# kills a task under each, and compares the merged results with an unsharded run.
# Usage: schedulers.sh KTOUR (as root, which slurmd needs)
set -euo pipefail

# Slurm runs as root and signals whole trees of processes. In a PID namespace it can reach only
# those of this check, and none of them outlives it.
if (($$ != 1)); then
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    cp "$1" "$scratch/ktour"
    timeout --signal=KILL 400 unshare --pid --mount-proc --kill-child setsid "$0" "$scratch" </dev/null && exit
    tail -n 20 "$scratch"/*.log "$scratch"/*.out
    exit 1
fi

trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
scripts=$(realpath "$(dirname "$0")/../scripts")
scratch=$1
export KTOUR=$scratch/ktour SLURM_CONF=$scratch/slurm.conf
cd "$scratch"

await() {
    local deadline=$((SECONDS + 60))
    while ((SECONDS < deadline)); do
        if "$@" >/dev/null 2>&1; then return; fi
        sleep 0.05
    done
    echo "timed out waiting for: $*" >&2
    return 1
}
node_is_idle() { [[ $(sinfo --noheader --format=%t) == idle ]]; }
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }
task_is_requeued() { scontrol show job "$1" | grep -q 'JobState=PENDING'; }
kill_shard() {
    await test -e "$1"
    pkill -KILL --full "^$KTOUR .*--checkpoint $1 "
}

echo "GNU parallel"
job=(list 6 --checkpoint-interval 10ms)
"$scripts/parallel.sh" 3 "a folder" csv.zst "${job[@]}" 2>parallel.log &
kill_shard "a folder/1.checkpoint"
if wait $!; then echo "the killed shard went unnoticed" >&2 && exit 1; fi
"$scripts/parallel.sh" 3 "a folder" csv.zst "${job[@]}" 2>>parallel.log
cmp <("$KTOUR" merge "a folder"/*.csv.zst) <("$KTOUR" list 6)

echo "GNU parallel, stopped by a signal"
"$scripts/parallel.sh" 2 stopped json count 7 --engine search 2>>parallel.log &
await test -e stopped/0.checkpoint
kill -TERM $!
wait $! || true
no_shard_runs() { ! pgrep --full "^$KTOUR "; }
await no_shard_runs
[[ ! -e stopped/0.checkpoint.lock ]]

echo "GNU parallel, on another machine"
# Stands in for ssh, which runs its command in the home folder and sets SHELL. Without SHELL,
# GNU parallel runs nothing there and reports success.
cat >remote-shell <<'SHELL'
#!/bin/sh
while [ "$1" != -- ]; do shift; done
shift && cd && SHELL=/bin/sh exec sh -c "$*"
SHELL
chmod +x remote-shell
echo "2/$scratch/remote-shell elsewhere" >machines
PARALLEL="--sshloginfile machines" "$scripts/parallel.sh" 2 remote json count 6 2>>parallel.log
[[ $("$KTOUR" merge remote/*.json) == 6637920 ]]

echo "Slurm"
mkdir state spool
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=1000
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmUser=root
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=4000
PartitionName=main Nodes=localhost Default=YES State=UP
CONF
slurmctld -D >slurmctld.log 2>&1 &
slurmd -D -N localhost >slurmd.log 2>&1 &
await node_is_idle

job=("$scripts/slurm-array.sh" 4 parts json count 6x8 --closed --engine search --checkpoint-interval 100ms)
array=$(sbatch --parsable --array=0-3 "${job[@]}")
kill_shard parts/0.checkpoint
# The warning that Slurm sends before a time limit. The last task has the whole array's job id.
await test -e parts/3.checkpoint
scancel --batch --signal=USR1 "${array}_3"
await task_is_requeued "${array}_3"
[[ $(squeue --noheader --array --states=PENDING --format=%i) == "${array}_3" ]]
# Cuts short the two minutes that Slurm waits. It refuses a restart within the second of the stop.
await scontrol update JobId="${array}_3" StartTime=now+3seconds
await queue_is_empty
grep -q 'carry on' "slurm-${array}_3.out"

missing=$("$KTOUR" merge parts/*.json 2>&1 | grep -o -- '--array=.*' || true)
[[ $missing == --array=0 ]]
sbatch "$missing" "${job[@]}"
await queue_is_empty
[[ $("$KTOUR" merge parts/*.json) == $("$KTOUR" count 6x8 --closed) ]]
echo "Slurm, with a whole array requeued and an offset"
# These shards would take hours, so neither can finish before it is requeued.
array=$(KTOUR_OFFSET=1500 sbatch --parsable --array=0-1 "$scripts/slurm-array.sh" 2000 far json count 8 --engine search --checkpoint-interval 100ms)
await test -e far/1500.checkpoint -a -e far/1501.checkpoint
scontrol requeue "$array"
for task in 0 1; do
    await task_is_requeued "${array}_$task"
    await grep -q 'ktour: interrupted' "slurm-${array}_$task.out"
done
cp -r far before
await scontrol update JobId="${array}_[0-1]" StartTime=now+3seconds
has_saved_again() { ! cmp "far/$1.checkpoint" "before/$1.checkpoint"; }
for shard in 1500 1501; do await has_saved_again "$shard"; done
scancel "$array"
await queue_is_empty
grep -q '"1501/2000"' far/1501.checkpoint
for task in 0 1; do [[ $(grep -c 'same command to carry on' "slurm-${array}_$task.out") == 2 ]]; done

echo "Slurm, with too little time and too little memory"
array=$(sbatch --parsable --array=0 "$scripts/slurm-array.sh" 1 slow json count 6x2000 --closed)
await test -e slow/0.checkpoint.lock
scancel --batch --signal=USR1 "${array}_0"
await queue_is_empty
grep -q 'saved nothing in its time' "slurm-${array}_0.out"
array=$(sbatch --parsable --array=0 --mem=40M "$scripts/slurm-array.sh" 1 small json count 8 --closed)
await queue_is_empty
grep -q 'cannot fit' "slurm-${array}_0.out"
echo "ok"
