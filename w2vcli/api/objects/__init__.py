"""The vector and model objects that the library returns, and the code behind their queries."""
