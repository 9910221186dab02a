"""Getting bytes and text from disk, and putting them there safely."""
