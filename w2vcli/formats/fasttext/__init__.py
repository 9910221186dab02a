"""fastText's `.bin`: a header, a dictionary, the rows of words and buckets, and the outputs."""
