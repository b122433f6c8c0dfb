"""`usage.py REPORT COMMAND...` runs a command, and writes its CPU seconds and peak kilobytes.

On Linux, a child's peak memory starts at the size of its parent. This script is the smallest
parent that Python can offer.
"""

import os
import sys

if __name__ == "__main__":
    child = os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ)
    _, status, usage = os.wait4(child, 0)
    with open(sys.argv[1], "w") as report:
        print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss, file=report)
    code = os.waitstatus_to_exitcode(status)
    sys.exit(f"signal {-code}" if code < 0 else code)
