about: The starter in TypeScript. Plays at random, and takes only when it must.
