about: The starter in Java. Plays at random, and takes only when it must.
