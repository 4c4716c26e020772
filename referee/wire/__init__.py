"""The gRPC server, and turns packed into messages."""
