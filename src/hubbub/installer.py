"""Install conda-forge packages without conda: `python installer.py RATTLER_FOLDER PREFIX PIN...`.

`hubbub.environment` runs this with the machine's own Python, which may be 3.9.
"""

import asyncio
import os
import sys


async def install(prefix: str, pins: list[str]) -> None:
    import rattler

    specs = ["{} =={} {}".format(*pin.split("="), "*") for pin in pins]  # From name=version[=build].
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    sys.path.insert(0, sys.argv[1])
    try:
        asyncio.run(install(sys.argv[2], sys.argv[3:]))
    except KeyboardInterrupt:
        os._exit(130)
    except Exception as error:  # Rattler's errors have no base class of their own.
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)  # Rattler's threads can crash an interpreter that is shutting down.
