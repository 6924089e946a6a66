"""Graph files. `reading` picks the format, and each module of `formats` reads one."""
