"""The input that every reader gets."""

from dataclasses import dataclass, field
from functools import cached_property

from corpus.config import Config
from corpus.stages.read.formats import RECORD, FileFormat, detect_format
from corpus.stages.read.omissions import Omissions
from corpus.stages.read.pictures import Picture
from corpus.util.timing import StageTimer


@dataclass
class Source:
    data: bytes = field(repr=False)
    name: str
    config: Config
    timer: StageTimer
    password: str | None = field(default=None, repr=False)
    is_record: bool = False  # It is one record of a table: a JSON object with a text and its metadata.
    pictures: list[Picture] = field(default_factory=list, repr=False)  # that an office reader leaves to OCR
    omissions: Omissions = field(default_factory=Omissions, repr=False)

    @cached_property
    def format(self) -> FileFormat:
        return FileFormat(RECORD) if self.is_record else detect_format(self.data, self.name)
