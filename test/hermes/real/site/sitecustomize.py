"""Python loads this at start-up. Hermes may reach the scripted model, and any other attempt is stopped and noted."""

import os
import sys

PORT = int(os.environ.get("SCRIPTED_MODEL_PORT", 0))


def allow_only_the_model(event, args):
    if event == "socket.getaddrinfo":
        # Hermes looks up the host of a URL alone before it fetches that.
        address = (args[0], args[1] or PORT)
    elif event in ("socket.connect", "socket.sendto") and isinstance(args[1], tuple):
        address = args[1][:2]
    else:
        return
    if address != ("127.0.0.1", PORT):
        with open(os.path.expanduser("~/refused.txt"), "a") as file:
            print(address, file=file)
        raise OSError(f"tests may not reach {address}")


sys.addaudithook(allow_only_the_model)
