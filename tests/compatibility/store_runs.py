"""Plays a release's sweep and search into its runs.zip. Usage: python store_runs.py FOLDER"""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

os.chdir(sys.argv[1])
for words in (["sweep", "sweep.yaml"], ["tune", "search.yaml"]):
    subprocess.run([sys.executable, "-m", "sweeps", *words], check=True)

run = json.loads(Path("sweep/run.json").read_text())
run |= {"launch_folder": ".", "machine": run["machine"] | {"host": "host", "system": "Linux"}}
Path("sweep/run.json").write_text(json.dumps(run))

with zipfile.ZipFile("runs.zip", "w", zipfile.ZIP_DEFLATED) as archive:
    for folder in ("sweep", "search"):
        for file in sorted(Path(folder).rglob("*")):
            if file.suffix in (".json", ".parquet") or file.name == "summary.csv":
                archive.write(file)
        shutil.rmtree(folder)
