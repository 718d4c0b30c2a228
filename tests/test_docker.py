"""What a backup and a restore need of the Docker files. Nothing here builds or runs them."""

import re
from pathlib import Path, PurePosixPath

import yaml

ROOT = Path(__file__).parent.parent
DOCKERFILE, COMPOSE_FILE = (ROOT / "Dockerfile").read_text(), (ROOT / "compose.yaml").read_text()
COMPOSE = yaml.safe_load(COMPOSE_FILE)
POSTGRES_IN_DEBIAN = {"bookworm": "15", "trixie": "17"}


def test_the_images_client_is_the_version_of_the_server():
    server = COMPOSE["services"]["postgres"]["image"].removeprefix("postgres:")
    assert re.findall(r"postgresql-client\S*", DOCKERFILE) == [f"postgresql-client-{server}"]


def test_the_base_image_is_a_release_of_debian_that_has_that_client():
    release = re.search(r"^FROM \S+-(\w+)$", DOCKERFILE, re.M)[1]
    assert f"postgresql-client-{POSTGRES_IN_DEBIAN[release]} " in DOCKERFILE


def test_the_backup_goes_to_a_named_volume_that_the_bots_user_can_write():
    [workdir], [user] = (re.findall(rf"^{word} (\S+)", DOCKERFILE, re.M) for word in ("WORKDIR", "USER"))
    folder = str(PurePosixPath(workdir, re.search(r"signoff backup (\S+)", COMPOSE_FILE)[1]).parent)
    mounts = (volume.split(":") for volume in COMPOSE["services"]["signoff"]["volumes"])
    [volume] = [source for source, target, *options in mounts if target == folder and "ro" not in options]
    assert volume in COMPOSE["volumes"]
    assert folder in re.search(rf"install -d -o {user} (.*)", DOCKERFILE)[1].split()
