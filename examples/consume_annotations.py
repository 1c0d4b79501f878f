"""Print what each new page mentions. Run it again, and it goes on where it stopped.

Usage: python consume_annotations.py [WORKSPACE]
"""

import sys

import webgloss

workspace = sys.argv[1] if len(sys.argv) > 1 else "webgloss-data"

for record in webgloss.consume("annotations", workspace=workspace, group="example"):
    print(record["url"], sorted({mention["label"] for mention in record["mentions"]}))
