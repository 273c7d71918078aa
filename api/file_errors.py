"""What is said when the system refuses to read or write a file."""

import errno

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def explained(error: Exception) -> str:
    if not (isinstance(error, OSError) and error.strerror):
        return str(error)
    file = error.filename2 or error.filename
    if error.errno in _NO_ROOM:
        return f"{file or 'A write failed'}: {error.strerror}. Check the disk's free space."
    return f"{file}: {error.strerror}. Check the path and its permissions." if file else str(error)
