import asyncio
import sys
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from tests.soak.replicas import GUARDS
from tests.soak.run import soak
from tests.support.postgres import SERVER, scratch_database


@click.command()
@click.option("--conversations", default=2000)
@click.option("--kills", default=100)
@click.option("--replicas", default=1, help="More than one run on the server that TEST_POSTGRES_URL names.")
@click.option("--seed", default=1)
@click.option("--without", type=click.Choice(list(GUARDS)), help="Take this guard out.")
def main(**options):
    if options["replicas"] > 1 and not SERVER:
        raise click.UsageError("Set TEST_POSTGRES_URL.")
    with TemporaryDirectory() as folder, scratch_database() if options["replicas"] > 1 else nullcontext() as url:
        report = asyncio.run(soak(Path(folder), url, **options))
    click.echo(report)
    sys.exit(bool(report.faults))


if __name__ == "__main__":
    main()
