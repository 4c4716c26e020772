about: The starter in JavaScript. Plays at random, and takes only when it must.
