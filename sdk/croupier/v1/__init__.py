"""The modules here are generated from proto/croupier/v1 by `make proto`."""

from croupier.wire.lazy_import import load_on_first_use

# protobuf imports this even where its native implementation is used, which slows a bot's start.
load_on_first_use("google.protobuf.internal", "python_message")
