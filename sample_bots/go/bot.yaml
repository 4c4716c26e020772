about: The starter in Go. Plays at random, and takes only when it must.
