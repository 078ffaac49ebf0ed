"""A translator that starts from a pretrained masked language model, such as XLM-R."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from bitextile.models.translate.conversion import quiet
from bitextile.models.translate.network import POSITIONS, Network, Shape
from bitextile.models.translate.pieces import END, Pieces

RATE = 0.2
"""A multiple of the usual learning rate, which would erase the pretrained weights."""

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
_TYPICAL = slice(1, 40)  # The positions that most tokens have.


@torch.no_grad()
def initialised(
    kind: type[Network], folder: Path, first: int, decoder_layers: int, pieces: Pieces, seed: int
) -> Network:
    """Build a translator from the masked language model in `folder`.

    The encoder copies all its layers and the decoder its lowest, with new cross-attention. Each
    piece's embedding is the mean of the model's tokens for it. `first` is its first position id.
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
        for layer, pretrained in zip(stack, layers, strict=False):
            for our_name, their_name in _NAMES.items():
                layer.get_submodule(our_name).load_state_dict(
                    pretrained.get_submodule(their_name).state_dict()
                )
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
    """Fold BERT's embedding LayerNorm into the word and position tables, since Marian has none."""
    positions = embeddings.position_embeddings.weight[first:]
    positions = positions[
        torch.arange(1, POSITIONS + 1).clamp(max=len(positions) - 1)
    ]  # 0 is for <s>.
    typical, norm = positions[_TYPICAL].mean(0), embeddings.LayerNorm
    words, positions = (
        words + typical + embeddings.token_type_embeddings.weight[0],
        positions - typical,
    )
    words, positions = (table - table.mean(1, keepdim=True) for table in (words, positions))
    spread = (words.var(1, keepdim=True) + positions[_TYPICAL].var(1).mean()).sqrt()
    # The bias is the same for every word, so it goes with the positions and stays out of the logits.
    return norm.weight * words / spread, norm.weight * positions / spread.median() + norm.bias
