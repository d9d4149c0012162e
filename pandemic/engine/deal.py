"""The hidden order. The referee has the true deal, and an agent samples its own.

A shuffle gives each card a random key, and the top card of any set is the one with the least key. So a deal
never changes during play, and two games on one deal meet the same cards as far as their play allows.
"""

import numpy as np

from pandemic.bits import least_key, only
from pandemic.engine.state import MAX_EPIDEMICS
from pandemic.jit import inlined, kernel
from pandemic.native import Record, record
from pandemic.rng import pick, random_word

# Shuffle 0 is the first infection deck, and shuffle k follows the k-th epidemic.
EXHAUSTED_SHUFFLE = MAX_EPIDEMICS + 1
PLAYER_SHUFFLE = EXHAUSTED_SHUFFLE + 1
KEYS = 56
CARD_BITS = 6  # a key ends in its card
SHUFFLED = 1 << 30  # set in every random key, so that a card given a fixed rank comes before them all

_CARD = (1 << CARD_BITS) - 1
_RANK = (1 << 31) - 1 - _CARD

DEAL = record(
    keys=(np.int32, (PLAYER_SHUFFLE + 1, KEYS)),
    epidemics=np.int64,  # their places in the player deck, counted from the bottom
)


@inlined
def top_card(deal: Record, shuffle: int, cards: int) -> int:
    return least_key(deal.keys[shuffle], cards, 0) & _CARD


@inlined
def bottom_card(deal: Record, shuffle: int, cards: int) -> int:
    return least_key(deal.keys[shuffle], cards, _RANK | _CARD) & _CARD ^ _CARD


@kernel
def shuffle_decks(deal: Record, piles: Record, rng: Record) -> None:
    """Draws a whole deal that fits the piles."""
    for shuffle in range(PLAYER_SHUFFLE + 1):
        salt = random_word(rng)
        low, high = np.uint32(salt), np.uint32(salt >> np.uint64(32))
        for card in range(KEYS):
            # A 32-bit hash (Wellons's constants), which the CPU computes for eight cards at once.
            word = np.uint32(np.uint32(card) * np.uint32(0x9E3779B1) + low)
            word = np.uint32(np.uint32(word ^ word >> np.uint32(16)) * np.uint32(0x21F0AAAD))
            word = np.uint32(np.uint32(word ^ word >> np.uint32(15) ^ high) * np.uint32(0x735A2D97))
            deal.keys[shuffle, card] = np.int32(word >> np.uint32(8)) << CARD_BITS | card | SHUFFLED
    deal.epidemics = below_pile = 0
    for pile in range(piles.count):
        places = only(piles.sizes[pile]) - 1 << below_pile
        for _ in range(piles.epidemics[pile]):
            deal.epidemics |= only(pick(rng, places & ~deal.epidemics))
        below_pile += piles.sizes[pile]


@kernel
def deal_card(state: Record, deal: Record, seat: int) -> None:
    card = only(top_card(deal, PLAYER_SHUFFLE, state.unseen))
    state.unseen ^= card
    state.hands[seat] |= card


@kernel
def sample_future(state: Record, deal: Record, rng: Record) -> None:
    """Fills the deal with an order that fits all that is public, and the state's hidden hands with cards."""
    shuffle_decks(deal, state.piles, rng)
    for seat in range(state.players):
        for _ in range(state.hidden_cards[seat]):
            deal_card(state, deal, seat)
        state.hidden_cards[seat] = 0
