"""A translator that starts from a pretrained masked language model, such as XLM-R."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from bitextile.models.translate.conversion import quiet
from bitextile.models.translate.network import POSITIONS, Network, Shape
from bitextile.models.translate.pieces import END, Pieces

RATE = 0.2
"""Of the usual one, which would undo what the model knows."""

_NAMES = {
    "self_attn.q_proj": "attention.self.query",
    "self_attn.k_proj": "attention.self.key",
    "self_attn.v_proj": "attention.self.value",
    "self_attn.out_proj": "attention.output.dense",
    "self_attn_layer_norm": "attention.output.LayerNorm",
    "fc1": "intermediate.dense",
    "fc2": "output.dense",
    "final_layer_norm": "output.LayerNorm",
}
_TYPICAL = slice(1, 40)  # Positions.


@torch.no_grad()
def initialised(
    kind: type[Network], folder: Path, first: int, decoder_layers: int, pieces: Pieces, seed: int
) -> Network:
    """The encoder has all the model's layers and the decoder its lowest, with new cross-attention.

    A piece starts from the mean of the model's tokens for it. `first` is the model's first position.
    """
    from transformers import AutoModel, AutoTokenizer

    with quiet():
        model = AutoModel.from_pretrained(folder, use_safetensors=True)
        tokenizer = AutoTokenizer.from_pretrained(folder)
    config, layers = model.config, model.encoder.layer
    sizes = config.num_attention_heads, config.intermediate_size, config.hidden_act
    shape = Shape(config.hidden_size, len(layers), min(decoder_layers, len(layers)), *sizes)
    network = kind(shape, len(pieces.ids), seed)
    for stack in (network.encoder, network.decoder):
        for own, theirs in zip(stack, layers, strict=False):
            for here, there in _NAMES.items():
                own.get_submodule(here).load_state_dict(theirs.get_submodule(there).state_dict())
    table = model.embeddings.word_embeddings.weight
    words = torch.stack([table[_tokens(tokenizer, piece)].mean(0) for piece in pieces.names])
    words, network.positions = _normalised(words, model.embeddings, first)
    network.shared.weight[:-1] = words[:-1] / shape.d_model**0.5
    return network


def _tokens(tokenizer: Any, piece: str) -> list[int]:
    if piece == END:
        return [tokenizer.sep_token_id]
    # WordPiece marks the inside of a word, where SentencePiece marks its start.
    spellings = [piece, piece[1:]] if piece.startswith("▁") else [f"##{piece}", piece]
    known = [n for n in tokenizer.convert_tokens_to_ids(spellings) if n != tokenizer.unk_token_id]
    spelled = tokenizer.encode(piece.replace("▁", " "), add_special_tokens=False)
    return known[:1] or spelled or [tokenizer.unk_token_id]


def _normalised(words: Tensor, embeddings: Any, first: int) -> tuple[Tensor, Tensor]:
    """Marian has no norm after its embeddings, so that is folded into the words and positions."""
    places = embeddings.position_embeddings.weight[first:]
    places = places[torch.arange(1, POSITIONS + 1).clamp(max=len(places) - 1)]  # 0 is for <s>.
    typical, norm = places[_TYPICAL].mean(0), embeddings.LayerNorm
    words, places = words + typical + embeddings.token_type_embeddings.weight[0], places - typical
    words, places = (own - own.mean(1, keepdim=True) for own in (words, places))
    spread = (words.var(1, keepdim=True) + places[_TYPICAL].var(1).mean()).sqrt()
    # The bias is the same for every word, so it goes with the positions and stays out of the logits.
    return norm.weight * words / spread, norm.weight * places / spread.median() + norm.bias
