#!/usr/bin/env bash
# Runs slurm/wheelaudit-sbatch on a real single-node Slurm, which it starts and stops. One task is killed
# and run again. Needs root, and Debian's slurm-wlm and iproute2.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)

if [[ ${1:-} != --inside ]]; then
  "$root/scripts/build"
  exec unshare --net --uts "$0" --inside
fi
hostname localhost
ip link set lo up
# Without a second address, both daemons fail in getaddrinfo.
ip addr add 127.0.0.2/8 dev lo

work=$(mktemp -d)
cd "$work"
export SLURM_CONF=$work/slurm.conf WHEELAUDIT=$root/build/release/wheelaudit
cat >"$SLURM_CONF" <<CONF
ClusterName=trial
SlurmctldHost=localhost(127.0.0.1)
AuthType=auth/none
CredType=cred/none
SlurmUser=root
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
NodeName=n1 NodeAddr=127.0.0.1 NodeHostname=localhost CPUs=2
PartitionName=p Nodes=n1 Default=YES
CONF
mkdir state spool
slurmctld -D >slurmctld.log 2>&1 &
controller=$!
slurmd -D -N n1 >slurmd.log 2>&1 &
trap 'kill $controller $!; wait; rm -rf "$work"' EXIT

wait_until() {
  for _ in {1..1200}; do
    "$@" && return
    sleep 0.1
  done
  echo "timed out: $*" >&2 && tail ./*.log out/*.log >&2 && exit 1
}
job_has() { scontrol show job "$1" | grep --quiet --extended-regexp "$2"; }

# Long enough that a task can be caught at work.
for _ in {1..15000}; do printf '%s\n' "$root"/testdata/*.whl; done >list.txt
wait_until scontrol ping >/dev/null
jobs=$("$root/slurm/wheelaudit-sbatch" list.txt 3 out --target rhel-8)
read -r array merge <<<"$jobs"

wait_until job_has "${array}_1" JobState=RUNNING
scontrol requeue "${array}_1"
wait_until job_has "${array}_1" JobState=PENDING
[[ ! -e out/shard-1.jsonl ]] || { echo "the killed task left a shard" >&2 && exit 1; }
# Slurm holds a requeued task for two minutes.
scontrol update "jobid=${array}_1" starttime=now

wait_until job_has "$merge" 'JobState=(FAILED|COMPLETED)'
job_has "${array}_1" Restarts=1
job_has "$merge" ExitCode=1:0
"$WHEELAUDIT" check --files-from list.txt --target rhel-8 -o one-run.txt || [[ $? == 1 ]]
cmp one-run.txt out/report.txt
echo "ok: three shards, one of them killed and run again, merge into the report of one run"
