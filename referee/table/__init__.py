"""Play, clock, faults and records. Turns and answers are data here, so no seat needs a process."""
