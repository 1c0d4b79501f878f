"""Print what each new or changed page mentions. Run it again, and it goes on where it stopped.

Usage: python consume_annotations.py [WORKSPACE]
"""

import sys

import webgloss

workspace = sys.argv[1] if len(sys.argv) > 1 else "webgloss-data"

for record in webgloss.consume("current", workspace=workspace, group="example"):
    print(record["url"], "is gone" if record["gone"] else sorted({mention["label"] for mention in record["mentions"]}))
