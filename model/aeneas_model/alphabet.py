"""Characters as the network's tokens."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Tokens = NDArray[np.int32]

# Every alphabet starts with these, in the order of DeepMind's checkpoint.
PADDING, START, FOREIGN, SPACE, LOST_LETTER, LOST_STRETCH = range(6)
FIRST_LETTER = 6
_MARKS = "_<^ -#"

# Roman stonecutters had no j or w, and the paper writes every digit as 0.
_RESPELLING = str.maketrans("jw123456789", "iv000000000")


@dataclass(frozen=True)
class Alphabet:
    letters: str = "abcdefghiklmnopqrstuvxyz"
    punctuation: str = ""  # read, but never restored
    # Whether u and v differ in a text is its publisher's habit. When they are merged the
    # network reads both as u, and still writes each where editors do.
    merges_u_and_v: bool = False

    @cached_property
    def symbols(self) -> str:
        return _MARKS + self.letters + self.punctuation

    @cached_property
    def _tokens(self) -> dict[str, int]:
        return {symbol: token for token, symbol in enumerate(self.symbols) if token >= SPACE}

    def encode(self, text: str) -> Tokens:
        """One token for each character, behind START, as the text spells it."""
        tokens = [self._tokens.get(character, FOREIGN) for character in text.translate(_RESPELLING)]
        return np.array([START, *tokens], np.int32)

    def decode(self, tokens: NDArray[np.integer]) -> str:
        return "".join(self.symbols[token] for token in tokens.tolist() if token != PADDING)

    def as_read(self, tokens: Tokens) -> Tokens:
        """The tokens that the torso is given for these."""
        if not self.merges_u_and_v:
            return tokens
        return np.where(tokens == self._tokens["v"], np.int32(self._tokens["u"]), tokens)

    def as_cut(self, text: str) -> str:
        """The text less the spelling that this alphabet can't tell apart."""
        text = text.translate(_RESPELLING)
        return text.replace("v", "u") if self.merges_u_and_v else text

    def is_letter(self, tokens: Tokens) -> NDArray[np.bool_]:
        return (tokens >= FIRST_LETTER) & (tokens < FIRST_LETTER + len(self.letters))

    def is_restorable(self, tokens: Tokens) -> NDArray[np.bool_]:
        return np.asarray(self.is_letter(tokens) | (tokens == SPACE))
