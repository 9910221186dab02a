"""The vectors and models that the library hands out, and the queries that they answer."""
