about: The starter in C. Plays at random, and takes only when it must.
