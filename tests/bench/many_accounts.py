import asyncio
import subprocess
import time
from collections import Counter

from tests.bench.figure import Figure
from tests.bench.stage import Customer, open_stage, since
from tests.support.process import SIGNOFF


async def many_accounts(folder, sized):
    """a thousand shared channels, of which sixty ask for a refund at once"""
    async with open_stage(folder) as stage:
        shop, workspace, numbers = stage.shop, stage.shop.workspace, range(1000, 1000 + sized(1000))
        workspace.page_size, busy = 1000, numbers[: sized(60)]
        for n in numbers:
            workspace.add_outsider(f"UC{n}", f"Person {n}", f"T{n}")
            workspace.add_channel(f"C{n}", f"customer-{n}")
            workspace.share(f"C{n}", f"T{n}")
        shop.import_orders(*(f"S-{n},ap@{n}.example,3000,USD,shipped" for n in busy))
        rows = (f"Company {n},C{n},T{n},ap@{n}.example" for n in numbers)
        (folder / "accounts.csv").write_text("\n".join(["account,channel,organisation,emails", *rows]))

        command, began = [SIGNOFF, "accounts", "import", "accounts.csv"], time.perf_counter()
        await asyncio.to_thread(subprocess.run, command, cwd=folder, check=True, capture_output=True)
        yield Figure(f"ms to import {len(numbers):,} accounts", since(began))
        yield Figure("ms until signoff run is connected", await stage.start(), at_most=10_000)

        asked = (
            stage.ask(Customer(f"UC{n}", ""), f"Broken, please refund 800 on S-{n}", channel=f"C{n}") for n in busy
        )
        yield Figure("ms until the last has its reply and card", max(ms for *_, ms in await asyncio.gather(*asked)))
        calls = Counter(shop.faults.calls)
        for method in ("conversations.info", "conversations.history", "conversations.list"):
            yield Figure(f"calls of {method}", calls[method])
        yield Figure("MB in memory", stage.memory_mb)
