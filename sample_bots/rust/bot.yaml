about: The starter in Rust. Plays at random, and takes only when it must.
