"""`ray start` for a node whose address is known: `python -m referee.cluster.ray_start HOST ...`."""

import sys

from referee.cluster.ray_internals import UnknownRayError, start_node

if __name__ == "__main__":
    try:
        start_node(sys.argv[1], sys.argv[2:])
    except UnknownRayError as error:
        sys.exit(str(error))
