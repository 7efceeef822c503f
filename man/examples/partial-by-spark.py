"""spark-submit --master URL partial-by-spark.py OUTPUT STORE [COLGROUP-OPTION]...

Writes a partial of the store, made by Spark with colgroup as its tasks. See logcol-batch(7).
The output is a file because spark-submit mixes standard error into standard output.
"""
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator

from pyspark import SparkContext  # type: ignore[import-not-found]

FILES_IN_A_TASK = 4
output, store, options = sys.argv[1], os.path.abspath(sys.argv[2]), sys.argv[3:]
# Tasks do not get the driver's environment.
path = os.environ["PATH"]


def run(*command: str, stdin: bytes = b"") -> bytes:
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=True,
                          env=os.environ | {"PATH": path}).stdout


def group(files: Iterable[str]) -> Iterator[bytes]:
    """Starts with the store's columns and no rows, since these files may lack one."""
    yield run("colgroup", "--partial", *options, "-", *files, stdin=columns)


def merge(first: bytes, second: bytes) -> bytes:
    return run("colgroup", "--merge", "--partial", stdin=first + second)


columns = run("colcat", "-z", "-n", "0", store)
# Refuses a bad option before any task does.
next(group([]))
files = os.fsdecode(run("logstore", "files", store)).splitlines()
with SparkContext(appName="logcol") as spark:
    tasks = spark.parallelize(files, len(files) // FILES_IN_A_TASK + 1)
    partial = tasks.mapPartitions(group).treeReduce(merge)
run("colgroup", "--merge", "--partial", "-o", output, stdin=partial)
