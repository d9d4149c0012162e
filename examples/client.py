"""A client for `pandemic serve` (docs/protocol.md). Usage: python client.py [PORT [HOST]]"""

import json
import os
import random
import socket
import sys


def choose(position, legal):
    for kind in ("cure", "treat", "drive", ""):
        if actions := [action for action in legal if action.startswith(kind)]:
            return random.choice(actions)


def send(**message):
    link.sendall(json.dumps(message).encode() + b"\n")


port = int(sys.argv[1]) if len(sys.argv) > 1 else 64240
link = socket.create_connection((sys.argv[2] if len(sys.argv) > 2 else "127.0.0.1", port))
send(type="join", protocol=1, name="example", token=os.environ.get("PANDEMIC_TOKEN"))
for message in map(json.loads, link.makefile("rb")):
    if message["type"] in ("act", "suggest"):
        send(type=message["type"], actions=[choose(message["position"], message["legal"])])
    elif message["type"] == "error" or message.get("reason"):
        sys.exit(message.get("reason") or message["message"])
    elif message["type"] == "end":
        print(message["outcome"])
        break
