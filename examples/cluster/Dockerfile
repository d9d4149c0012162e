# From the repository's root: docker build -f examples/cluster/Dockerfile -t pandemic-ai .
FROM python:3.11-slim

# KubeRay's health probes call wget.
RUN apt-get update && apt-get install -y --no-install-recommends wget && rm -rf /var/lib/apt/lists/*

WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY conf conf
COPY pandemic pandemic
COPY analysis analysis
COPY sweeps sweeps
COPY results/reference results/reference
RUN pip install --no-cache-dir ".[cluster,s3]"

WORKDIR /work
