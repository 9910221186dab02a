"""What each command means. `w2vcli` offers it to programs, and `cli` calls the same functions.

Commands that write a file are functions, a file each. Questions are methods of the vectors."""
