"""Keep a table equal to the current view, through recrawls, replays, rollbacks and erasures.

Each run takes in what is new and prints the table as JSON.
"""

import argparse
import json
import sqlite3

import webgloss

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--workspace", default="webgloss-data")
parser.add_argument("--database", help="an SQLite file that keeps the table between runs")
arguments = parser.parse_args()

table = sqlite3.connect(arguments.database or ":memory:", isolation_level=None)
table.execute("CREATE TABLE IF NOT EXISTS pages (url PRIMARY KEY, record)")

for record in webgloss.consume("current", workspace=arguments.workspace, group=arguments.database and "keep-table"):
    if record["gone"]:
        table.execute("DELETE FROM pages WHERE url = ?", (record["url"],))
    else:
        table.execute("INSERT OR REPLACE INTO pages VALUES (?, ?)", (record["url"], json.dumps(record)))

print(json.dumps({url: json.loads(record) for url, record in table.execute("SELECT * FROM pages")}))
