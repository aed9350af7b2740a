"""Where a worker's process starts."""

import gc


def main() -> None:
    # Importing makes very many objects that stay, so the garbage collector is spared the sight of them.
    gc.disable()
    from planscope.worker.loop import serve

    gc.freeze()
    gc.enable()
    serve()


if __name__ == "__main__":
    main()
