"""The Celery application against a broker of its own."""

from aeneas_db.services import addresses
from aeneas_db.services.valkey import Valkey
from aeneas_db.settings import Settings
from aeneas_workers.tasks import WORK, create_app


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
