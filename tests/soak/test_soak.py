from tests.soak.run import soak
from tests.support.postgres import on_both_databases


@on_both_databases
async def test_a_short_soak_loses_repeats_and_pays_nothing_wrongly(tmp_path, database_url):
    replicas = 3 if database_url.startswith("postgres") else 1
    report = await soak(tmp_path, database_url, conversations=80, kills=4, replicas=replicas, seed=1)
    assert report.faults == []
    assert min(report.counts[name] for name in ("payments", "Slack faults", "model faults")) > 0


async def test_without_the_look_up_for_a_lost_post_it_fails(tmp_path):
    report = await soak(tmp_path, None, conversations=160, kills=4, replicas=1, seed=1, without="look-up")
    assert "repeated" in dict(report.faults)
