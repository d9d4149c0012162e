import os
import sys

# `python -m` puts the launch folder first, where a user's analysis.py would shadow our package.
if sys.path[0] == os.getcwd() != os.path.dirname(os.path.dirname(os.path.abspath(__file__))):
    sys.path.append(sys.path.pop(0))

from sweeps.cli import main

sys.exit(main())
