"""The ``chainwalk`` process."""

import gc


def run() -> None:
    # Imports make a million lasting objects. Searching them for cycles, as they come and again at
    # exit, would take a fifth of a short command's time.
    gc.set_threshold(200_000)
    from chainwalk.cli import main

    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
