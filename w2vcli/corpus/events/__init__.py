"""Reads an event log as a corpus: rows are grouped, sorted by time, and cut into sessions.

Each row of the log is an event, and each group (such as a user) or session becomes a sentence. The
*order column* is the column that `order_by` names. The work is done in DuckDB, where the view
`events` has these columns:

- `number`: the row's position in the input.
- `token`: the item.
- `key0`, `key1`, ...: the values of the `group_by` columns.
- `place`: the value of the order column, if that column is text. If the order column has another
  type, the view's column has the name of that DuckDB type, such as "BIGINT". The input tables may
  differ in this type, so the view can have several such columns.
"""
