#!/bin/bash
# Starts Ray on a Slurm allocation and runs one sweep on it. With the environment active on a shared disk:
#
#     sbatch examples/cluster/sweep.sbatch heuristic_uct scale=paper
#
# A job that is pre-empted and requeued, or submitted again, resumes.
#SBATCH --job-name=pandemic
#SBATCH --nodes=2
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=12:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:TERM@60
set -euo pipefail

export RAY_AUTH_MODE=token RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=http://127.0.0.1:9
RAY_AUTH_TOKEN=$(python -c 'import secrets; print(secrets.token_hex(32))')
export RAY_AUTH_TOKEN
export RAY_TMPDIR=/tmp/pandemic-$SLURM_JOB_ID # A job's own TMPDIR may be too long for Ray's sockets.
export PANDEMIC_CACHE=${PANDEMIC_CACHE:-$HOME/.cache/pandemic-ai}

# With this file in its home, Ray's head asks no cloud metadata address where it runs.
ray_home=$(mktemp -d)
echo '{}' >"$ray_home/ray_bootstrap_config.yaml"

# This script runs on the first node, which becomes the head and holds the driver.
head=$(getent ahostsv4 "$SLURMD_NODENAME" | awk '$1 !~ /^127\./ {print $1; exit}')
head=${head:-$(hostname -I | awk '{print $1}')}
port=$((20000 + SLURM_JOB_ID % 10000))
HOME=$ray_home ray start --block --head --node-ip-address="$head" --port="$port" --include-dashboard=false \
    --num-cpus="$SLURM_CPUS_ON_NODE" &
ray_head=$!
trap 'kill $(jobs -p); wait; rm -r "$ray_home"' EXIT
until ray health-check --address="$head:$port" 2>/dev/null; do
    kill -0 "$ray_head" # Ends the job if the head failed to start.
    sleep 1
done

# The other nodes join when they are ready, and the sweep grows onto them.
if ((SLURM_JOB_NUM_NODES > 1)); then
    others=$((SLURM_JOB_NUM_NODES - 1))
    srun --nodes="$others" --ntasks="$others" --exclude="$SLURMD_NODENAME" --whole --no-kill \
        bash -c 'exec ray start --block --address="$0" --num-cpus="$SLURM_CPUS_ON_NODE"' "$head:$port" &
fi

pandemic sweep "$@" address="$head:$port" &
driver=$!
# Slurm's warning goes on to the driver, which saves its games while Ray still runs.
trap 'kill "$driver"; wait "$driver"' TERM
wait "$driver"
