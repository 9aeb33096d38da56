"""Outages of a broker that is the test's own."""

from aeneas_db.services import addresses
from aeneas_db.services.valkey import Valkey
from aeneas_db.settings import Settings
from aeneas_workers.tasks import WORK, create_app
from commands import Commands, eventually


def test_a_message_taken_up_while_the_broker_is_away_leaves_room_for_the_next(tmp_path):
    settings = Settings(home=tmp_path, database_url=None, broker_url=None)
    try:
        app = create_app(addresses.broker_url(settings), "work")
        with app.connection_for_read() as broker:
            app.send_task(WORK, connection=broker)
            channel = broker.default_channel
            channel.basic_qos(prefetch_count=1)
            message = channel.basic_get("work")
            assert not channel.qos.can_consume()
            Valkey(settings).stop()
            message.ack()
            assert channel.qos.can_consume()
    finally:
        addresses.stop(settings)


def test_a_service_that_starts_during_a_restart_waits_for_it(migrated_url, tmp_path):
    settings = Settings(home=tmp_path / "home", database_url=None, broker_url=None)
    urls = {
        "AENEAS_DATABASE_URL": migrated_url,
        "AENEAS_BROKER_URL": addresses.broker_url(settings),
    }
    Valkey(settings).stop()
    with Commands(tmp_path, **urls) as commands:
        commands.callback(addresses.stop, settings)
        dispatcher = commands.start("dispatcher")
        eventually(commands.log.read_text)
        assert "trying again" in commands.log.read_text()
        Valkey(settings).start()
        eventually(lambda: "dispatching" in commands.log.read_text() or dispatcher.poll())
        assert dispatcher.poll() is None
