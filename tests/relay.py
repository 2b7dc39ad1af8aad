"""Stands in for `python -m memfold`: `python -IS relay.py SOCKET WORD...` has the fork server run the command.

The command gets this process's streams, environment, folder and signals, and this process ends with its status.
It runs thousands of times, so it imports only what is built in: `socket` and `signal` would triple its cost.
"""

import _signal
import _socket
import marshal
import os
import sys

address, *words = sys.argv[1:]
server = _socket.socket(_socket.AF_UNIX)
server.connect(address)
streams = b"".join(descriptor.to_bytes(4, sys.byteorder) for descriptor in (0, 1, 2))
server.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
server.sendall(marshal.dumps((words, dict(os.environ), os.getcwd(), os.umask(0))))
for number in (_signal.SIGINT, _signal.SIGTERM):
    _signal.signal(number, lambda received, _: server.send(bytes([received])))
os._exit(server.recv(1)[0])
