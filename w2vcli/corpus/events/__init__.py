"""An event log as a corpus: its rows are grouped, sorted by time, and cut into sessions."""
