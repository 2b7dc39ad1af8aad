"""Finding another program to run."""

import errno
import os
import sys


def program_path(name: str) -> str:
    """Give the word that starts a program on PATH. Raises `FileNotFoundError` on Windows if there is none.

    Given a bare name, Windows looks in the working directory first, and that may be a stranger's repository.
    """
    if sys.platform == "win32":
        for folder in os.get_exec_path():
            if os.path.isabs(file := os.path.join(folder.strip('"'), f"{name}.exe")) and os.path.isfile(file):
                return file
        raise FileNotFoundError(errno.ENOENT, "it is not on PATH", name)
    return name
