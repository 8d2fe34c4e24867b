"""Tools that query tables and JSON."""

from aigo_desktop.tools.data.json_queries import json_query
from aigo_desktop.tools.data.table_queries import csv_reader, sql_query

TOOLS = [json_query, csv_reader, sql_query]
