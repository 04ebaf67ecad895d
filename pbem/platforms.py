"""What differs between Linux, macOS and Windows."""

try:
    import fcntl
except ImportError:
    IS_UNIX = False
else:
    IS_UNIX = True


def try_to_lock(descriptor: int) -> bool:
    """Lock an open file, unless another process has. Windows runs only the demo, with no lock."""
    try:
        if IS_UNIX:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
