about: Speaks gRPC itself, from Node with no library. Plays at random.
