"""What a database role is there for. Apart from `roles`, so that `--help` loads no driver."""

from enum import StrEnum


class Duty(StrEnum):
    READER = "reader"
    EDITOR = "editor"
    WORKER = "worker"
